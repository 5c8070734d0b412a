#include "sim/commands/edit.h"
#include "world/tile_edit.h"

// Sets `changes` if some cell is given a character that it does not have.
static bool check_cells(const Shape *map, const TileCells *cells, bool *changes, Error *error) {
    for (size_t i = 0; i < cells->count; i++) {
        TileCell cell = cells->items[i];
        if (cell.column >= map->def.columns || cell.row >= map->def.count)
            return error_set(error, ERROR_INVALID,
                             "cells[%zu]: [%u, %u] is outside the map's %u columns and %u rows", i,
                             cell.column, cell.row, map->def.columns, map->def.count);
        *changes |= cell.tile != tile_chunks_get(shape_tile_chunks(map), cell.column, cell.row);
    }
    return true;
}

bool edit_tiles_set(World *world, const Command *command, Error *error) {
    Slot slot;
    if (!edit_find_sprite(world, command->id, "id", &slot, error))
        return false;
    Traits traits = world_traits(world, slot);
    if (traits.shape->def.kind != SHAPE_TILES)
        return error_set(error, ERROR_STATE, "id: sprite %u is not a tile map", command->id);
    bool changes = false;
    if (!check_cells(traits.shape, &command->cells, &changes, error))
        return false;
    if (!changes)
        return true;
    Shape *edited = shape_with_cells(world_heap(world), traits.shape, command->cells.items,
                                     command->cells.count, error);
    bool put = edited &&
               (traits.type != SPRITE_DYNAMIC || edited->area > 0 ||
                error_set(error, ERROR_INVALID,
                          "cells: would leave no area, which a dynamic sprite needs")) &&
               world_put_tiles(world, slot, edited, error);
    shape_release(edited);
    return put;
}
