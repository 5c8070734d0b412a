// What the libFuzzer targets share. A finding is a sanitizer's report or a failed assertion.
#pragma once

#include "rpc/fake_server.h"

#include <assert.h>

#define FUZZ_SECRET "a secret of at least thirty-two bytes"

enum {
    FUZZ_MEMORY_BYTES = 128 << 20, // for one input, which keeps it under libFuzzer's own limit
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// It has a code, and a message that any client can decode.
void check_error(const Error *error);
// The state's snapshot loads, and both then go through the same states for a few ticks.
void check_goes_on_from_snapshot(Sim *sim, Heap *heap);

// How much of an input of this size arrives at a time: from a few bytes to all of it.
size_t piece_bytes(size_t size);

// With limited memory, and a clock so fast that a turn holds only a few ticks.
void fuzz_server_start(FakeServer *server, CoreSettings settings);
// Runs until the sessions, which must be closed, are gone.
void fuzz_server_finish_calls(FakeServer *server);
