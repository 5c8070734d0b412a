// The relative pose of a solid pair, and how its manifolds follow that pose. The reference body
// gives the frame, and the incident body is dynamic. This runs for every contact in every tick,
// which is why it is inline.
#pragma once

#include "base/hash.h"
#include "world/state.h"

// Prefers a circle as the incident body: rotation cannot invalidate its manifold.
static inline bool is_better_incident(const World *world, Slot a, Slot b) {
    if (!(world_flags(world, a) & world_flags(world, b) & IS_DYNAMIC))
        return world_flags(world, a) & IS_DYNAMIC;
    return world->sprites.mass_data[a].turn_radius <= world->sprites.mass_data[b].turn_radius;
}

// The contact flags that say which sprite is the incident.
static inline uint32_t pair_roles(const World *world, Slot a, Slot b) {
    bool both_dynamic = world_flags(world, a) & world_flags(world, b) & IS_DYNAMIC;
    return (is_better_incident(world, a, b) ? CONTACT_INCIDENT_IS_A : 0) |
           (both_dynamic ? 0 : CONTACT_ANCHORED);
}

static inline PairFrame pair_frame_at(const World *world, const Contact *contact,
                                      Pose reference_pose, Pose incident_pose) {
    Slot incident = contact_incident(contact);
    Slot reference = contact_reference(contact);
    Pose relative = pose_relative(reference_pose, incident_pose);
    relative.pos = pose_apply(relative, world->sprites.mass_data[incident].pivot);
    return (PairFrame){reference,
                       incident,
                       incident == contact->a,
                       pair_size(world, reference, incident),
                       pair_span(world, reference, incident),
                       relative};
}

static inline PairFrame pair_frame_of(const World *world, const Contact *contact) {
    const Pose *poses = world->sprites.pose;
    return pair_frame_at(world, contact, poses[contact_reference(contact)],
                         poses[contact_incident(contact)]);
}

// The normal and the incident's centre of mass are in the reference's frame.
static inline void manifold_aim_lever(const World *world, const PairFrame *frame, Vec2 normal,
                                      Vec2 centre, Manifold *manifold) {
    Vec2 lever = vec_sub(centre, world->sprites.mass_data[frame->reference].pivot);
    manifold->lever_along = (float)vec_cross(normal, lever);
    manifold->lever_across = (float)vec_dot(normal, lever);
}

// A frozen normal is found again once its cosine with the true one falls below this.
#define FROZEN_COSINE 0.999

// The cosine and sine of the incident's turn since the manifold was found.
static inline Vec2 manifold_turned(const PairFrame *frame, const Manifold *manifold) {
    return rot_undo((Rot){manifold->found_cos, manifold->found_sin},
                    (Vec2){frame->relative.rot.cos, frame->relative.rot.sin});
}

// At least how far any point of the incident's outline has moved since then.
static inline double manifold_drift(const World *world, const PairFrame *frame,
                                    const Manifold *manifold) {
    Vec2 turned = manifold_turned(frame, manifold);
    Vec2 drift = vec_sub(frame->relative.pos, manifold->found_pos);
    // The sine stands for the angle, and the second term keeps a half turn from passing for none.
    double turn = fabs(turned.y) + (1 - turned.x);
    return fabs(drift.x) + fabs(drift.y) +
           turn * world->sprites.mass_data[frame->incident].turn_radius;
}

// Brings the normal and separations to the present poses. False if the pair has drifted too far.
static inline __attribute__((always_inline)) bool
manifold_follow(const World *world, const PairFrame *frame, Manifold *manifold) {
    const Sprites *sprites = &world->sprites;
    Vec2 turned = manifold_turned(frame, manifold);
    bool is_near = manifold_drift(world, frame, manifold) <=
                   (manifold->is_frozen ? FROZEN_DRIFT_SHARE : DRIFT_SHARE) * frame->span;
    Vec2 drift = vec_sub(frame->relative.pos, manifold->found_pos);
    Vec2 normal = {manifold->found_normal_x, manifold->found_normal_y};
    // Which face gave the normal is unpredictable, so it is a factor here rather than a branch.
    double follows = manifold->normal_on_incident;
    normal = rot_apply((Rot){1 + follows * (turned.x - 1), follows * turned.y}, normal);
    float opened = (float)vec_dot(normal, drift);
    for (int i = 0; i < 2; i++)
        manifold->separations[i] =
            manifold->found_separations[i] + opened - (float)turned.y * manifold->along[i];
    Vec2 in_world = rot_apply(sprites->pose[frame->reference].rot, normal);
    if (!manifold->is_frozen) {
        manifold_aim_lever(world, frame, normal, frame->relative.pos, manifold);
        manifold->normal_x = (float)in_world.x;
        manifold->normal_y = (float)in_world.y;
    } else if (vec_dot(in_world, (Vec2){manifold->normal_x, manifold->normal_y}) < FROZEN_COSINE) {
        return false;
    }
    return is_near;
}

// A contact's hash is the sum of its manifolds' hashes; with none, that of its key and state.
static inline uint64_t manifold_hash(const Manifold *manifold, const Contact *contact) {
    const uint64_t words[] = {
        contact->key,
        (uint64_t)manifold->part_a << 32 | (uint64_t)manifold->part_b << 1 | manifold->passing,
        word_of_real(manifold->found_pos.x),
        word_of_real(manifold->found_pos.y),
        word_of_floats(manifold->found_cos, manifold->found_sin),
        word_of_floats(manifold->normal_impulses[0], manifold->normal_impulses[1]),
        word_of_floats(manifold->tangent_impulse, 0) | (uint64_t)(contact->flags & CONTACT_STATE)
                                                           << 32,
    };
    uint64_t hash = hash_words(words, 0);
    if (manifold->is_frozen)
        hash = hash_mix(hash + manifold->is_placed,
                        word_of_floats(manifold->normal_x, manifold->normal_y));
    if (manifold->rolling_impulse != 0)
        hash = hash_mix(hash, word_of_floats(manifold->rolling_impulse, 0));
    return hash;
}

static inline uint64_t contact_hash(const Contacts *contacts, const Contact *contact) {
    if (contact->manifolds == NO_MANIFOLD) {
        const uint64_t words[] = {contact->key, contact->flags & CONTACT_STATE};
        return hash_words(words, 0);
    }
    uint64_t hash = 0;
    FOR_EACH_MANIFOLD (manifold, contacts, contact)
        hash += manifold_hash(manifold, contact);
    return hash;
}
