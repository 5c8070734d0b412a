// The full cells of one layer, which become tile maps. A layer that fits in one shape keeps its
// whole size, so that a contact's `cell` is the editor's. A larger one is cut into blocks, each
// trimmed to what it holds. Ledges become a sprite for each run of cells in a row, because a
// contact's MTV frees a sprite from the whole of a ledge.
#pragma once

#include "base/map.h"
#include "cli/import/level.h"

typedef struct CellBlock {
    char *cells;
    uint32_t column, row; // of its first cell
    uint32_t left, top, right,
        bottom; // within it, around those that are set; the last two are past
} CellBlock;

typedef struct CellGrid {
    Heap *heap;
    Vec2 origin, cell_size;
    uint32_t columns, rows;
    uint32_t block_columns, block_rows;
    ARRAY(CellBlock) blocks;
    Map block_at;
} CellGrid;

// The cell size must be within the limits of an extent.
CellGrid cell_grid_create(Heap *heap, Vec2 origin, Vec2 cell_size, uint32_t columns, uint32_t rows);
bool cell_grid_set(CellGrid *grid, uint32_t column, uint32_t row, char character, Error *error);
bool cell_grid_write(const CellGrid *grid, Level *level, const ItemLabel *label, Error *error);
void cell_grid_free(CellGrid *grid);
