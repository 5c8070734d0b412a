#include "room/history/sprite_sample.h"

#include <assert.h>
#include <string.h>

enum {
    CACHE_LINE_BYTES = 64,
};

typedef struct CacheEntry {
    uint64_t box_generation, sample_generation;
    Box box;
    SpriteSample sample;
} CacheEntry;

static void shared_traits_release(SharedTraits *shared) {
    if (!shared || --shared->references > 0)
        return;
    shape_release(shared->traits.shape);
    blob_release(shared->traits.data);
    shared_traits_release(shared->without_ground);
    heap_free(shared);
}

static bool shared_traits_is_current(const SharedTraits *shared, const World *world, Slot slot) {
    Revision revision = world_revision(world, slot);
    if (revision.created != shared->revision.created || revision.edited != shared->revision.edited)
        return false;
    if (shared->traits.type != SPRITE_DYNAMIC && !shared->traits.walks)
        return true;
    SpriteResults now = world_results(world, slot);
    return now.asleep == shared->results.asleep && now.ground == shared->results.ground &&
           now.crushed == shared->results.crushed;
}

static SharedTraits *shared_traits_create(Revision revision, Traits traits, SpriteResults results,
                                          Heap *heap) {
    SharedTraits *shared = heap_resize(heap, NULL, 1, sizeof *shared);
    if (!shared)
        return NULL;
    *shared = (SharedTraits){1, revision, traits, results, NULL};
    shape_retain(shared->traits.shape);
    blob_retain(shared->traits.data);
    return shared;
}

// NULL if memory runs out.
static CacheEntry *entry_of(SampleCache *cache, Slot slot) {
    if (slot >= cache->entries.count) {
        if (!array_reserve(cache->heap, &cache->entries, (size_t)slot + 1))
            return NULL;
        while (cache->entries.count <= slot)
            cache->entries.items[cache->entries.count++] = (CacheEntry){0};
    }
    return &cache->entries.items[slot];
}

const SpriteSample *sample_cache_get(SampleCache *cache, const World *world, Slot slot) {
    CacheEntry *entry = entry_of(cache, slot);
    if (!entry)
        return NULL;
    if (entry->sample_generation == cache->generation)
        return &entry->sample;
    SharedTraits *shared = entry->sample.shared;
    if (!shared || !shared_traits_is_current(shared, world, slot)) {
        shared = shared_traits_create(world_revision(world, slot), world_traits(world, slot),
                                      world_results(world, slot), cache->heap);
        if (!shared)
            return NULL;
        shared_traits_release(entry->sample.shared);
    }
    entry->sample_generation = cache->generation;
    entry->sample = (SpriteSample){world_id(world, slot), world_ttl(world, slot), shared,
                                   world_pose(world, slot).pos, world_motion(world, slot)};
    return &entry->sample;
}

Box sample_cache_box(SampleCache *cache, const World *world, Slot slot) {
    CacheEntry *entry = entry_of(cache, slot);
    if (!entry)
        return world_box(world, slot);
    if (entry->box_generation != cache->generation)
        entry->box = world_box(world, slot);
    entry->box_generation = cache->generation;
    return entry->box;
}

static void prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

void sample_cache_prefetch(const SampleCache *cache, Slot slot) {
    if (slot < cache->entries.count)
        prefetch(&cache->entries.items[slot], sizeof(CacheEntry));
}

void sample_cache_free(SampleCache *cache) {
    for (size_t i = 0; i < cache->entries.count; i++)
        shared_traits_release(cache->entries.items[i].sample.shared);
    array_free(&cache->entries);
}

bool sample_hide_ground(SpriteSample *sample, Heap *heap) {
    SharedTraits *shared = sample->shared;
    SpriteResults results = shared->results;
    results.ground = 0;
    if (!shared->without_ground)
        shared->without_ground =
            shared_traits_create(shared->revision, shared->traits, results, heap);
    sample->shared = shared->without_ground;
    return sample->shared != NULL;
}

Sprite sample_to_sprite(const SpriteSample *sample) {
    const SharedTraits *shared = sample->shared;
    Sprite sprite = {.id = sample->id,
                     .ttl = sample->ttl,
                     .ground = shared->results.ground,
                     .asleep = shared->results.asleep,
                     .crushed = shared->results.crushed,
                     .traits = shared->traits};
    sprite.pos = sample->pos;
    sprite.angle = sample->motion.angle;
    sprite.vel = sample->motion.vel;
    sprite.spin = sample->motion.spin;
    return sprite;
}

void samples_push(SampleArray *samples, SpriteSample sample) {
    assert(samples->count < samples->capacity);
    sample.shared->references++;
    samples->items[samples->count++] = sample;
}

void samples_prefetch(const SampleArray *samples) {
    // Beyond this many, the hardware prefetcher takes over.
    const size_t most = 64;
    prefetch(samples->items,
             (samples->count < most ? samples->count : most) * sizeof(SpriteSample));
}

void samples_replace(SampleArray *kept, const SampleArray *seen) {
    assert(seen->count <= kept->capacity);
    // Most samples keep their traits, whose reference counts are then left alone.
    size_t old = 0;
    for (size_t i = 0; i < seen->count; i++) {
        while (old < kept->count && kept->items[old].id < seen->items[i].id)
            shared_traits_release(kept->items[old++].shared);
        if (old < kept->count && kept->items[old].shared == seen->items[i].shared)
            old++;
        else
            seen->items[i].shared->references++;
    }
    while (old < kept->count)
        shared_traits_release(kept->items[old++].shared);
    kept->count = seen->count;
    if (seen->count > 0)
        memcpy(kept->items, seen->items, seen->count * sizeof(SpriteSample));
}

void samples_clear(SampleArray *samples) {
    for (size_t i = 0; i < samples->count; i++)
        shared_traits_release(samples->items[i].shared);
    samples->count = 0;
}

void samples_free(SampleArray *samples) {
    samples_clear(samples);
    array_free(samples);
}
