// Judging a recording that may have come from anyone. It goes an entry at a time, so that its
// caller can show progress or give up.
#pragma once

#include "codec/contact_codec.h"
#include "recording/replay.h"

enum {
    LIMIT_VERIFY_TICKS = 10000000,
    LIMIT_VERIFY_BYTES = 1 << 30, // of memory
};

// Only read while verifying, so threads may share it.
typedef struct VerifyOptions {
    bool has_start_hash, has_end_hash, has_max_ticks, wants_contacts;
    uint64_t start_hash, end_hash, max_ticks;
    Blob *start_snapshot;
    const Rules *start_rules; // as given, or else those of start_snapshot; NULL for any
    Allow *allow;
    U32Array contacts;
    CpuClock *cpu_clock; // for the caller to set
} VerifyOptions;

// Takes the arguments of recording.verify but the recording itself, and leaves `args` open.
void verify_options_read(VerifyOptions *options, Args *args, MethodTest *is_method, Heap *heap);
void verify_options_free(VerifyOptions *options);

typedef struct Verdict {
    bool ok, complete;
    bool has_state; // the opening could be loaded, so the hashes mean something
    uint64_t ticks, start_hash, hash;
    uint64_t first_bad_tick;
    uint64_t calls[COMMAND_KIND_COUNT], restores; // that came from outside
    Error reason;                                 // why it is not ok
} Verdict;

typedef struct Verification {
    const VerifyOptions *options;
    Replay replay;
    BeginLog begins;
    GameState game; // holds the room's data, once it has finished
    bool finished;
    Verdict verdict;
} Verification;

void verification_start(Verification *verification, Bytes file, const VerifyOptions *options,
                        Heap *heap, Backend backend);
// Verifies one entry. Call it until `finished` is set.
void verification_step(Verification *verification);
void verification_free(Verification *verification);

// Whether it could not be judged at all, for unknown rules or a limit. `reason` says which.
bool verdict_is_refusal(const Verdict *verdict);

// Writes the keys and values of a finished verification, and returns how many pairs that makes.
size_t verification_write_pairs(Output *out, const Verification *verification);
