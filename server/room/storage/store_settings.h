// An operator's choices about recordings.
#pragma once

#include <stdint.h>

typedef struct StoreSettings {
    uint64_t checkpoint_ticks;
    uint64_t segment_bytes; // before compression
    uint64_t keep_bytes;    // 0 for no limit, as for the next
    uint64_t keep_days;
} StoreSettings;
