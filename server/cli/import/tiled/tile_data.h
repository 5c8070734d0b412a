// The global tile ids of a layer or a chunk, from any of Tiled's encodings.
#pragma once

#include "codec/value.h"

// `holder` is the layer itself or one of its chunks, and must have exactly `count` cells.
bool tile_data_read(const Value *layer, const Value *holder, uint32_t *gids, size_t count,
                    Heap *heap, Error *error);
