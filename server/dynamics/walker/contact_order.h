// The order in which a dynamic sprite meets its contacts with walkers. It follows from where they
// are, so their ids make no difference. They come first, which leaves the last word to solids: a
// walker can give way, and a wall cannot.
#pragma once

#include "world/state.h"

// The sprite that an item of a list keeps a body out of, or NO_SLOT.
typedef Slot ReferenceOf(const World *world, const void *item);

// Breaks a tie between the impacts of two pairs: by ids, except that a walker goes by its position.
uint64_t walker_contacts_key(const World *world, Slot a, Slot b);

// Moves the items that refer to walkers to the front. False if memory runs out.
bool walker_contacts_order(World *world, void *items, size_t count, size_t item_bytes,
                           ReferenceOf *reference_of);
