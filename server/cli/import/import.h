// Converts a Tiled or LDtk file to sprites. docs/levels.md says what becomes of each feature.
#pragma once

#include "cli/import/importer.h"

// It has no choices yet, and gives ids from 1.
Importer importer_create(Heap *heap, FileReader *read_referenced);
// Fills in the level. After a failure, the choices' listing holds what goes with the error, if
// anything does.
bool importer_run(Importer *importer, const char *path, Bytes source);
void importer_free(Importer *importer);
