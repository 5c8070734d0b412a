// Rays in bulk, in the packed forms that go on the wire.
#pragma once

#include "world/query/query.h"

typedef struct PackedRay {
    float from_x, from_y, to_x, to_y;
} PackedRay;

// A miss has id 0, fraction 1 and no normal.
typedef struct PackedHit {
    uint32_t id;
    float fraction, normal_x, normal_y;
} PackedHit;

// Replaces each of `count` PackedRays by the PackedHit that query_ray would give for it. The
// records need not be aligned. It fails as query_ray does, and the records then mean nothing.
bool query_rays(World *world, const QueryFilter *filter, void *records, size_t count, Error *error);
