// An overlay may serve one query or thousands. Its tree is filled in whatever order the sprites
// come, which is cheap and makes a search about as fast as a scan. The tree sorts itself once
// searches have wasted as much time as that takes.
#include "world/query/overlay.h"

#include "world/broad_phase/broad_phase.h"

enum {
    PREFETCH_AHEAD = 16,
};

void overlay_free(QueryOverlay *overlay) {
    array_free(&overlay->hidden);
    array_free(&overlay->sprites);
    tree_free(&overlay->tree);
    array_free(&overlay->places);
}

bool overlay_index(QueryOverlay *overlay, Heap *heap) {
    uint32_t count = (uint32_t)overlay->sprites.count;
    tree_free(&overlay->tree);
    if (!tree_reserve(heap, &overlay->tree, count) || !array_reserve(heap, &overlay->places, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const QuerySprite *sprite = &overlay->sprites.items[i];
        if (i + PREFETCH_AHEAD < count)
            __builtin_prefetch(&sprite[PREFETCH_AHEAD].shape->bounds);
        Bounds bounds = bounds_of(box_placed(sprite->shape->bounds, sprite->pose));
        tree_insert(&overlay->tree, i, (TreeEntry){bounds, sprite->layer, 0});
    }
    return true;
}

void overlay_search(QueryOverlay *overlay, Heap *heap, Backend backend, Box box, uint32_t mask,
                    TreeVisitor *visit, void *context) {
    tree_optimize(heap, &overlay->tree, overlay->places.items);
    KERNEL_FOR(backend, tree_search)
    (&overlay->tree, &(TreeEntry){bounds_of(box), 0, mask}, false, visit, context);
}

void overlay_cast(QueryOverlay *overlay, Heap *heap, Backend backend, Box box, Vec2 shift,
                  uint32_t mask, TreeCastVisitor *visit, void *context) {
    TreeCast cast = tree_cast_of(box, shift, mask);
    for (int i = 0; i < TREE_COLUMNS; i++)
        cast.columns[i] = (TreeColumn){overlay->sprites.items, sizeof(QuerySprite)};
    tree_optimize(heap, &overlay->tree, overlay->places.items);
    KERNEL_FOR(backend, tree_cast)(&overlay->tree, &cast, 1, visit, context);
}
