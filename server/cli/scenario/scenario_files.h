// Finds the scenario files that the command line names.
#pragma once

#include "cli/options.h"

typedef ARRAY(char *) PathArray;

// A folder stands for the .json and .jsonc files in it and below it, in the order of their names,
// but for names that start with "_" or ".". One that has none is a failure. Free the paths after a
// failure too.
bool scenario_files_find(Operands operands, Heap *heap, PathArray *paths, Error *error);
void scenario_files_free(PathArray *paths);
