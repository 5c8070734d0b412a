// A simulation's whole state as bytes that any machine can go on from. Equal states give equal
// bytes. docs/formats.md has the format.
#pragma once

#include "sim/sim.h"

// Appends to `out`, and sets `out->failed` if memory runs out.
void snapshot_write(Output *out, Sim *sim);

// The bytes may be hostile. NULL on failure: ERROR_DAMAGED, ERROR_LIMIT, or ERROR_STATE for a
// format or rules that this build does not know. The message starts with "snapshot: ".
Sim *snapshot_read(Bytes snapshot, Heap *heap, Backend backend, Error *error);
// The rules that a snapshot names, without loading it. NULL if its header or checksum is bad.
const Rules *snapshot_rules(Bytes snapshot);
bool snapshot_has_magic(Bytes file);
