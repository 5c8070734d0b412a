// Cells of tile maps as they go on the wire: [column, row, character].
#pragma once

#include "codec/output.h"
#include "geometry/shapes/tiles/tile_hit.h"

typedef ARRAY(TileCell) TileCells;

// Counts a row's tiles, and copies them unless `tiles` is NULL. A character is one tile, however
// many bytes it takes; one beyond ASCII is kept as '#'.
size_t tiles_of_text(Bytes text, char *tiles);

// Fills an empty array. The caller frees it, after a failure too.
bool cells_read(const Value *value, Heap *heap, TileCells *cells, Error *error);
void cells_write(Output *out, const TileCells *cells);

// Whether `after` is an edited map that is best sent as the cells in which it differs from
// `before`. If so, sets their number.
bool cells_count_changes(const Shape *before, const Shape *after, size_t *count);
void cells_write_changes(Output *out, const Shape *before, const Shape *after, size_t count);

// Writes the key "cell" and [column, row], if it was found.
void hit_cell_write(Output *out, HitCell cell);
