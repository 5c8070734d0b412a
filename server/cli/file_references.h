// References to files in a scenario or a call's arguments: {"$file": "golf.lua"} for its text, and
// {"$bytes": "level.snapshot"} for its bytes.
#pragma once

#include "rpc/json/json.h"

#define FILE_REFERENCE_KEY "$file"
#define BYTES_REFERENCE_KEY "$bytes"

// Puts each file in the place of its reference; text is as text_decode gives it. Paths are relative
// to the folder of `origin`, the document's own path. Free the document after a failure too.
bool file_references_fill_in(Document *document, const char *origin, Error *error);
