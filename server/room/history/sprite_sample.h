// Copies of sprites as they were, for views and the history. The fields that seldom change are
// kept once, in a reference-counted SharedTraits; each SpriteSample holds only the motion itself.
#pragma once

#include "world/world.h"

typedef struct SharedTraits {
    size_t references;
    Revision revision;
    Traits traits; // holds its shape and data
    SpriteResults results;
    struct SharedTraits *without_ground; // retained; NULL until sample_hide_ground needs it
} SharedTraits;

// One sprite at one generation.
typedef struct SpriteSample {
    uint32_t id, ttl;
    SharedTraits *shared; // retained
    Vec2 pos;
    Motion motion;
} SpriteSample;

typedef ARRAY(SpriteSample) SampleArray;

// What has been worked out about each slot of one world. Many views look at the same sprite, and
// all but the first then find it in one place, rather than scattered over the world's arrays.
typedef struct SampleCache {
    Heap *heap;
    uint64_t generation; // increment it after every change to the world; 0 is never in use
    ARRAY(struct CacheEntry) entries;
} SampleCache;

// The sample is valid until the next call, and its `shared` until the next generation. NULL if
// memory runs out.
const SpriteSample *sample_cache_get(SampleCache *cache, const World *world, Slot slot);
// The sprite's bounding box.
Box sample_cache_box(SampleCache *cache, const World *world, Slot slot);
// Says that the slot will be asked about soon, so that many waits for memory overlap.
void sample_cache_prefetch(const SampleCache *cache, Slot slot);
// The cache stays usable.
void sample_cache_free(SampleCache *cache);

// Makes a borrowed sample show no ground. False if memory runs out.
bool sample_hide_ground(SpriteSample *sample, Heap *heap);
Sprite sample_to_sprite(const SpriteSample *sample);
// Appends the sample and retains its traits. Space must have been reserved.
void samples_push(SampleArray *samples, SpriteSample sample);
// Prefetches the start of the array.
void samples_prefetch(const SampleArray *samples);
// Copies the borrowed samples of `seen` over `kept`, and retains their traits. Both are in id
// order, and `kept` must have the capacity.
void samples_replace(SampleArray *kept, const SampleArray *seen);
// Releases the samples, and keeps the array's memory.
void samples_clear(SampleArray *samples);
void samples_free(SampleArray *samples);
