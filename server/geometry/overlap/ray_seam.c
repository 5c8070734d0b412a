#include "geometry/overlap/ray_seam.h"

#include "geometry/ray_sides.h"

enum {
    // A pinch is followed along at most this many lines that lie end to end on the ray,
    // and looked for among at most this many parts.
    MAX_PINCH_HOPS = 16,
    MAX_PINCH_PARTS = 1024,
};

// The stretch of a ray's line that a part touches without crossing it.
typedef struct Graze {
    double from, to;
    int side; // 1 on the left, -1 on the right, 0 if it lies wholly on the line
} Graze;

static bool part_grazes(const Part *part, const Ray *ray, Graze *graze) {
    Sides sides = part_sides(part, ray);
    *graze =
        (Graze){INFINITY, -INFINITY, (sides.high > ray->tolerance) - (sides.low < -ray->tolerance)};
    for (uint32_t i = 0; i < part->count; i++) {
        if (fabs(aside_of(ray, part->points[i]) - graze->side * part->radius) > ray->tolerance)
            continue;
        graze->from = real_min(graze->from, along_of(ray, part->points[i]));
        graze->to = real_max(graze->to, along_of(ray, part->points[i]));
    }
    return graze->from <= graze->to && !sides_straddle(sides, ray);
}

typedef struct Pinch {
    const Ray *ray;
    Graze graze;
    double onward;   // how far lines on the ray carry the graze
    double distance; // where the pinch starts
    int parts_seen;
} Pinch;

static bool pinch_with(void *context, uint32_t number, const Part *part) {
    (void)number;
    Pinch *pinch = context;
    const Ray *ray = pinch->ray;
    Graze other;
    if (pinch->parts_seen++ >= MAX_PINCH_PARTS || !charge_part(ray, part))
        return false;
    if (!part_grazes(part, ray, &other))
        return true;
    double from = real_max(other.from, pinch->graze.from);
    double to = real_min(other.to, pinch->graze.to);
    if (from > to + ray->tolerance)
        return true;
    if (other.side == 0)
        pinch->onward = real_max(pinch->onward, other.to);
    if (other.side == -pinch->graze.side && to > ray->tolerance &&
        from < ray->length - ray->tolerance)
        pinch->distance = real_min(pinch->distance, from);
    return true;
}

double pinch_distance(const Shape *shape, const Part *part, const Ray *ray) {
    Pinch pinch = {.ray = ray, .distance = INFINITY};
    if (!part_grazes(part, ray, &pinch.graze) || pinch.graze.side == 0)
        return INFINITY;
    for (int hop = 0; hop < MAX_PINCH_HOPS && pinch.graze.to > ray->tolerance; hop++) {
        Vec2 ends[] = {ray_point(ray, real_max(pinch.graze.from, 0)),
                       ray_point(ray, real_min(pinch.graze.to, ray->length))};
        pinch.onward = pinch.graze.to;
        BoxCast cast = box_cast_still(box_grow(points_bounds(ends, 2), 2 * ray->tolerance));
        cast.work_left = ray->work_left;
        shape_cast_parts(shape, &cast, pinch_with, &pinch);
        if (pinch.distance < INFINITY || pinch.onward == pinch.graze.to)
            break;
        pinch.graze.from = pinch.graze.to;
        pinch.graze.to = pinch.onward;
    }
    return pinch.distance;
}
