// A Tiled object, with what it takes from its template.
#pragma once

#include "cli/import/figure.h"
#include "cli/import/map_files.h"

typedef struct TiledObject {
    Vec2 pos;
    double rotation;             // in degrees, about `pos`
    Figure figure;               // relative to those. Of a tile object, only its size counts
    uint32_t gid;                // 0 if it is no tile object
    const MapFile *gid_template; // whose tileset the gid is in; NULL for the map's
    Bytes name, class;
    const Value *template_properties, *properties;
} TiledObject;

// `origin` is the file that it stands in. The figure's points come from `pool`.
bool object_read(const Value *value, const MapFile *origin, MapFiles *files, ValuePool *pool,
                 TiledObject *object, Error *error);

// Adds its template's properties to the map, and then its own.
bool object_add_properties(const TiledObject *object, Value *properties, ValuePool *pool,
                           Error *error);

// Names the object before the error's message. Returns false.
bool error_in_object(Error *error, const Value *value);
