// The `sprites` topic: delta encoding. A view keeps a sample of each sprite as its subscribers
// last saw it, and each event holds only what differs from that.
#pragma once

#include "room/packet.h"
#include "room/views/region.h"

// Working space that all the views that one thread runs share.
typedef struct SpriteScratch {
    Heap *heap;
    KeyedArray found, spare;
    SampleArray seen; // their traits are borrowed
    U32Array gone, removed;
    Output packed;
} SpriteScratch;

void sprite_scratch_free(SpriteScratch *scratch);

typedef enum FeedStatus {
    FEED_QUIET,
    FEED_NEWS,
    FEED_NO_MEMORY,
} FeedStatus;

// Adds to the event all that differs from `known`, which is in id order, and updates that.
FeedStatus sprite_feed_write(SampleArray *known, const ViewSpec *spec, const Region *region,
                             SpriteScratch *scratch, PacketBuilder *event);
