// The part of a world's state that only snapshots see, and loading a world exactly as it was.
#pragma once

#include "base/error.h"
#include "world/joint.h"
#include "world/types.h"

// A pair of sprites that touch, or that are near enough for the solver to watch.
typedef struct StoredContact {
    uint32_t a, b; // a < b; either may have been removed since the last tick
    bool touching;
    bool passing; // one is a ledge, and the other is on its way through
    uint32_t manifold_count;
} StoredContact;

// Where two parts meet. Its points and normal are rebuilt from the pose that they were found at.
typedef struct StoredManifold {
    uint32_t part_a, part_b;
    bool passing;
    Vec2 relative_pos;
    float relative_cos, relative_sin;
    float normal_impulses[2], tangent_impulse, rolling_impulse;
    bool is_frozen, is_placed; // only what is frozen can be placed
    float frozen_normal[2];    // in the world
} StoredManifold;

// Return false to stop.
typedef bool StoredContactVisitor(void *context, const StoredContact *contact);
typedef bool StoredManifoldVisitor(void *context, const StoredManifold *manifold);

size_t world_stored_contact_count(const World *world);
// Visits the contacts in order, each followed by its manifolds. False if stopped.
bool world_visit_stored(const World *world, StoredContactVisitor *visit_contact,
                        StoredManifoldVisitor *visit_manifold, void *context);

// Loading fills a new world: sprites, then joints, then contacts as they were visited. Nothing is
// marked or woken. Sprites and joints must be valid and their ids new. Contacts and manifolds are
// checked here, and fail with ERROR_DAMAGED. After a failure the world is only fit to destroy.
bool world_load_sprite(World *world, const Sprite *sprite, Error *error);
bool world_load_joint(World *world, const Joint *joint, Error *error);
bool world_load_contact(World *world, const StoredContact *contact, Error *error);
// Adds to the contact loaded last.
bool world_load_manifold(World *world, const StoredManifold *manifold, Error *error);
