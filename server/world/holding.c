#include "world/holding.h"

#include "base/hash.h"

// Never 0, since it is a key.
static uint64_t profile_hash(const Traits *traits) {
    const uint64_t words[] = {
        traits->type | traits->sensor << 8 | traits->fixed_angle << 9 | traits->walks << 10,
        (uint64_t)traits->layer << 32 | traits->mask,
        word_of_real(traits->one_way.x),
        word_of_real(traits->one_way.y),
        word_of_real(traits->density),
        word_of_real(traits->friction),
        word_of_real(traits->restitution),
        word_of_real(traits->damping),
        word_of_real(traits->spin_damping),
        word_of_real(traits->gravity_scale),
        word_of_real(traits->max_speed),
    };
    uint64_t hash = hash_words(words, 0);
    if (!traits->walks)
        return hash | 1;
    const Walker *walker = &traits->walker;
    const uint64_t walker_words[] = {word_of_real(walker->up.x), word_of_real(walker->up.y),
                                     word_of_real(walker->max_slope), word_of_real(walker->step),
                                     word_of_real(walker->snap)};
    return hash_words(walker_words, hash) | 1;
}

// MAP_MISSING if memory runs out.
static uint32_t add_profile(Heap *heap, Profiles *profiles, const Traits *traits, uint64_t hash) {
    if (!map_reserve(heap, &profiles->by_hash, profiles->by_hash.count + 1) ||
        !array_reserve(heap, &profiles->all, profiles->by_hash.count + 1))
        return MAP_MISSING;
    uint32_t index =
        profiles->first_free ? profiles->first_free - 1 : (uint32_t)profiles->all.count++;
    Profile *profile = &profiles->all.items[index];
    if (profiles->first_free)
        profiles->first_free = profile->references;
    *profile = (Profile){*traits, hash, 0};
    profile->traits.shape = NULL;
    profile->traits.data = NULL;
    map_put(&profiles->by_hash, hash, index);
    return index;
}

bool holding_acquire(Heap *heap, Profiles *profiles, const Traits *traits, Holding *holding) {
    const uint64_t words[] = {profile_hash(traits), traits->shape->hash,
                              traits->data ? hash_bytes(traits->data->bytes, traits->data->size, 0)
                                           : 0};
    uint32_t index = map_get(&profiles->by_hash, words[0]);
    if (index == MAP_MISSING)
        index = add_profile(heap, profiles, traits, words[0]);
    if (index == MAP_MISSING)
        return false;
    profiles->all.items[index].references++;
    *holding = (Holding){shape_retain(traits->shape), blob_retain(traits->data),
                         hash_words(words, 0), index};
    return true;
}

void holding_release(Profiles *profiles, const Holding *holding) {
    shape_release(holding->shape);
    blob_release(holding->data);
    Profile *profile = &profiles->all.items[holding->profile];
    if (--profile->references > 0)
        return;
    map_remove(&profiles->by_hash, profile->hash);
    profile->references = profiles->first_free;
    profiles->first_free = holding->profile + 1;
}

void profiles_free(Profiles *profiles) {
    array_free(&profiles->all);
    map_free(&profiles->by_hash);
}
