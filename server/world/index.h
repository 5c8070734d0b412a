// The broad phase. Each sprite is filed in a tree under a box with room to move in. The pairs whose
// boxes meet are kept in id order from tick to tick, and only a sprite that leaves its box looks
// for its pairs again. Static sprites have a tree of their own, which so stays well packed.
#pragma once

#include "base/sort.h"
#include "world/tree.h"
#include "world/world.h"

typedef struct Index {
    Tree still, moving;
    KeyedArray pairs; // pair_key; the slot of the lower id as value, and the other as extra
    KeyedArray found;
    uint32_t searches_under_way;
} Index;

bool index_reserve(World *world, uint32_t capacity);
void index_free(Index *index);

// Files the sprites that were edited.
void index_file_edits(World *world);
// Files a sprite that has moved, or all of them.
void index_file(World *world, Slot slot);
void index_file_moves(World *world);
// Files every sprite with no room to spare.
void index_file_tightly(World *world);

// Visits the sprites that a filed sprite's box meets, and that its layer and mask allow.
bool index_visit_partners(World *world, Slot slot, TreeVisitor *visit, void *context);

// Brings `pairs` up to date.
bool pairs_update(World *world, Error *error);
