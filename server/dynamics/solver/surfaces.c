#include "dynamics/solver/surfaces.h"

#include "world/internal.h"

#include <string.h>

typedef struct Surface {
    float speed, rolling_arm;
} Surface;

// The moment arm that slows a body on the flat by all of gravity: its radius, and more for the spin
// that has to be taken out too. INFINITY unless the part is round and its sprite can roll.
static double full_rolling_arm(const World *world, Slot slot, uint32_t part) {
    const MassData *mass_data = &world->sprites.mass_data[slot];
    PartStore store;
    double radius = shape_part(world_shape(world, slot), part, &store)->radius;
    if (radius == 0 || mass_data->inverse_moment == 0)
        return INFINITY;
    return radius + mass_data->inverse_mass / (mass_data->inverse_moment * radius);
}

static Surface surface_of(const World *world, const Contact *contact, const Manifold *manifold) {
    double rolling = real_max(world_profile(world, contact->a)->rolling,
                              world_profile(world, contact->b)->rolling);
    double arm = real_min(full_rolling_arm(world, contact->a, manifold->part_a),
                          full_rolling_arm(world, contact->b, manifold->part_b));
    return (Surface){(float)pair_surface_speed(world, contact->a, contact->b),
                     arm < INFINITY ? (float)(rolling * arm) : 0};
}

static bool fill_groups(World *world, const Surface *by_manifold, ContactGroups *groups) {
    if (!arena_array(world->heap, &world->arena, groups->surfaces, groups->count))
        return false;
    for (size_t i = 0; i < groups->count; i++) {
        for (int lane = 0; lane < GROUP; lane++) {
            Surface surface = by_manifold[groups->lanes[i].manifold[lane]];
            groups->surfaces[i].speed[lane] = surface.speed;
            groups->surfaces[i].rolling_arm[lane] = surface.rolling_arm;
        }
    }
    return true;
}

bool surfaces_load(World *world, ContactGroups *between, ContactGroups *anchored) {
    const Contacts *contacts = &world->contacts;
    if (world->sprites.surface_count == 0)
        return true;
    Surface *by_manifold;
    if (!arena_array(world->heap, &world->arena, by_manifold, contacts->manifolds.capacity))
        return false;
    memset(by_manifold, 0, contacts->manifolds.capacity * sizeof *by_manifold);
    for (size_t i = 0; i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        uint32_t flags = world_flags(world, contact->a) | world_flags(world, contact->b);
        if ((flags & HAS_SURFACE_EFFECTS) && (flags & IS_MOVING))
            FOR_EACH_MANIFOLD (manifold, contacts, contact)
                by_manifold[manifold - contacts->manifolds.items] =
                    surface_of(world, contact, manifold);
    }
    return fill_groups(world, by_manifold, between) && fill_groups(world, by_manifold, anchored);
}
