// The contacts of a world, in id order. A tick writes new lists and new manifolds beside the old
// ones, and frees the old only when it commits, so that a failed tick can be undone.
#pragma once

#include "base/error.h"
#include "world/contacts/phase.h"
#include "world/contacts/types.h"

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

// Swaps the touch's sprites if need be, so that `a` has the lower id.
bool contacts_add_touch(World *world, Touch touch);
// `contact` is the index of a contact that lasts, and `touch` of the first touch; or NO_INDEX.
bool contacts_add_change(World *world, uint64_t key, Phase phase, uint32_t contact, uint32_t touch);
Report contacts_change(const Contacts *contacts, size_t index);
// NULL unless this change begins a solid contact that no impulse has acted on yet.
Contact *contacts_begun_without_impulse(const Contacts *contacts, size_t change);
// Fills `anchored` from the present list. False if memory runs out.
bool contacts_list_anchored(World *world);

// Whether one of its sprites has been removed since it was made.
bool contact_is_orphan(const World *world, const Contact *contact);
// Whether its manifolds belong to the sprites' present shapes.
bool contact_is_current(const World *world, const Contact *contact);
