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
} Profiles;

// Has a reference to each of its three parts.
typedef struct Holding {
    Shape *shape;
    Blob *data;
    uint64_t hash; // of all the traits
    uint32_t profile;
} Holding;

// False if memory runs out.
bool holding_acquire(Heap *heap, Profiles *profiles, const Traits *traits, Holding *holding);
void holding_release(Profiles *profiles, const Holding *holding);
// It may deny that two are equal, but never the reverse.
bool holdings_equal(const Holding *a, const Holding *b);
void profiles_free(Profiles *profiles);
