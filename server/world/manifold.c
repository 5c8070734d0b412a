#include "world/manifold.h"

#include "base/hash.h"
#include "world/ledges.h"
#include "world/records.h"

// Overlaps are undone at no more than this many of the pair's sizes a second.
#define PUSH_SIZES_PER_S 3.0F
// Impulses carry over between normals whose cosine is above this.
#define SAME_NORMAL 0.9F

// A circle rides best: its turning is no drift.
static inline bool rides_better(const World *world, Slot a, Slot b) {
    if (!(world_flags(world, a) & world_flags(world, b) & IS_DYNAMIC))
        return world_flags(world, a) & IS_DYNAMIC;
    return world->sprites.matter[a].turn_radius <= world->sprites.matter[b].turn_radius;
}

Bearing bearing_of(const World *world, Slot a, Slot b) {
    const Sprites *sprites = &world->sprites;
    bool rider_is_a = rides_better(world, a, b);
    Slot rider = rider_is_a ? a : b;
    Slot base = a ^ b ^ rider;
    Pose relative = pose_relative(sprites->pose[base], sprites->pose[rider]);
    relative.pos = pose_apply(relative, sprites->matter[rider].pivot);
    return (Bearing){base,
                     rider,
                     rider_is_a,
                     !(world_flags(world, base) & IS_DYNAMIC),
                     pair_size(world, a, b),
                     relative};
}

// A ledge holds up what it has admitted, also where the shortest way out would be sideways.
static bool aim_at_ledge(const World *world, const Bearing *bearing, const Part *base,
                         const Part *rider, Pose pose, Patch *patch) {
    const Traits *traits = world->sprites.traits;
    Vec2 outward = world_flags(world, bearing->base) & IS_LEDGE
                       ? traits[bearing->base].one_way
                       : vec_neg(rot_apply(pose.rot, traits[bearing->rider].one_way));
    outward = vec_unit(outward);
    if (vec_dot(patch->normal, outward) >= LEDGE_SIDEWAYS || base->count == 1 || rider->count == 1)
        return true;
    return patch_find_along(base, rider, pose, outward, MARGIN_SHARE * bearing->size, patch);
}

bool manifold_find(const World *world, const Bearing *bearing, Manifold *manifold) {
    PartStore stores[2];
    const Part *base =
        shape_part(world_shape(world, bearing->base),
                   bearing->rider_is_a ? manifold->part_b : manifold->part_a, &stores[0]);
    const Part *rider =
        shape_part(world_shape(world, bearing->rider),
                   bearing->rider_is_a ? manifold->part_a : manifold->part_b, &stores[1]);
    Rot rot = {manifold->found_cos, manifold->found_sin};
    Vec2 pivot = world->sprites.matter[bearing->rider].pivot;
    Pose pose = {vec_sub(manifold->found_pos, rot_apply(rot, pivot)), rot};
    Patch patch;
    if (!base || !rider || !patch_find(base, rider, pose, MARGIN_SHARE * bearing->size, &patch))
        return false;
    bool on_ledge =
        (world_flags(world, bearing->base) | world_flags(world, bearing->rider)) & IS_LEDGE;
    if (on_ledge && !manifold->passing && !aim_at_ledge(world, bearing, base, rider, pose, &patch))
        return false;

    manifold->normal_on_rider = patch.normal_on_rider;
    manifold->found_normal_x = (float)patch.normal.x;
    manifold->found_normal_y = (float)patch.normal.y;
    manifold->push_speed = PUSH_SIZES_PER_S * bearing->size;
    for (uint32_t i = 0; i < 2; i++) {
        Vec2 arm = vec_sub(patch.points[i < patch.count ? i : 0], manifold->found_pos);
        manifold->along[i] = (float)vec_cross(patch.normal, arm);
        manifold->across[i] = (float)vec_dot(patch.normal, arm);
        manifold->found_separations[i] = i < patch.count ? (float)patch.separations[i] : INFINITY;
    }
    manifold_follow(world, bearing, manifold);
    return true;
}

bool manifold_follow(const World *world, const Bearing *bearing, Manifold *manifold) {
    const Sprites *sprites = &world->sprites;
    Rot found = {manifold->found_cos, manifold->found_sin};
    Vec2 turned = rot_undo(found, (Vec2){bearing->relative.rot.cos, bearing->relative.rot.sin});
    Vec2 drift = vec_sub(bearing->relative.pos, manifold->found_pos);
    // The sine stands for the angle, and the second term keeps a half turn from passing for none.
    double turn = fabs(turned.y) + (1 - turned.x);
    double travel =
        fabs(drift.x) + fabs(drift.y) + turn * sprites->matter[bearing->rider].turn_radius;

    Vec2 normal = {manifold->found_normal_x, manifold->found_normal_y};
    if (manifold->normal_on_rider)
        normal = rot_apply((Rot){turned.x, turned.y}, normal);
    double opened = vec_dot(normal, drift);
    for (int i = 0; i < 2; i++)
        manifold->separations[i] =
            (float)(manifold->found_separations[i] + opened - turned.y * manifold->along[i]);
    Vec2 lever = vec_sub(bearing->relative.pos, sprites->matter[bearing->base].pivot);
    manifold->lever_along = (float)vec_cross(normal, lever);
    manifold->lever_across = (float)vec_dot(normal, lever);
    normal = rot_apply(sprites->pose[bearing->base].rot, normal);
    manifold->normal_x = (float)normal.x;
    manifold->normal_y = (float)normal.y;
    return travel <= DRIFT_SHARE * bearing->size;
}

void manifold_inherit(Manifold *manifold, const Manifold *old) {
    float cosine = manifold->found_normal_x * old->found_normal_x +
                   manifold->found_normal_y * old->found_normal_y;
    if (cosine < SAME_NORMAL)
        return;
    bool both_have_two =
        manifold->found_separations[1] < INFINITY && old->found_separations[1] < INFINITY;
    float along = old->along[0];
    int nearest = fabsf(manifold->along[1] - along) < fabsf(manifold->along[0] - along);
    for (int i = 0; i < 2; i++) {
        int heir = both_have_two ? i : nearest;
        manifold->normal_impulses[heir] += old->normal_impulses[i];
        manifold->tangent_impulses[heir] += old->tangent_impulses[i];
    }
}

uint64_t manifold_hash(const Manifold *manifold, uint64_t key) {
    const uint64_t words[] = {
        key,
        (uint64_t)manifold->part_a << 32 | manifold->part_b << 1 | manifold->passing,
        word_of_real(manifold->found_pos.x),
        word_of_real(manifold->found_pos.y),
        word_of_floats(manifold->found_cos, manifold->found_sin),
        word_of_floats(manifold->normal_impulses[0], manifold->normal_impulses[1]),
        word_of_floats(manifold->tangent_impulses[0], manifold->tangent_impulses[1]),
    };
    return hash_words(words, 0);
}
