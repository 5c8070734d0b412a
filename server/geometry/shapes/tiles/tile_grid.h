// A tile map as rectangles: each row's runs of solid tiles, joined with equal runs above and below.
// The rectangles are made on demand, and found through the cells, so the map's size costs nothing.
//
// A map as it was described has a table of its runs, and its rectangles may span all of it. An
// edited map has no such table: its rectangles come from its chunks' bits, end at their borders,
// and are numbered by their first cell, so that an edit changes no part far from it.
#pragma once

#include "geometry/box_tree.h"
#include "geometry/shapes/part.h"
#include "geometry/shapes/tiles/tile_chunks.h"

typedef struct TileGrid {
    Pose pose; // in the shape's frame
    Vec2 size;
    uint32_t rows, columns;
    TileChunks *chunks; // NULL for a map in a compound
    CellBox *runs;      // NULL for an edited map. `top` and `bottom` are the whole rectangle's
    uint32_t run_count;
    // For each cell, and one more, the first run that ends after it: that of the cell's block of
    // 256, plus an offset. Whole indexes would be most of a map's memory.
    uint32_t *block_runs;
    uint8_t *run_offsets;
    uint32_t first_number; // its parts are numbered from here, below first_number + run_count
    // An edited map holds the map as it was described, because giving that one's tables back to
    // the system would make the first edit cost as much as thirty others.
    struct Shape *described;
} TileGrid;

// False if memory runs out, and even then it must be freed. Without `def->tiles` it is an edited
// map, whose `chunks` the caller sets.
bool tile_grid_init(Heap *heap, TileGrid *grid, const ShapeDef *def, Pose pose);
void tile_grid_free(TileGrid *grid);

// In the shape's frame, empty tiles included.
Box tile_grid_bounds(const TileGrid *grid);
void tile_grid_measure(const TileGrid *grid, Measures *measures);
const Part *tile_grid_part(const TileGrid *grid, uint32_t number, PartStore *store);
bool tile_grid_cast(const TileGrid *grid, const BoxCast *cast, PartVisitor *visit, void *context);

// The cells of a map that a box in its frame meets or touches.
CellBox tile_cells_met(const ShapeDef *map, Box box);
