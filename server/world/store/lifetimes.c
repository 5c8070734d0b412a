#include "world/store/lifetimes.h"

#include "base/hash.h"

#include <assert.h>

void lifetimes_free(Lifetimes *lifetimes) {
    array_free(&lifetimes->all);
    map_free(&lifetimes->index_by_id);
}

bool lifetimes_reserve(Heap *heap, Lifetimes *lifetimes) {
    size_t wanted = lifetimes->all.count + 1;
    return array_reserve(heap, &lifetimes->all, wanted) &&
           map_reserve(heap, &lifetimes->index_by_id, wanted);
}

static uint64_t lifetime_hash(Lifetime lifetime) {
    const uint64_t words[] = {(uint64_t)lifetime.id << 32 | lifetime.ticks_left};
    return hash_words(words, 0);
}

static void remove_entry(Lifetimes *lifetimes, uint32_t index) {
    Lifetime removed = lifetimes->all.items[index];
    Lifetime last = lifetimes->all.items[--lifetimes->all.count];
    lifetimes->all.items[index] = last;
    map_put(&lifetimes->index_by_id, last.id, index);
    map_remove(&lifetimes->index_by_id, removed.id);
    lifetimes->hash -= lifetime_hash(removed);
}

void lifetimes_set(Lifetimes *lifetimes, uint32_t id, uint32_t ticks_left) {
    uint32_t index = lifetimes->all.count > 0 ? map_get(&lifetimes->index_by_id, id) : MAP_MISSING;
    if (index != MAP_MISSING)
        remove_entry(lifetimes, index);
    if (ticks_left == 0)
        return;
    assert(lifetimes->all.count < lifetimes->all.capacity);
    Lifetime added = {id, ticks_left};
    map_put(&lifetimes->index_by_id, id, (uint32_t)lifetimes->all.count);
    lifetimes->all.items[lifetimes->all.count++] = added;
    lifetimes->hash += lifetime_hash(added);
}

void lifetimes_count_down(Lifetimes *lifetimes) {
    lifetimes->hash = 0;
    for (size_t i = 0; i < lifetimes->all.count; i++) {
        Lifetime *lifetime = &lifetimes->all.items[i];
        assert(lifetime->ticks_left > 1);
        lifetime->ticks_left--;
        lifetimes->hash += lifetime_hash(*lifetime);
    }
}
