#include "world/contacts/simd_shapes.h"

#include "world/internal.h"

// Floats would blur a shape that lies further from its origin than this many times its extent.
#define FURTHEST_FROM_ORIGIN 4

void outlines_free(Outlines *outlines) {
    array_free(&outlines->all);
    array_free(&outlines->free);
}

// A dynamic sprite's pairs nearly all need a manifold, which the quick test cannot give.
static bool wants_outline(const World *world, Slot slot) {
    if (world_id(world, slot) == 0 || (world_flags(world, slot) & IS_DYNAMIC))
        return false;
    const Shape *shape = world_shape(world, slot);
    const Part *part = &shape->convex;
    return part->count >= 2 && part->count <= OUTLINE_CORNERS && part->radius == 0 &&
           shape->reach <= FURTHEST_FROM_ORIGIN * part->extent;
}

static Outline outline_of(const Part *part) {
    Outline outline;
    for (uint32_t i = 0; i < OUTLINE_CORNERS; i++) {
        uint32_t from = i < part->count ? i : 0;
        outline.corners[i] = (Corner){(float)part->points[from].x, (float)part->points[from].y,
                                      (float)part->normals[from].x, (float)part->normals[from].y};
    }
    return outline;
}

static bool refresh(World *world, Slot slot) {
    Outlines *outlines = &world->outlines;
    Presence *presence = &world->sprites.presence[slot];
    if ((presence->flags & HAS_OUTLINE) &&
        !array_push(world->heap, &outlines->free, presence->outline))
        return false;
    presence->flags &= ~(uint32_t)HAS_OUTLINE;
    if (!wants_outline(world, slot))
        return true;
    if (outlines->free.count > 0)
        presence->outline = outlines->free.items[--outlines->free.count];
    else if (array_reserve(world->heap, &outlines->all, outlines->all.count + 1))
        presence->outline = (uint32_t)outlines->all.count++;
    else
        return false;
    outlines->all.items[presence->outline] = outline_of(&world_shape(world, slot)->convex);
    presence->flags |= HAS_OUTLINE;
    return true;
}

bool outlines_refresh(World *world) {
    Sprites *sprites = &world->sprites;
    for (uint32_t i = 0; i < sprites->edited.count; i++) {
        Slot slot = sprites->edited.slots[i];
        if ((world_flags(world, slot) & STALE_OUTLINE) && !refresh(world, slot))
            return false;
        sprites->presence[slot].flags &= ~(uint32_t)STALE_OUTLINE;
    }
    return true;
}
