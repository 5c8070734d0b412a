#include "world/contacts/manifold_find.h"

#include "geometry/overlap/convex.h"
#include "world/contacts/ledges.h"
#include "world/contacts/materials.h"
#include "world/contacts/pair_frame.h"
#include "world/state.h"
#include "world/store/read.h"

// Against what is not dynamic, an overlap is undone at no more than this many of the pair's sizes a
// second. That speed also bounds the load that a contact can bear.
#define ANCHORED_PUSH_SIZES_PER_S 12.0F
// Impulses carry over between normals whose cosine is above this.
#define SAME_NORMAL 0.9F

// A ledge holds up what it has admitted, also where the shortest way out would be sideways.
static bool align_with_ledge(const World *world, const PairFrame *frame, const Part *reference,
                             const Part *incident, Pose pose, ContactPoints *found) {
    Vec2 outward =
        world_flags(world, frame->reference) & IS_LEDGE
            ? world_profile(world, frame->reference)->one_way
            : vec_neg(rot_apply(pose.rot, world_profile(world, frame->incident)->one_way));
    outward = vec_unit(outward);
    if (vec_dot(found->normal, outward) >= LEDGE_SIDEWAYS || reference->count == 1 ||
        incident->count == 1)
        return true;
    return contact_points_find_along(reference, incident, pose, outward, MARGIN_SHARE * frame->span,
                                     found);
}

// A manifold's two parts, as they stood when it was found.
typedef struct FoundParts {
    PartStore stores[2];
    const Part *reference, *incident;
    Pose pose; // of the incident, in the reference's frame
} FoundParts;

static inline bool find_parts(const World *world, const PairFrame *frame, const Manifold *manifold,
                              FoundParts *parts) {
    parts->reference =
        shape_part(world_shape(world, frame->reference),
                   frame->incident_is_a ? manifold->part_b : manifold->part_a, &parts->stores[0]);
    parts->incident =
        shape_part(world_shape(world, frame->incident),
                   frame->incident_is_a ? manifold->part_a : manifold->part_b, &parts->stores[1]);
    Rot rot = {manifold->found_cos, manifold->found_sin};
    Vec2 pivot = world->sprites.mass_data[frame->incident].pivot;
    parts->pose = (Pose){vec_sub(manifold->found_pos, rot_apply(rot, pivot)), rot};
    return parts->reference && parts->incident;
}

// Soft contacts that turned with their bodies would let a tall stack buckle like a slender beam,
// and a squeezed body rock for ever. One that is loaded from a snapshot has its normal already.
static inline void freeze(const World *world, const PairFrame *frame, Manifold *manifold) {
    Vec2 normal = {manifold->found_normal_x, manifold->found_normal_y};
    manifold_aim_lever(world, frame, normal, manifold->found_pos, manifold);
    if (!manifold->is_frozen) {
        normal = rot_apply(world->sprites.pose[frame->reference].rot, normal);
        manifold->normal_x = (float)normal.x + 0.0F;
        manifold->normal_y = (float)normal.y + 0.0F;
    }
    manifold->is_frozen = true;
}

static inline void set_points(const World *world, const PairFrame *frame,
                              const ContactPoints *found, Manifold *manifold) {
    manifold->normal_on_incident = found->normal_on_incident;
    manifold->found_normal_x = (float)found->normal.x;
    manifold->found_normal_y = (float)found->normal.y;
    manifold->push_speed =
        (world_flags(world, frame->reference) & IS_DYNAMIC ? world->settings.rules->push_sizes_per_s
                                                           : ANCHORED_PUSH_SIZES_PER_S) *
        frame->size;
    for (uint32_t i = 0; i < 2; i++) {
        Vec2 arm = vec_sub(found->points[i < found->count ? i : 0], manifold->found_pos);
        manifold->along[i] = (float)vec_cross(found->normal, arm);
        manifold->found_separations[i] = i < found->count ? (float)found->separations[i] : INFINITY;
    }
    Vec2 deepest = found->points[found->separations[0] == contact_points_separation(found) ? 0 : 1];
    manifold->across = (float)vec_dot(found->normal, vec_sub(deepest, manifold->found_pos));
    Slot a = frame->incident_is_a ? frame->incident : frame->reference;
    manifold->friction = parts_friction(world, a, manifold->part_a,
                                        a ^ frame->incident ^ frame->reference, manifold->part_b);
    if (world->settings.rules->freezes_manifolds &&
        (world_flags(world, frame->reference) & IS_DYNAMIC))
        freeze(world, frame, manifold);
    manifold_follow(world, frame, manifold);
}

bool manifold_find(const World *world, const PairFrame *frame, Manifold *manifold) {
    FoundParts parts;
    ContactPoints found;
    if (!find_parts(world, frame, manifold, &parts))
        return false;
    if (!contact_points_find(parts.reference, parts.incident, parts.pose,
                             MARGIN_SHARE * frame->span, world->settings.rules->clips_cores,
                             &found)) {
        manifold->separations[0] = (float)found.distance;
        return false;
    }
    bool on_ledge =
        (world_flags(world, frame->reference) | world_flags(world, frame->incident)) & IS_LEDGE;
    if (on_ledge && !manifold->passing &&
        !align_with_ledge(world, frame, parts.reference, parts.incident, parts.pose, &found))
        return false;
    set_points(world, frame, &found, manifold);
    return true;
}

bool manifold_find_along(const World *world, const PairFrame *frame, Vec2 normal,
                         Manifold *manifold) {
    FoundParts parts;
    ContactPoints found;
    manifold_start(frame, manifold);
    if (!find_parts(world, frame, manifold, &parts) ||
        !contact_points_find_along(parts.reference, parts.incident, parts.pose, normal,
                                   MARGIN_SHARE * frame->span, &found))
        return false;
    set_points(world, frame, &found, manifold);
    return true;
}

bool manifold_was_beyond(const World *world, const PairFrame *frame, const Manifold *manifold,
                         Vec2 direction) {
    FoundParts parts;
    return find_parts(world, frame, manifold, &parts) &&
           convex_middle(parts.incident, parts.pose, direction) >
               convex_middle(parts.reference, POSE_ORIGIN, direction);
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
        int point = both_have_two ? i : nearest;
        manifold->normal_impulses[point] += old->normal_impulses[i];
    }
    manifold->tangent_impulse = old->tangent_impulse;
    manifold->rolling_impulse = old->rolling_impulse;
}
