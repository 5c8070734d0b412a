// How a world holds a sprite's traits. Most sprites differ only in their shape and data, so all the
// rest is a profile, which is stored once for those that have it.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "world/sprite.h"

typedef struct Profile {
    Traits traits; // without a shape or data
    uint64_t hash;
    uint32_t references; // in a free one, the number of the next
} Profile;

typedef struct Profiles {
    ARRAY(Profile) all;
    Map by_hash;
    uint32_t first_free; // counts from 1
    // How many profiles have each trait, so that a room without it can skip its work.
    uint32_t grouped_count, fragile_count, field_count;
} Profiles;

// Holds a reference to the shape, the data and the profile.
typedef struct TraitsRef {
    Shape *shape;
    Blob *data;
    uint64_t hash; // of all the traits
    uint32_t profile;
} TraitsRef;

// False if memory runs out.
bool traits_ref_acquire(Heap *heap, Profiles *profiles, const Traits *traits,
                        TraitsRef *traits_ref);
void traits_ref_release(Profiles *profiles, const TraitsRef *traits_ref);
// May return false for equal traits, but never true for unequal ones.
bool traits_refs_equal(const TraitsRef *a, const TraitsRef *b);
void profiles_free(Profiles *profiles);

// The shape and data are borrowed.
static inline Traits traits_ref_traits(const Profiles *profiles, const TraitsRef *traits_ref) {
    Traits traits = profiles->all.items[traits_ref->profile].traits;
    traits.shape = traits_ref->shape;
    traits.data = traits_ref->data;
    return traits;
}
