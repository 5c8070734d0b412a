#include "world/store/shape_sharing.h"

#include "world/state.h"

// A snapshot spells out each sprite's shape, and must not be far larger than its room's memory.
#define MOST_POINTS 64

static size_t points_of(const ShapeDef *def) {
    if (def->kind != SHAPE_COMPOUND)
        return def->kind == SHAPE_TILES ? MOST_POINTS + 1 : def->count + 2;
    size_t points = 0;
    for (uint32_t i = 0; i < def->count && points <= MOST_POINTS; i++)
        points += 4 + points_of(&def->children[i].def);
    return points;
}

Shape *shape_sharing_find(const World *world, Shape *shape) {
    const Sprites *sprites = &world->sprites;
    Slot slot = world->shape_hints.slots[shape->hash % SHAPE_HINTS];
    if (slot >= sprites->capacity || sprites->header[slot].id == 0)
        return shape;
    Shape *other = sprites->traits_ref[slot].shape;
    return other->hash == shape->hash && other->features == shape->features &&
                   points_of(&shape->def) <= MOST_POINTS && shapes_equal(other, shape)
               ? other
               : shape;
}

void shape_sharing_note(World *world, Slot slot) {
    world->shape_hints.slots[world->sprites.traits_ref[slot].shape->hash % SHAPE_HINTS] = slot;
}
