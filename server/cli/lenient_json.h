// JSON as people save it: in UTF-8 or UTF-16, with or without a byte order mark, with any line
// ends, and with comments and trailing commas.
#pragma once

#include "rpc/json/json.h"

// A mistake's message gives its line and column, and a failure leaves nothing to free.
bool document_from_lenient_json(Document *document, Bytes source, Heap *heap, Error *error);
// Fills an empty buffer with the text in UTF-8, with spaces for its comments and trailing commas.
bool lenient_json_make_strict(Bytes source, Output *text, Error *error);

// Appends the line of each map that is an item of a list in the outermost map, in a text that has
// been read without a mistake.
bool lenient_json_find_listed_maps(Bytes source, Heap *heap, U32Array *lines, Error *error);
