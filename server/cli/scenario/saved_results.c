#include "cli/scenario/saved_results.h"

#include "cli/lookup.h"
#include "cli/references.h"
#include "cli/scenario/pattern.h"

static const Value *find(const SavedResults *results, Bytes path) {
    Bytes name = path_take_first(&path);
    for (size_t i = results->count; i-- > 0;)
        if (bytes_same(results->items[i].name, name))
            return lookup_path(results->items[i].result, path);
    return NULL;
}

static bool write_saved(const void *results, const Value *path, Output *out, Error *error) {
    const Value *saved = find(results, text_or_empty(path));
    if (!saved)
        return error_set(error, ERROR_NOT_FOUND, "no step has saved \"%s\"",
                         bytes_excerpt(text_or_empty(path)).text);
    output_value(out, saved);
    return true;
}

bool saved_results_fill_in(const SavedResults *results, const Value *value, Output *out,
                           Error *error) {
    return references_replace(value, &(Replacer){PATTERN_SAVED, write_saved, results}, out, error);
}

void saved_results_free(SavedResults *results) {
    for (size_t i = 0; i < results->count; i++)
        document_free(&results->items[i].reply);
    array_free(results);
}
