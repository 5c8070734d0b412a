// Converts one chosen layer of a Tiled map.
#pragma once

#include "cli/import/tiled/tileset.h"

typedef struct TiledMap {
    Importer *importer;
    const MapFile *file;
    Vec2 cell_size;
    bool is_infinite;
    Tilesets tilesets;
} TiledMap;

// `offset` is the layer's own and its groups', in pixels.
bool convert_tile_layer(TiledMap *map, const Value *layer, const ItemLabel *label, Vec2 offset);
bool convert_object_layer(TiledMap *map, const Value *layer, const ItemLabel *label, Vec2 offset);
