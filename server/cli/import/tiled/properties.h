// Tiled's custom properties, as a plain map from each name to its value.
#pragma once

#include "cli/import/value_pool.h"

// Adds those of `listed`, as a file has them, to a map; one of the same name is replaced. `listed`
// may be NULL. The map that `properties` held is not changed.
bool properties_add(Value *properties, const Value *listed, ValuePool *pool, Error *error);
