// Ray, sweep, point and overlap queries on a world, which change nothing in it. All four agree on
// what touching means: what only touches a sprite is not in it, and does not hit it.
//
// Sensors answer like any sprite; leave them out with `mask`. A ledge stops only the rays and
// sweeps that arrive at its solid side. To points and overlaps, which arrive from nowhere, it is
// the plain shape.
#pragma once

#include "base/ids.h"
#include "geometry/casts/sweep.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/tiles/tile_hit.h"
#include "world/query/overlay.h"
#include "world/world.h"

// For one query as a whole, however many sprites it meets.
#define LIMIT_QUERY_WORK SEARCH_WORK

typedef struct QueryFilter {
    uint32_t mask;         // a sprite answers if its layer is in this
    U32Array ignore;       // ids
    QueryOverlay *overlay; // or NULL
    int64_t *work_left;    // a budget that several queries share; NULL for LIMIT_QUERY_WORK each
} QueryFilter;

typedef struct QueryCast {
    bool all;    // every sprite's first hit, not only the nearest
    bool inside; // sprites that it starts in count, at fraction 0
} QueryCast;

typedef struct QueryHit {
    uint32_t id;
    const Shape *shape; // the sprite's, borrowed
    Pose pose;
    union {
        Hit hit;         // of a ray or a sweep; the normal points out of the sprite
        Overlap overlap; // of an overlap; it frees the given shape
    };
} QueryHit;

// Each query replaces what this holds, growing it from the world's heap. Keep it for the next
// query, which then allocates nothing, and free it with array_free.
typedef ARRAY(QueryHit) QueryHits;

// All fail if memory runs out, or with ERROR_LIMIT if their work does.
// Hits come by fraction and then id, or by id alone.
bool query_ray(World *world, const QueryFilter *filter, Vec2 from, Vec2 to, QueryCast cast,
               QueryHits *hits, Error *error);
bool query_sweep(World *world, const QueryFilter *filter, const Shape *shape, Vec2 pos,
                 double angle, Vec2 by, QueryCast cast, QueryHits *hits, Error *error);
bool query_point(World *world, const QueryFilter *filter, Vec2 point, QueryHits *hits,
                 Error *error);
bool query_overlap(World *world, const QueryFilter *filter, const Shape *shape, Pose pose,
                   QueryHits *hits, Error *error);
