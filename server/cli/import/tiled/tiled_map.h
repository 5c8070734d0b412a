// Converts the chosen layers of a Tiled map, in the order of the file.
#pragma once

#include "cli/import/importer.h"

bool tiled_convert(Importer *importer, const MapFile *file);
