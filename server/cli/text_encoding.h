// Text as people save it: in UTF-8 or UTF-16, with or without a byte order mark, with any line
// ends.
#pragma once

#include "codec/output.h"

// Fills an empty buffer with the text in UTF-8, with no mark and with "\n" for every line end.
// Bytes that are not UTF-16 are passed on unchecked.
bool text_decode(Bytes source, Output *text, Error *error);

bool text_is_utf16(Bytes source);
