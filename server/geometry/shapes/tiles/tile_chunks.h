// The cells of a tile map, in square chunks that are copied on write. An edit makes a new table
// that shares every chunk it did not touch, so it costs the same on any map, and the undo log, the
// history and the views can all keep the versions that they need. Within one thread.
#pragma once

#include "geometry/shapes/types.h"

enum {
    CHUNK_SIDE = 64, // so that a row of a chunk is one word of bits
};

typedef struct TileChunks TileChunks;

typedef struct TileCell {
    uint32_t column, row;
    char tile;
} TileCell;

// Columns and rows, each up to but not including the second.
typedef struct CellBox {
    uint32_t left, right, top, bottom;
} CellBox;

// Over the solid cells. The sums are whole numbers, so no order of edits can change a bit of them.
typedef struct CellSums {
    CellBox bounds; // meaningless if `count` is 0
    uint64_t count, columns, rows, columns_squared, rows_squared;
    uint64_t hash; // of every cell's character: the sum of the chunks' hashes
} CellSums;

static inline bool tile_is_solid(char tile) {
    return tile != '.' && tile != ' ';
}

// Both return NULL if memory runs out. The cells must be on the map; a later one wins.
TileChunks *tile_chunks_create(Heap *heap, const ShapeDef *def);
TileChunks *tile_chunks_edit(Heap *heap, const TileChunks *old, const TileCell *cells,
                             size_t count);
// Takes NULL.
void tile_chunks_destroy(TileChunks *chunks);

const CellSums *tile_chunks_sums(const TileChunks *chunks);
char tile_chunks_get(const TileChunks *chunks, uint32_t column, uint32_t row);
// Copies out all of one row.
void tile_chunks_read_row(const TileChunks *chunks, uint32_t row, char *tiles);

// Finds the rectangle that holds the first solid cell of a row in [first, end), or the last such
// cell if `backwards`. A rectangle is a run of solid cells joined with equal runs above and below,
// all in one chunk. False if there is none.
bool tile_chunks_find(const TileChunks *chunks, uint32_t row, uint32_t first, uint32_t end,
                      bool backwards, CellBox *rectangle);

// The functions below take two maps with the same numbers of rows and columns.

// Return false to stop.
typedef bool TileCellVisitor(void *context, TileCell cell);
// Visits the cells of `after` whose character is another in `before`. False if stopped.
bool tile_chunks_visit_changes(const TileChunks *before, const TileChunks *after,
                               TileCellVisitor *visit, void *context);

// The cells of one chunk that have become solid or empty.
typedef struct SolidChanges {
    CellBox bounds;
    uint64_t rows[CHUNK_SIDE]; // a bit for each column; both count from the chunk's corner
} SolidChanges;

// Finds the next chunk that has any, from the index `*at`, which it moves on. Start with 0.
bool tile_chunks_next_solid_changes(const TileChunks *before, const TileChunks *after, uint32_t *at,
                                    SolidChanges *changes);
// Whether any of them is in the box.
bool solid_changes_meet(const SolidChanges *changes, CellBox box);
