#include "geometry/overlap/ray_seam.h"

#include "geometry/shapes/part.h"

enum {
    // A seam is followed along at most this many lines that lie end to end on the ray,
    // and looked for among at most this many parts.
    MAX_SEAM_HOPS = 16,
    MAX_SEAM_PARTS = 1024,
};

// The interval of a ray's line that a part touches without crossing it.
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

typedef struct SeamSearch {
    const Ray *ray;
    Graze graze;
    double onward;   // how far lines on the ray carry the graze
    double distance; // where the seam starts
    int parts_seen;
} SeamSearch;

static bool find_opposite_graze(void *context, uint32_t number, const Part *part) {
    (void)number;
    SeamSearch *search = context;
    const Ray *ray = search->ray;
    Graze other;
    if (search->parts_seen++ >= MAX_SEAM_PARTS || !charge_part(ray, part))
        return false;
    if (!part_grazes(part, ray, &other))
        return true;
    double from = real_max(other.from, search->graze.from);
    double to = real_min(other.to, search->graze.to);
    if (from > to + ray->tolerance)
        return true;
    if (other.side == 0)
        search->onward = real_max(search->onward, other.to);
    if (other.side == -search->graze.side && to > ray->tolerance &&
        from < ray->length - ray->tolerance)
        search->distance = real_min(search->distance, from);
    return true;
}

double ray_seam_distance(const Shape *shape, const Part *part, const Ray *ray) {
    SeamSearch search = {.ray = ray, .distance = INFINITY};
    if (!part_grazes(part, ray, &search.graze) || search.graze.side == 0)
        return INFINITY;
    for (int hop = 0; hop < MAX_SEAM_HOPS && search.graze.to > ray->tolerance; hop++) {
        Vec2 ends[] = {ray_point(ray, real_max(search.graze.from, 0)),
                       ray_point(ray, real_min(search.graze.to, ray->length))};
        search.onward = search.graze.to;
        BoxCast cast = box_cast_still(box_grow(points_bounds(ends, 2), 2 * ray->tolerance));
        cast.work_left = ray->work_left;
        shape_cast_parts(shape, &cast, find_opposite_graze, &search);
        if (search.distance < INFINITY || search.onward == search.graze.to)
            break;
        search.graze.from = search.graze.to;
        search.graze.to = search.onward;
    }
    return search.distance;
}
