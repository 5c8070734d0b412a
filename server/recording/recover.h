// Finding the state at which a recording left off, when its server stopped without closing it.
#pragma once

#include "recording/replay.h"

typedef struct Recovered {
    Sim *sim; // NULL if not even the opening is sound
    Opening opening;
    Ending ending;
    size_t sound_bytes; // how much of the file leads to that state
    uint64_t chain;     // the last checksum in those bytes
    uint64_t unpacked_bytes;
    Error damage; // what is wrong with the bytes after them, if there are any
    bool torn;    // it is only that the last write was not finished
} Recovered;

// Simulates from the last snapshot alone. Fails only for lack of memory, or with ERROR_STATE for a
// format or rules that this build does not know.
bool recording_recover(Bytes file, Heap *heap, Backend backend, Recovered *recovered, Error *error);
