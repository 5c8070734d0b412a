// The friction and restitution between two parts. A part of a compound may have its own, and
// otherwise has its sprite's.
#pragma once

#include "world/state.h"

static inline float part_root_friction(const World *world, Slot slot, uint32_t part) {
    float of_sprite = world->sprites.mass_data[slot].root_friction;
    if (!(world_flags(world, slot) & HAS_PART_MATERIALS))
        return of_sprite;
    OptionalReal own = shape_material(world->sprites.traits_ref[slot].shape, part).friction;
    return own.given ? (float)sqrt(own.value) : of_sprite;
}

static inline float part_restitution(const World *world, Slot slot, uint32_t part) {
    float of_sprite = world->sprites.mass_data[slot].restitution;
    if (!(world_flags(world, slot) & HAS_PART_MATERIALS))
        return of_sprite;
    return (float)optional_or(
        shape_material(world->sprites.traits_ref[slot].shape, part).restitution, of_sprite);
}

// The geometric mean.
static inline float parts_friction(const World *world, Slot a, uint32_t part_a, Slot b,
                                   uint32_t part_b) {
    return part_root_friction(world, a, part_a) * part_root_friction(world, b, part_b);
}

// The larger.
static inline double parts_restitution(const World *world, Slot a, uint32_t part_a, Slot b,
                                       uint32_t part_b) {
    return real_max(part_restitution(world, a, part_a), part_restitution(world, b, part_b));
}

static inline float manifold_friction(const World *world, const Contact *contact,
                                      const Manifold *manifold) {
    return parts_friction(world, contact->a, manifold->part_a, contact->b, manifold->part_b);
}
