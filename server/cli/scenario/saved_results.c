#include "cli/scenario/saved_results.h"

#include "cli/lookup.h"
#include "cli/scenario/pattern.h"

static const Value *find(const SavedResults *results, Bytes path) {
    Bytes name = path_take_first(&path);
    for (size_t i = results->count; i-- > 0;)
        if (bytes_same(results->items[i].name, name))
            return lookup_path(results->items[i].result, path);
    return NULL;
}

bool saved_results_fill_in(const SavedResults *results, const Value *value, Output *out,
                           Error *error) {
    const Value *reference = lookup_field(value, PATTERN_SAVED);
    bool written = true;
    if (reference && value->via.map.size == 1) {
        const Value *saved = find(results, text_or_empty(reference));
        if (!saved)
            return error_set(error, ERROR_NOT_FOUND, "no step has saved \"%s\"",
                             bytes_excerpt(text_or_empty(reference)).text);
        output_value(out, saved);
    } else if (value->type == MSGPACK_OBJECT_MAP) {
        output_map(out, value->via.map.size);
        for (uint32_t i = 0; written && i < value->via.map.size; i++) {
            output_value(out, &value->via.map.ptr[i].key);
            written = saved_results_fill_in(results, &value->via.map.ptr[i].val, out, error);
        }
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        output_array(out, value->via.array.size);
        for (uint32_t i = 0; written && i < value->via.array.size; i++)
            written = saved_results_fill_in(results, &value->via.array.ptr[i], out, error);
    } else {
        output_value(out, value);
    }
    return written;
}

void saved_results_free(SavedResults *results) {
    for (size_t i = 0; i < results->count; i++)
        document_free(&results->items[i].reply);
    array_free(results);
}
