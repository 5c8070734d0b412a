// What the reader of each format works with.
#pragma once

#include "cli/import/level.h"
#include "cli/import/map_files.h"

typedef struct Importer {
    MapFiles files;
    LayerChoices choices;
    const char *level_name; // the one LDtk level to take, or NULL for all
    Level level;
    Error error;
} Importer;
