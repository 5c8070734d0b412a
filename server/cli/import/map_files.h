// A map and the files that it refers to: tilesets, templates and levels. Each is read once.
#pragma once

#include "cli/import/value_pool.h"
#include "rpc/json/json.h"

typedef struct MapFile {
    char *path;
    Value root;
    Document json; // owns `root`, unless the file is XML
} MapFile;

// Appends the file's bytes.
typedef bool FileReader(const char *path, size_t max_bytes, Output *out, Error *error);

typedef struct MapFiles {
    FileReader *read_referenced;
    ValuePool pool; // for what lasts as long as the files
    ARRAY(MapFile *) loaded;
    size_t total_bytes;
} MapFiles;

enum {
    MAP_FILES_MAX_BYTES = 256 << 20, // of all together
};

// Both give NULL on failure. A path is relative to the folder of the file that it stands in.
const MapFile *map_files_add(MapFiles *files, const char *path, Bytes source, Error *error);
const MapFile *map_files_load(MapFiles *files, Bytes path, const MapFile *origin, Error *error);

void map_files_free(MapFiles *files);
