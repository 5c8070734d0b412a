#include "world/contacts/simd_shapes.h"

#include "world/state.h"
#include "world/store/read.h"

// Floats would blur a shape that lies further from its origin than this many times its extent.
#define FURTHEST_FROM_ORIGIN 4

void simd_shapes_free(SimdShapes *simd_shapes) {
    array_free(&simd_shapes->all);
    array_free(&simd_shapes->free);
}

// A dynamic sprite's pairs nearly all need a manifold, which the SIMD test cannot give.
static bool wants_simd_shape(const World *world, Slot slot) {
    if (world_id(world, slot) == 0 || (world_flags(world, slot) & IS_DYNAMIC))
        return false;
    const Shape *shape = world_shape(world, slot);
    const Part *part = &shape->convex;
    return part->count >= 2 && part->count <= SIMD_SHAPE_CORNERS && part->radius == 0 &&
           shape->reach <= FURTHEST_FROM_ORIGIN * part->extent;
}

static SimdShape simd_shape_of(const Part *part) {
    SimdShape simd_shape;
    for (uint32_t i = 0; i < SIMD_SHAPE_CORNERS; i++) {
        uint32_t from = i < part->count ? i : 0;
        simd_shape.corners[i] =
            (SimdCorner){(float)part->points[from].x, (float)part->points[from].y,
                         (float)part->normals[from].x, (float)part->normals[from].y};
    }
    return simd_shape;
}

static bool refresh(World *world, Slot slot) {
    SimdShapes *simd_shapes = &world->simd_shapes;
    SpriteHeader *header = &world->sprites.header[slot];
    if ((header->flags & HAS_SIMD_SHAPE) &&
        !array_push(world->heap, &simd_shapes->free, header->simd_shape))
        return false;
    header->flags &= ~(uint32_t)HAS_SIMD_SHAPE;
    if (!wants_simd_shape(world, slot))
        return true;
    if (simd_shapes->free.count > 0)
        header->simd_shape = simd_shapes->free.items[--simd_shapes->free.count];
    else if (array_reserve(world->heap, &simd_shapes->all, simd_shapes->all.count + 1))
        header->simd_shape = (uint32_t)simd_shapes->all.count++;
    else
        return false;
    simd_shapes->all.items[header->simd_shape] = simd_shape_of(&world_shape(world, slot)->convex);
    header->flags |= HAS_SIMD_SHAPE;
    return true;
}

bool simd_shapes_refresh(World *world) {
    Sprites *sprites = &world->sprites;
    for (uint32_t i = 0; i < sprites->edited.count; i++) {
        Slot slot = sprites->edited.slots[i];
        if ((world_flags(world, slot) & STALE_SIMD_SHAPE) && !refresh(world, slot))
            return false;
        sprites->header[slot].flags &= ~(uint32_t)STALE_SIMD_SHAPE;
    }
    return true;
}
