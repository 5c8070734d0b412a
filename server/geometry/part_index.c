#include "geometry/part_index.h"

#include "geometry/outline.h"
#include "geometry/shape_def.h"

PartIndex *part_index_create(Heap *heap, const ShapeDef *def, double *extent, Error *error) {
    *extent = 0;
    if (def->kind != SHAPE_POLYGON || outline_check(heap, def->points, def->count, error))
        error_write(error, ERROR_INVALID, "%s: must be convex", shape_kind_name(def->kind));
    return NULL;
}

void part_index_destroy(PartIndex *index) {
    heap_free(index);
}

const Part *part_index_part(const PartIndex *index, uint32_t number, PartStore *store) {
    (void)index, (void)number, (void)store;
    return NULL;
}

bool part_index_cast(const PartIndex *index, const BoxCast *cast, PartVisitor *visit,
                     void *context) {
    (void)index, (void)cast, (void)visit, (void)context;
    return true;
}
