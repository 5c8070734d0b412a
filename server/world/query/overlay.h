// What turns the live world into a past one for a query: live sprites to hide, and past ones to
// show.
#pragma once

#include "base/array.h"
#include "world/backend.h"
#include "world/broad_phase/tree.h"
#include "world/sprite.h"

// A sprite as a query sees it: live, or as it was at a past tick.
typedef struct QuerySprite {
    uint32_t id, layer;
    const Shape *shape;
    Pose pose;
    Vec2 one_way; // as in Traits
} QuerySprite;

// A zeroed one is empty.
typedef struct QueryOverlay {
    U32Array hidden;            // the ids of live sprites to skip, in order
    ARRAY(QuerySprite) sprites; // tested as well, in any order; no id twice, and none still visible
    Tree tree;                  // of `sprites`, by index
    U32Array places;            // in the tree
} QueryOverlay;

void overlay_free(QueryOverlay *overlay);
// Call it after changing `sprites`, and before a search. False if memory runs out.
bool overlay_index(QueryOverlay *overlay, Heap *heap);

// These visit the indexes of the sprites whose boxes may be met, as tree_search and tree_cast do.
void overlay_search(QueryOverlay *overlay, Heap *heap, Backend backend, Box box, uint32_t mask,
                    TreeVisitor *visit, void *context);
void overlay_cast(QueryOverlay *overlay, Heap *heap, Backend backend, Box box, Vec2 shift,
                  uint32_t mask, TreeCastVisitor *visit, void *context);
