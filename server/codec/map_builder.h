// A msgpack map whose entries are added in turn:
//
//     output_uint(builder_key(&builder, "tick"), tick);
#pragma once

#include "codec/output.h"

typedef struct MapBuilder {
    Output *out;
    size_t map, count;
} MapBuilder;

// End it with builder_close.
static inline MapBuilder builder_map(Output *out) {
    return (MapBuilder){.out = out, .map = output_open_map(out)};
}

static inline void builder_close(MapBuilder *builder) {
    output_close(builder->out, builder->map, builder->count);
}

// Adds a key, whose value the caller must write next.
static inline Output *builder_key(MapBuilder *builder, const char *key) {
    builder->count++;
    output_string(builder->out, key);
    return builder->out;
}
