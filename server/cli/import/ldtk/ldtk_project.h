// Converts the chosen layers of an LDtk project's levels, or of one level's own file.
#pragma once

#include "cli/import/importer.h"

bool ldtk_convert(Importer *importer, const MapFile *file);
