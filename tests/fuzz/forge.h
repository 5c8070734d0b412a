// Gets changed bytes past the checks that any forger could satisfy. Checksums are worked out again.
// A state's hash is not known until it has been loaded, so in a program that links this, it is 0.
#pragma once

#include "codec/output.h"

// The snapshot is all of `out` from `start` on.
void forge_snapshot(Output *out, size_t start);
