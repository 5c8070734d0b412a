#include "world/store/traits_ref.h"

#include "base/hash.h"

#include <assert.h>

// A profile's traits, as they are hashed and compared.
typedef struct ProfileWords {
    uint64_t common[11];
    uint64_t walker[5];
    uint64_t since_rules_2[13]; // all zero by default
} ProfileWords;

static ProfileWords words_of(const Traits *traits) {
    const Walker *walker = traits->walks ? &traits->walker : &(Walker){0};
    const ForceField *field = traits->has_field ? &traits->field : &(ForceField){0};
    uint32_t flags = traits->fragile | traits->has_field << 1 | traits->directional_damping << 2 |
                     walker->gravity << 3 | walker->max_rise.given << 4 |
                     walker->max_fall.given << 5;
    return (ProfileWords){
        {traits->type | traits->sensor << 8 | traits->fixed_angle << 9 | traits->walks << 10,
         (uint64_t)traits->layer << 32 | traits->mask, word_of_real(traits->one_way.x),
         word_of_real(traits->one_way.y), word_of_real(traits->density),
         word_of_real(traits->friction), word_of_real(traits->restitution),
         word_of_real(traits->damping), word_of_real(traits->spin_damping),
         word_of_real(traits->gravity_scale), word_of_real(traits->max_speed)},
        {word_of_real(walker->up.x), word_of_real(walker->up.y), word_of_real(walker->max_slope),
         word_of_real(walker->step), word_of_real(walker->snap)},
        {(uint64_t)traits->group << 32 | flags, word_of_real(traits->rolling),
         word_of_real(traits->surface_speed), word_of_real(traits->damping_across),
         word_of_real(walker->max_rise.value), word_of_real(walker->max_fall.value),
         word_of_real(field->accel.x), word_of_real(field->accel.y), word_of_real(field->pull),
         word_of_real(field->drag), word_of_real(field->flow.x), word_of_real(field->flow.y),
         word_of_real(field->buoyancy)}};
}

// Never 0, since it is a key. Traits that rules 1 can express hash as they do there.
static uint64_t profile_hash(const ProfileWords *words, bool walks) {
    uint64_t hash = hash_words(words->common, 0);
    if (walks)
        hash = hash_words(words->walker, hash);
    uint64_t added = 0;
    for (size_t i = 0; i < COUNT_OF(words->since_rules_2); i++)
        added |= words->since_rules_2[i];
    return (added ? hash_words(words->since_rules_2, hash) : hash) | 1;
}

static void count_traits(Profiles *profiles, const Traits *traits, int change) {
    profiles->grouped_count += traits->group != 0 ? (uint32_t)change : 0;
    profiles->fragile_count += traits->fragile ? (uint32_t)change : 0;
    profiles->field_count += traits->has_field ? (uint32_t)change : 0;
}

static bool profile_has(const Profile *profile, const ProfileWords *words) {
    ProfileWords own = words_of(&profile->traits);
    return memcmp(&own, words, sizeof own) == 0;
}

// MAP_MISSING if memory runs out.
static uint32_t add_profile(Heap *heap, Profiles *profiles, const Traits *traits, uint64_t hash) {
    if (!map_reserve(heap, &profiles->by_hash, profiles->by_hash.count + 1) ||
        (!profiles->first_free && !array_reserve(heap, &profiles->all, profiles->all.count + 1)))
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
    count_traits(profiles, traits, 1);
    return index;
}

bool traits_ref_acquire(Heap *heap, Profiles *profiles, const Traits *traits,
                        TraitsRef *traits_ref) {
    ProfileWords wanted = words_of(traits);
    const uint64_t words[] = {profile_hash(&wanted, traits->walks), traits->shape->hash,
                              traits->data ? hash_bytes(traits->data->bytes, traits->data->size, 0)
                                           : 0};
    uint32_t index = map_get(&profiles->by_hash, words[0]);
    // A client can make different traits hash alike. The map then knows only the latest.
    if (index == MAP_MISSING || !profile_has(&profiles->all.items[index], &wanted))
        index = add_profile(heap, profiles, traits, words[0]);
    if (index == MAP_MISSING)
        return false;
    profiles->all.items[index].references++;
    *traits_ref = (TraitsRef){shape_retain(traits->shape), blob_retain(traits->data),
                              hash_words(words, 0), index};
    return true;
}

void traits_ref_release(Profiles *profiles, const TraitsRef *traits_ref) {
    assert(profiles->all.items[traits_ref->profile].references > 0);
    shape_release(traits_ref->shape);
    blob_release(traits_ref->data);
    Profile *profile = &profiles->all.items[traits_ref->profile];
    if (--profile->references > 0)
        return;
    if (map_get(&profiles->by_hash, profile->hash) == traits_ref->profile)
        map_remove(&profiles->by_hash, profile->hash);
    count_traits(profiles, &profile->traits, -1);
    profile->references = profiles->first_free;
    profiles->first_free = traits_ref->profile + 1;
}

bool traits_refs_equal(const TraitsRef *a, const TraitsRef *b) {
    return a->hash == b->hash && a->profile == b->profile && shapes_equal(a->shape, b->shape);
}

void profiles_free(Profiles *profiles) {
    array_free(&profiles->all);
    map_free(&profiles->by_hash);
}
