// How contacts are stored.
#pragma once

#include "base/sort.h"
#include "geometry/casts/sweep.h"
#include "geometry/shapes/tiles/tile_hit.h"
#include "world/contacts/manifold.h"
#include "world/store/sprite_columns.h"

enum {
    // State.
    CONTACT_TOUCHING = 1 << 0,
    CONTACT_PASSING = 1 << 1,
    CONTACT_STATE = CONTACT_TOUCHING | CONTACT_PASSING,

    CONTACT_HAS_MTV = 1 << 2,
    CONTACT_INCIDENT_IS_A = 1 << 3,
    CONTACT_ANCHORED = 1 << 4,    // it is solid, and its reference is not dynamic
    CONTACT_CONVEX_PAIR = 1 << 5, // it is two convex sprites, neither a ledge, with a manifold
    CONTACT_ROLES = CONTACT_INCIDENT_IS_A | CONTACT_ANCHORED | CONTACT_CONVEX_PAIR,
    // These two describe the last tick alone.
    CONTACT_BEGAN = 1 << 6,
    CONTACT_HAS_IMPULSE = 1 << 7,

    CONTACT_MAY_BE_DEEP = 1 << 8,   // if clear, no manifold is deep
    CONTACT_MAY_BE_PLACED = 1 << 9, // if clear, the first manifold is not placed
    CONTACT_UNEXAMINED = CONTACT_MAY_BE_DEEP | CONTACT_MAY_BE_PLACED,
};

typedef struct Contact {
    uint64_t key;
    Slot a, b;
    uint32_t flags;
    uint32_t manifolds;
    union {
        float mtv[2];
        double impulse;
    };
    uint64_t hash;
} Contact;

typedef struct TouchStart {
    Vec2 pos;
    double angle;
} TouchStart;

// A collision during a tick, found by a sweep or by a walker's step.
typedef struct Touch {
    Slot a, b;
    union {
        Hit hit;              // read it through touch_hit
        TouchStart starts[2]; // while `is_deferred`: where a and b began the tick
    };
    HitCell cell; // set when it begins a contact
    double impulse;
    bool has_toi, has_impulse, is_deferred;
    bool bounced; // so a later touch of the same pair is a new contact
    bool lasting; // they are in contact at the tick's end, even if they only touch
} Touch;

typedef ARRAY(Contact) ContactArray;

typedef ARRAY(Touch) TouchArray;

// What one stretch of a pass makes, and its working memory. Threads work on one each.
typedef struct ContactBlock {
    ContactArray made; // the first block writes straight to the pass's list instead
    KeyedArray changes;
    TouchArray touches;         // numbered on from those that the pass began with
    U32Array retired;           // manifolds, since the tick began
    size_t next_take, end_take; // what it has claimed of a shared pool, and not yet used
    KeyedArray part_pairs, sort_spare;
} ContactBlock;

// See manifold_pool.h.
typedef struct ManifoldSupply {
    U32Array free;       // has room for the whole pool
    atomic_size_t taken; // in this tick
    size_t taken_before; // in the last one
    size_t shared_end;   // how many may be taken while threads share the pool; otherwise 0
} ManifoldSupply;

typedef struct Contacts {
    ContactArray list;
    uint64_t hash, next_hash;
    ContactArray spares[2]; // one for each pass of a tick; the first then holds the old list
    uint32_t passes;
    ARRAY(ContactBlock) blocks; // never empty

    ARRAY(Manifold) manifolds;
    ManifoldSupply supply;
    uint32_t loaded_last;
    bool manifolds_stale;
    U32Array anchored; // indexes into `list`
    bool has_anchored; // they are up to date

    TouchArray touches;
    KeyedArray touch_order;
    KeyedArray changes;     // begins and ends: see contact_block_add_change
    bool skipped_last_tick; // the last tick left the list alone, so BEGAN and HAS_IMPULSE are stale
} Contacts;

// The pool must not move meanwhile.
#define FOR_EACH_MANIFOLD(manifold, contacts, contact)                                             \
    for (Manifold * (manifold) = &(contacts)->manifolds.items[(contact)->manifolds];               \
         (manifold) != (contacts)->manifolds.items;                                                \
         (manifold) = &(contacts)->manifolds.items[(manifold)->next])

static inline Slot contact_incident(const Contact *contact) {
    // Branch-free, because the branch would be unpredictable.
    return contact->b ^
           ((contact->a ^ contact->b) & -(uint32_t) !!(contact->flags & CONTACT_INCIDENT_IS_A));
}

static inline Slot contact_reference(const Contact *contact) {
    return contact->a ^ contact->b ^ contact_incident(contact);
}

// For a contact with a manifold, given the flags that its sprites have in common and in all.
static inline uint32_t contact_convex_pair_flag(uint32_t common, uint32_t all) {
    return (common & IS_CONVEX) && !(all & IS_LEDGE) ? CONTACT_CONVEX_PAIR : 0;
}

enum {
    SIMD_SHAPE_CORNERS = 8,
};

typedef struct SimdCorner {
    float x, y, normal_x, normal_y;
} SimdCorner;

// Padded with copies of its first corner.
typedef struct SimdShape {
    SimdCorner corners[SIMD_SHAPE_CORNERS];
} SimdShape;

typedef struct SimdShapes {
    ARRAY(SimdShape) all;
    U32Array free;
} SimdShapes;
