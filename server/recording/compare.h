// Finding where two recordings diverge, by simulating both side by side. Only their states count:
// calls that differ only in order or grouping, to the same effect, make no difference.
#pragma once

#include "codec/output.h"
#include "script/host.h"
#include "world/backend.h"

// Writes a map with `same`, and if that is false with `tick`, what state_difference.h reports,
// and whichever apply of `call_a` and `call_b`, and `event_a` and `event_b`. It
// fails if a file cannot be opened, or memory runs out.
bool recordings_compare(const Bytes files[2], Heap *heap, Backend backend, CpuClock *cpu_clock,
                        Output *report, bool *same, Error *error);
