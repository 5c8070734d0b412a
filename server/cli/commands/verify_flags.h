// The flags with which `ledge verify` says what it demands of a recording.
#pragma once

#include "cli/options.h"
#include "recording/verify.h"

typedef struct VerifyFlags {
    const char *start_snapshot, *start_hash, *end_hash;
    char allow[OPTION_LIST_BYTES], contacts[OPTION_LIST_BYTES];
    uint64_t start_rules, max_ticks; // 0 if not given
} VerifyFlags;

// Takes zeroed demands. Free them after a failure too.
bool demands_from_flags(VerifyOptions *demands, const VerifyFlags *flags, Heap *heap, Error *error);
