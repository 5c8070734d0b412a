// Sets of ids, kept as arrays in ascending order.
#pragma once

#include "base/array.h"

static inline bool ids_contain(const U32Array *ids, uint32_t id) {
    const uint32_t *at = ids->items;
    size_t count = ids->count;
    while (count > 1) {
        size_t half = count / 2;
        at += at[half] <= id ? half : 0;
        count -= half;
    }
    return count == 1 && *at == id;
}
