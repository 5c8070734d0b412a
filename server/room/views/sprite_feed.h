// The `sprites` topic: delta encoding. A view keeps a sample of each sprite as its subscribers
// last saw it, and each event holds only what differs from that.
#pragma once

#include "room/packet.h"
#include "room/walls/sight.h"

typedef struct SpriteFeed {
    SampleArray known; // in id order
    // Behind a wall, for each of `known`: it has since left the sight, so its removal is no news.
    ARRAY(bool) strayed;
} SpriteFeed;

void sprite_feed_free(SpriteFeed *feed);
// Updates `strayed` after a tick. False if memory runs out.
bool sprite_feed_note_strays(SpriteFeed *feed, const Sight *sight, Heap *heap);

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

// Adds to the event all that differs from what the feed knows, and updates that.
FeedStatus sprite_feed_write(SpriteFeed *feed, const ViewSpec *spec, const Sight *sight,
                             SpriteScratch *scratch, PacketBuilder *event);
