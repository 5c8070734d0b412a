// JSON on the command line, which every flag and argument takes alike: the text itself, @FILE, a
// file's name, or "-" for standard input. It is read as cli/lenient_json.h says, and its references
// to files are filled in.
#pragma once

#include "rpc/json/json.h"

// Here and below, a failure leaves nothing to free.
bool json_argument_read(Document *document, const char *argument, Heap *heap, Error *error);

// For a flag that takes a list. It may also be words with commas between, or lack its brackets.
// Appends its items, and adds their number to `count`.
bool json_argument_read_items(const char *argument, Output *items, size_t *count, Error *error);
