// Routes the three operators whose results differ between machines to library/operators.c.
#pragma once

#include "codec/output.h"

// Without a byte order mark, or a first line that starts with '#', which Lua's own loader skips.
Bytes rewrite_skip_preamble(Bytes source);

// Appends the source with `#`, `^` and `..` rewritten, and every token on its own line still. It
// takes any bytes: the result compiles if the source does. Fails on the name _ENV.
bool rewrite_operators(Bytes source, Output *out, Error *error);
