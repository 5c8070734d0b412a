// The broad phase. Each sprite is filed in a tree under a box with room to move in. The pairs whose
// boxes meet are kept in id order from tick to tick, and only a sprite that leaves its box looks
// for its pairs again. Static sprites have a tree of their own, which so stays well packed.
#pragma once

#include "base/sort.h"
#include "world/broad_phase/tree.h"
#include "world/world.h"

typedef struct Pair {
    Slot a, b; // a has the lower id
    // A solid pair can have no manifold until its sprites' travels add up to this.
    float apart_until;
} Pair;

typedef ARRAY(Pair) PairArray;

enum {
    // The second sprite of a pair is anywhere in memory, so a pass over the pairs asks for it this
    // far ahead. The array always has room for that many more.
    PAIRS_AHEAD = 24,
};

typedef struct BroadPhase {
    Tree still, moving;
    PairArray pairs;
    KeyedArray found; // new pairs, by pair_key, with their slots as value and extra
    uint32_t searches_under_way;
} BroadPhase;

void broad_phase_free(BroadPhase *broad_phase);

// Files the sprites that were edited.
void broad_phase_update_edited(World *world);
// Files a sprite that has moved, or all of them.
void broad_phase_update_proxy(World *world, Slot slot);
void broad_phase_update_moved(World *world);
// Files every sprite with no room to spare.
void broad_phase_reinsert_tight(World *world);

// Visits the sprites that a filed sprite's box meets, and that its layer and mask allow.
bool broad_phase_visit_partners(World *world, Slot slot, TreeVisitor *visit, void *context);

// Notes that the pair is at least this far from needing a manifold.
void pair_note_gap(const World *world, Pair *pair, double gap);

// Brings `pairs` up to date.
bool pairs_update(World *world, Error *error);
