// The flags of `ledge verify` that say what a recording must satisfy.
#pragma once

#include "cli/options.h"
#include "recording/verify.h"

typedef struct VerifyFlags {
    const char *start_snapshot, *start_hash, *end_hash;
    TextList allow, contacts;
    uint64_t start_rules, max_ticks; // 0 if not given
} VerifyFlags;

// `options` must be zeroed. Free them after a failure too.
bool verify_options_from_flags(VerifyOptions *options, const VerifyFlags *flags, Heap *heap,
                               Error *error);
