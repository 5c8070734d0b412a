// A manifold is what the solver knows of two parts that touch or nearly do. It is found once and
// then reused while the pair has barely moved, with its separations following the drift to first
// order. This is Erin Catto's contact recycling.
#pragma once

#include "geometry/overlap/contact_points.h"
#include "world/types.h"

// Shares of a pair's size or, for a manifold's margin and drift, of its span.
#define SLOP_SHARE 0.005        // a gap that counts as none
#define MARGIN_SHARE 0.02       // parts this near have a manifold, and so deep a graze is no impact
#define DRIFT_SHARE 0.02        // how far a pair may move before its manifold is found again
#define FROZEN_DRIFT_SHARE 0.08 // the same between two bodies, where there are no seams to cross
#define DEEP_SHARE 0.125        // an overlap that no ordinary load makes

#define CLEAR_UNIT 0x1p-16

// Index 0 of the pool is a blank, which also pads the solver's lanes.
#define NO_MANIFOLD 0
#define PART_BITS 30

typedef struct Manifold {
    // What the solver gathers, four floats at a time. Arms start at the incident's centre of mass,
    // and are measured along the tangent and across it, so they hold however the pair is turned.
    float normal_x, normal_y;        // in the world, from reference to incident
    float lever_along, lever_across; // from the reference's centre of mass to the incident's
    float along[2], across, push_speed;
    float separations[2]; // INFINITY for a point that is not there
    float friction;
    uint32_t next;                             // of its contact, by parts; or of the free ones
    float normal_impulses[2], tangent_impulse; // state
    float tick_impulse; // from the solver to the same tick's collision pass, and otherwise 0

    // State: the incident's centre of mass and rotation in the reference's frame, when this was
    // found.
    Vec2 found_pos;
    float found_cos, found_sin;
    uint32_t part_a : PART_BITS;
    uint32_t passing : 1;   // through a ledge: the solver leaves it alone
    uint32_t is_frozen : 1; // so the normal above is state too
    uint32_t part_b : PART_BITS;
    uint32_t
        is_placed : 1; // a call put the two bodies deep in each other, and they have not parted
    float rolling_impulse;

    bool normal_on_incident, on_seam;
    // In a contact's first manifold, and in CLEAR_UNITs of the span: how far the pair can drift
    // from where this was found before any other two parts could need a manifold.
    uint16_t clear_drift;
    float found_normal_x, found_normal_y;
    float found_separations[2];
} Manifold;

// Two sprites that the solver keeps apart. The incident is dynamic.
typedef struct PairFrame {
    Slot reference, incident;
    bool incident_is_a;
    float size, span;
    Pose relative; // of the incident's centre of mass, in the reference's frame
} PairFrame;

// Records the pair's present relative pose as the one at which the manifold is found.
static inline void manifold_start(const PairFrame *frame, Manifold *manifold) {
    manifold->found_pos = vec_add(frame->relative.pos, (Vec2){0, 0});
    manifold->found_cos = (float)frame->relative.rot.cos + 0.0F;
    manifold->found_sin = (float)frame->relative.rot.sin + 0.0F;
    manifold->is_frozen = false;
}

static inline void manifold_prefetch(const Manifold *manifold) {
    __builtin_prefetch(manifold);
    __builtin_prefetch((const char *)manifold + sizeof(Manifold) / 2);
    __builtin_prefetch((const char *)manifold + sizeof(Manifold) - 1);
}

static inline bool separation_is_deep(double separation, double size) {
    return separation < -DEEP_SHARE * size;
}

static inline float manifold_separation(const Manifold *manifold) {
    const float *separations = manifold->separations;
    return separations[0] < separations[1] ? separations[0] : separations[1];
}
