#include "codec/tile_codec.h"

enum {
    // A cell takes about this many bytes, where a tile in a row takes one.
    CELL_BYTES = 8,
    // So few cells are sent as such, however small their map is.
    FEW_CELLS = 4096,
};

size_t tiles_of_text(Bytes text, char *tiles) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.start[i];
        if ((byte & 0xc0) == 0x80)
            continue;
        if (tiles)
            tiles[count] = (char)(byte < 0x80 ? byte : '#');
        count++;
    }
    return count;
}

static bool read_character(const Value *value, char *tile, Error *error) {
    Bytes text;
    if (!value_text(value, &text, error))
        return false;
    if (tiles_of_text(text, NULL) != 1)
        return value_fail(error, "must be one character");
    tiles_of_text(text, tile);
    return true;
}

static bool read_cell(const Value *value, TileCell *cell, Error *error) {
    const Range range = {0, LIMIT_SHAPE_TILES - 1};
    List list;
    if (!value_list(value, &list, error) || list.count != 3)
        return value_fail(error, "must be [column, row, character]");
    return (value_u32(&list.items[0], range, &cell->column, error) || error_in_item(error, 0)) &&
           (value_u32(&list.items[1], range, &cell->row, error) || error_in_item(error, 1)) &&
           (read_character(&list.items[2], &cell->tile, error) || error_in_item(error, 2));
}

bool cells_read(const Value *value, Heap *heap, TileCells *cells, Error *error) {
    List list;
    if (!value_list(value, &list, error))
        return false;
    if (list.count > LIMIT_SHAPE_TILES)
        return error_set(error, ERROR_LIMIT, ": more than %d", LIMIT_SHAPE_TILES);
    if (!array_reserve(heap, cells, list.count))
        return error_out_of_memory(error);
    for (; cells->count < list.count; cells->count++)
        if (!read_cell(&list.items[cells->count], &cells->items[cells->count], error))
            return error_in_item(error, cells->count);
    return true;
}

static bool write_cell(void *out, TileCell cell) {
    output_array(out, 3);
    output_uint(out, cell.column);
    output_uint(out, cell.row);
    output_text(out, (Bytes){&cell.tile, 1});
    return true;
}

void cells_write(Output *out, const TileCells *cells) {
    output_array(out, cells->count);
    for (size_t i = 0; i < cells->count; i++)
        write_cell(out, cells->items[i]);
}

static bool count_down(void *left, TileCell cell) {
    (void)cell;
    return --*(size_t *)left > 0;
}

bool cells_count_changes(const Shape *before, const Shape *after, size_t *count) {
    const ShapeDef *old = &before->def;
    const ShapeDef *def = &after->def;
    if (!shape_is_edited(after) || old->kind != SHAPE_TILES || old->count != def->count ||
        old->columns != def->columns || !vec_equal(old->size, def->size))
        return false;
    size_t most = FEW_CELLS + (size_t)def->count * def->columns / CELL_BYTES;
    size_t left = most;
    bool few = tile_chunks_visit_changes(shape_tile_chunks(before), shape_tile_chunks(after),
                                         count_down, &left);
    *count = most - left;
    return few;
}

void cells_write_changes(Output *out, const Shape *before, const Shape *after, size_t count) {
    output_array(out, count);
    tile_chunks_visit_changes(shape_tile_chunks(before), shape_tile_chunks(after), write_cell, out);
}

void hit_cell_write(Output *out, HitCell cell) {
    if (!cell.found)
        return;
    output_string(out, "cell");
    output_array(out, 2);
    output_uint(out, cell.column);
    output_uint(out, cell.row);
}
