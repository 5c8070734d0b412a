// The contacts of a world, in id order. A tick writes new lists and new manifolds beside the old
// ones, and lets go of the old only when it commits.
#pragma once

#include "base/sort.h"
#include "geometry/casts/sweep.h"
#include "world/contacts/manifold.h"
#include "world/query/report.h"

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
    // These two tell of the last tick alone.
    CONTACT_BEGAN = 1 << 6,
    CONTACT_HAS_IMPULSE = 1 << 7,

    CONTACT_MAY_BE_DEEP = 1 << 8, // without it, none of its manifolds is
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

// A meeting on the way through a tick.
typedef struct Touch {
    Slot a, b;
    Hit hit;
    double impulse;
    bool has_toi, has_impulse;
    bool bounced; // so a later touch of the same pair is a new contact
    bool lasting; // they are in contact at the tick's end, even if they only touch
} Touch;

typedef ARRAY(Contact) ContactArray;

typedef struct Contacts {
    ContactArray list;
    uint64_t hash, next_hash;
    ContactArray spares[2]; // one for each pass of a tick; the first then holds the old list
    uint32_t passes;

    ARRAY(Manifold) manifolds;
    uint32_t free_manifold, loaded_last;
    size_t manifold_count;
    bool manifolds_stale;
    U32Array added, retired; // during this tick
    KeyedArray part_pairs;
    U32Array anchored;

    ARRAY(Touch) touches;
    KeyedArray touch_order;
    KeyedArray changes;     // begins and ends: see contacts_add_change
    bool skipped_last_tick; // the last tick left the list alone, so its notes are of an earlier one
} Contacts;

// The pool must not move meanwhile.
#define FOR_EACH_MANIFOLD(manifold, contacts, contact)                                             \
    for (Manifold * (manifold) = &(contacts)->manifolds.items[(contact)->manifolds];               \
         (manifold) != (contacts)->manifolds.items;                                                \
         (manifold) = &(contacts)->manifolds.items[(manifold)->next])

static inline Slot contact_incident(const Contact *contact) {
    // Without a branch, which would be a coin toss.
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

bool contacts_create(Heap *heap, Contacts *contacts);
void contacts_free(Contacts *contacts);

void contacts_begin_tick(Contacts *contacts);
// An empty list for a pass to fill, which contacts_end_pass then makes the current one. NULL if
// memory runs out.
ContactArray *contacts_begin_pass(World *world);
void contacts_end_pass(Contacts *contacts);
void contacts_commit(Contacts *contacts);
void contacts_undo(Contacts *contacts);
// Brings the manifolds back to the present poses, if a failed tick has left them elsewhere.
void contacts_resync_manifolds(World *world);

// NO_MANIFOLD on failure. It may move the pool.
uint32_t contacts_add_manifold(World *world, const Manifold *manifold, Error *error);
// Retires this manifold and those that follow it.
bool contacts_retire_manifolds(World *world, uint32_t first);

// Turns the touch round if need be, so that `a` has the lower id.
bool contacts_add_touch(World *world, Touch touch);
// `contact` is the index of a contact that lasts, and `touch` of the first touch; or NO_INDEX.
bool contacts_add_change(World *world, uint64_t key, Phase phase, uint32_t contact, uint32_t touch);
Report contacts_change(const Contacts *contacts, size_t index);

// Whether one of its sprites has been removed since it was made.
bool contact_is_orphan(const World *world, const Contact *contact);
// Whether its manifolds belong to the sprites' present shapes.
bool contact_is_current(const World *world, const Contact *contact);
// Always false.
bool contacts_over_limit(Error *error);

// The first pass of a tick, at the poses that it starts from. It ends the contacts of removed
// sprites, and gives the solver manifolds for those that calls have made, moved or reshaped.
bool contacts_refresh(World *world, Error *error);
bool contacts_need_refresh(const World *world);
// The second pass, at the final poses.
bool contacts_collide(World *world, Error *error);

// Gives a solid pair the manifolds that its present poses call for. If it has none, `gap` tells
// at least how far it is from needing one; otherwise that is 0.
bool contact_update_manifolds(World *world, Contact *contact, const PairFrame *frame, double *gap,
                              Error *error);
// The first touch of any two sprites on their way through this tick.
bool sprites_first_touch(const World *world, Slot a, Slot b, Hit *hit);
