// Remembering sprites as they were. The fields that seldom change are kept once, in a shared that
// every view and the history share; each keeps only the motion for itself.
#pragma once

#include "world/world.h"

typedef struct SharedTraits {
    size_t references;
    Revision revision;
    Sprite sprite; // holds its shape and data; its motion is stale
} SharedTraits;

// One sprite at one generation.
typedef struct SpriteSample {
    uint32_t id;
    SharedTraits *shared; // retained
    Vec2 pos;
    Motion motion;
} SpriteSample;

typedef ARRAY(SpriteSample) SampleArray;

// What has been worked out about each slot of one world. Many views look at the same sprite, and
// all but the first then find it in one place, rather than scattered over the world's arrays.
typedef struct SampleCache {
    Heap *heap;
    uint64_t generation; // count it up before looking at a world that has changed; never 0 then
    ARRAY(struct CacheEntry) entries;
} SampleCache;

// The sample is borrowed until the next call, and its shared until the next generation. NULL if
// memory runs out.
const SpriteSample *sample_cache_get(SampleCache *cache, const World *world, Slot slot);
// The sprite's bounding box.
Box sample_cache_box(SampleCache *cache, const World *world, Slot slot);
// Says that the slot will be asked about soon, so that many waits for memory overlap.
void sample_cache_prefetch(const SampleCache *cache, Slot slot);
// Leaves it usable.
void sample_cache_free(SampleCache *cache);

Sprite sample_to_sprite(const SpriteSample *sample);
// The array must have room.
void samples_push(SampleArray *samples, SpriteSample sample);
// As sample_cache_prefetch.
void samples_prefetch(const SampleArray *samples);
// Makes `kept` hold what `seen` borrows. Both are in id order, and `kept` must have room.
void samples_replace(SampleArray *kept, const SampleArray *seen);
// Releases them, and keeps the array's memory.
void samples_clear(SampleArray *samples);
void samples_free(SampleArray *samples);
