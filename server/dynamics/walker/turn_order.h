// The order in which walkers take their turns. It follows from where they are and where they are
// going, so their ids and slots make no difference to what happens.
#pragma once

#include "base/hash.h"
#include "geometry/vec.h"

// Of walkers that go the same way, the one ahead has the lower key, so a queue moves as one. The
// low half only breaks ties.
static inline uint64_t turn_key(Vec2 pos, Vec2 shift) {
    Vec2 way = {(shift.x > 0) - (shift.x < 0), (shift.y > 0) - (shift.y < 0)};
    uint32_t behind = (uint32_t)word_of_floats((float)-vec_dot(pos, way), 0);
    // With this, the bits of floats are in the order of their values.
    behind ^= behind >> 31 ? UINT32_MAX : 1U << 31;
    const uint64_t place[] = {word_of_real(pos.x), word_of_real(pos.y)};
    return (uint64_t)behind << 32 | (uint32_t)hash_words(place, 0);
}
