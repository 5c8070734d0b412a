// The parts of a shape that is not convex, indexed by place.
#pragma once

#include "geometry/box_tree.h"
#include "geometry/shapes/part.h"

typedef struct PartIndex PartIndex;

// Takes a checked description, but checks the outlines in it. `tolerance_scale` is set to a typical
// part's.
PartIndex *part_index_create(Heap *heap, const ShapeDef *def, double *tolerance_scale,
                             Error *error);
// Takes NULL.
void part_index_destroy(PartIndex *index);

void part_index_measure(const PartIndex *index, Measures *measures);
const Part *part_index_part(const PartIndex *index, uint32_t number, PartStore *store);
bool part_index_cast(const PartIndex *index, const BoxCast *cast, PartVisitor *visit,
                     void *context);
