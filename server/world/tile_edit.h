// Editing the cells of a tile map in a world.
#pragma once

#include "world/types.h"

// Gives a tile map a new version of its shape, made by shape_with_cells, and wakes only the sprites
// beside the cells that changed. It fails only for lack of memory, and the caller then rolls back.
bool world_put_tiles(World *world, Slot map, Shape *edited, Error *error);
