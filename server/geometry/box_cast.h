// The query that finds a shape's parts: an AABB, still or swept, and optional planes that narrow
// it.
#pragma once

#include "geometry/vec.h"

#include <stdint.h>

enum {
    MAX_CLIP_PLANES = 32,
};

// Work is counted in boxes and corners visited, never in time, so that it runs out alike
// everywhere. This much, about a second, is what one test of two shapes may take.
#define SEARCH_WORK ((int64_t)1 << 27)

// A half-plane that moves with the box. Parts that lie wholly beyond it are skipped.
typedef struct ClipPlane {
    Vec2 normal;
    double reach; // along the normal
} ClipPlane;

typedef struct BoxCast {
    Box box;
    Vec2 shift;
    const double *fraction; // the search ends at this fraction of the shift
    int64_t *work_left;     // is charged for the search, but does not stop it. May be NULL
    const ClipPlane *planes;
    uint32_t plane_count;
} BoxCast;

static inline BoxCast box_cast_still(Box box) {
    static const double whole = 1;
    return (BoxCast){.box = box, .fraction = &whole};
}

// The AABB of the cast, up to its present fraction.
static inline Box box_cast_bounds(const BoxCast *cast) {
    return box_swept(cast->box, vec_scale(cast->shift, *cast->fraction));
}

// Whether the swept box overlaps the target. The planes are ignored.
static inline bool box_cast_meets(const BoxCast *cast, Box target) {
    if (!box_meets(box_cast_bounds(cast), target))
        return false;
    // The one other separating axis is perpendicular to the shift. All lengths here are doubled.
    Vec2 between = vec_add(vec_sub(target.min, cast->box.min), vec_sub(target.max, cast->box.max));
    Vec2 sizes = vec_add(vec_sub(target.max, target.min), vec_sub(cast->box.max, cast->box.min));
    return fabs(vec_cross(cast->shift, between)) <=
           fabs(cast->shift.x) * sizes.y + fabs(cast->shift.y) * sizes.x;
}

// How far along its normal the plane gets, up to the cast's present fraction.
static inline double box_cast_reach(const BoxCast *cast, const ClipPlane *plane) {
    return plane->reach + real_max(vec_dot(plane->normal, cast->shift), 0) * *cast->fraction;
}

static inline bool box_cast_clips(const BoxCast *cast, Box target) {
    for (uint32_t i = 0; i < cast->plane_count; i++) {
        Vec2 normal = cast->planes[i].normal;
        Vec2 nearest = {normal.x > 0 ? target.min.x : target.max.x,
                        normal.y > 0 ? target.min.y : target.max.y};
        if (vec_dot(normal, nearest) > box_cast_reach(cast, &cast->planes[i]))
            return true;
    }
    return false;
}

// Charges the cast's work budget. A step is a test of one box, or of one row of tiles.
static inline void box_cast_charge(const BoxCast *cast, uint32_t steps) {
    if (cast->work_left)
        *cast->work_left -= (int64_t)steps * (1 + cast->plane_count / 4);
}
