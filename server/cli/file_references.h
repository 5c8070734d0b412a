// References to text files in a scenario or a call's arguments: {"$file": "golf.lua"}.
#pragma once

#include "rpc/json/json.h"

#define FILE_REFERENCE_KEY "$file"

// Puts each file's text, as text_decode gives it, in the place of its reference. Paths are relative
// to the folder of `origin`, the document's own path. Free the document after a failure too.
bool file_references_fill_in(Document *document, const char *origin, Error *error);
