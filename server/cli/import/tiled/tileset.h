// A map's tilesets. A tileset's file, and a tile's shapes, are read when a chosen layer first uses
// them, so what is only decoration need not be there.
#pragma once

#include "base/map.h"
#include "cli/import/importer.h"

// The bits of a global tile id (gid) that are no part of the id.
#define GID_FLIP_X 0x80000000u
#define GID_FLIP_Y 0x40000000u
#define GID_FLIP_DIAGONAL 0x20000000u
#define GID_FLAGS 0xf0000000u // the fourth turns a hexagon, and may be left over in any map

typedef struct Tileset Tileset;

// A point among a tile's collision shapes, such as a muzzle.
typedef struct TilePoint {
    Vec2 pos;
    Bytes name, class;
    Value properties;
} TilePoint;

typedef struct Tile {
    const Tileset *tileset;
    uint32_t id; // of a tile that its tileset describes
    Vec2 size;
    // Its collision shapes. With none, a rectangle of its size.
    const Figure *figures;
    size_t figure_count;
    const TilePoint *points;
    size_t point_count;
    Bytes class;
    Value properties;
    bool was_full_cell;
} Tile;

typedef struct Tilesets {
    Importer *importer;
    ARRAY(Tileset *) all; // the map's, and then the templates'
    size_t map_count;
} Tilesets;

// Free them after a failure too.
bool tilesets_open(Tilesets *tilesets, Importer *importer, const MapFile *map);
void tilesets_free(Tilesets *tilesets);

// `template` is the file whose tileset the gid is in, or NULL for the map's. NULL on failure.
Tile *tilesets_find(Tilesets *tilesets, uint32_t gid, const MapFile *template);

// A tile map has no place for a tile's class and properties. Says so, once for each such tile.
void tile_note_full_cell(Tile *tile, Level *level);

// These two place a tile's figures as Tiled draws them: relative to the top left of its cell, or to
// the position of an object of that size. An object's size of 0 stands for the tile's own.
Affine tile_in_cell(const Tile *tile, uint32_t gid, Vec2 cell_size);
Affine tile_as_object(const Tile *tile, uint32_t gid, Vec2 size);
