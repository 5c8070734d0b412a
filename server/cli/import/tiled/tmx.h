// Reads Tiled's XML files (maps, tilesets and templates) into the form of its JSON ones, so that
// one reader serves both. Attributes stay text, and what has no bearing on shapes is left out.
#pragma once

#include "cli/import/value_pool.h"

// `encoding` overrides the one that the text declares, and may be NULL. A mistake's message gives
// its line and column.
bool tmx_read(Bytes text, const char *encoding, ValuePool *pool, Value *root, Error *error);
