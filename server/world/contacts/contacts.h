// The contacts of a world, in id order. A tick writes new lists and new manifolds beside the old
// ones, and frees the old only when it commits, so that a failed tick can be undone.
#pragma once

#include "base/error.h"
#include "world/contacts/phase.h"
#include "world/contacts/types.h"

enum {
    PHASE_BITS = 2,
};

bool contacts_create(Heap *heap, Contacts *contacts);
void contacts_free(Contacts *contacts);
// Between ticks: gives back the blocks' working memory.
void contacts_free_blocks(Contacts *contacts);

void contacts_begin_tick(Contacts *contacts);
// Empties that many blocks, and returns the list that the first of them fills. NULL if memory runs
// out.
ContactArray *contacts_begin_pass(World *world, uint32_t block_count);
// Joins what the blocks have made, and makes that the current list. False if memory runs out.
bool contacts_end_pass(World *world, uint32_t block_count);
void contacts_commit(Contacts *contacts);
void contacts_undo(Contacts *contacts);
// Brings the manifolds back to the present poses, if a failed tick has left them elsewhere.
void contacts_resync_manifolds(World *world);

// Swaps the touch's sprites if need be, so that `a` has the lower id.
bool contacts_add_touch(World *world, Touch touch);
// `contact` is the index of a contact that lasts, and `touch` of the first touch; or NO_INDEX.
// The phase shares a word with the touch's number, which counts from 1.
static inline bool contact_block_add_change(Heap *heap, ContactBlock *block, uint64_t key,
                                            Phase phase, uint32_t contact, uint32_t touch) {
    return array_push(heap, &block->changes,
                      (Keyed){key, contact, (touch + 1) << PHASE_BITS | phase});
}

Report contacts_change(const Contacts *contacts, size_t index);
// NULL unless this change begins a solid contact that no impulse has acted on yet.
Contact *contacts_begun_without_impulse(const Contacts *contacts, size_t change);
// Fills `anchored` from the present list. False if memory runs out.
bool contacts_list_anchored(World *world);

// Whether one of its sprites has been removed since it was made.
bool contact_is_orphan(const World *world, const Contact *contact);
// Whether its manifolds belong to the sprites' present shapes.
bool contact_is_current(const World *world, const Contact *contact);
