// The parts of a shape that is not convex, indexed by place.
#pragma once

#include "geometry/box_tree.h"
#include "geometry/shapes/part.h"
#include "geometry/shapes/tiles/tile_grid.h"

typedef struct PartIndex PartIndex;

typedef struct IndexSummary {
    double tolerance_scale; // a typical part's
    bool needs_welding;     // a polygon has points that welding would merge
} IndexSummary;

// Takes a checked description and its ShapeFeatures, but checks the outlines in it.
PartIndex *part_index_create(Heap *heap, const ShapeDef *def, uint32_t features,
                             IndexSummary *summary, Error *error);
// Takes NULL.
void part_index_destroy(PartIndex *index);

// The only grid of a tile map.
TileGrid *part_index_grid(const PartIndex *index);

void part_index_measure(const PartIndex *index, Measures *measures);
// These three are for an index with SHAPE_HAS_MATERIALS. `density` is for parts without their own.
Mass part_index_mass(const PartIndex *index, double density);
const Material *part_index_material(const PartIndex *index, uint32_t number);
bool part_index_has_bouncy_part(const PartIndex *index);
const Part *part_index_part(const PartIndex *index, uint32_t number, PartStore *store);
bool part_index_cast(const PartIndex *index, const BoxCast *cast, PartVisitor *visit,
                     void *context);
