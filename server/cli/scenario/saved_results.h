// The results that a scenario's steps have saved, and references to them: {"$saved": "name.path"}.
#pragma once

#include "rpc/json/json.h"

typedef struct SavedResult {
    Bytes name;
    Document reply;
    const Value *result; // in the reply
} SavedResult;

// Later results hide earlier ones of the same name.
typedef ARRAY(SavedResult) SavedResults;

// Writes the value, with what was saved in the place of each reference.
bool saved_results_fill_in(const SavedResults *results, const Value *value, Output *out,
                           Error *error);
void saved_results_free(SavedResults *results);
