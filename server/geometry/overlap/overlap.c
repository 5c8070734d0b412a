#include "geometry/overlap/overlap.h"

#include "geometry/overlap/concave_mtv.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/part_pairs.h"
#include "geometry/shapes/part.h"

enum {
    CONVEX_CORNER_WORK = 4,
};

static bool convex_overlap(const Part *a, Pose pose_a, const Part *b, Pose pose_b,
                           Overlap *overlap) {
    Separation gap = convex_gap(a, pose_a, b, pose_b);
    if (gap.distance >= -touch_tolerance(a, b))
        return false;
    *overlap = (Overlap){.normal = gap.normal, .depth = -gap.distance};
    overlap->point_count = convex_contact_points(a, pose_a, b, pose_b, gap.normal, overlap->points);
    return true;
}

bool shapes_overlap(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b) {
    if (shape_is_convex(a) && shape_is_convex(b))
        return convex_gap(&a->convex, pose_a, &b->convex, pose_b).distance <
               -shapes_tolerance(a, b);
    OverlapSet set = overlap_set_of(a, pose_a, b, pose_b);
    return overlap_set_any(&set);
}

// The two contact points that lie farthest apart across the normal.
typedef struct Spread {
    const OverlapSet *set;
    Vec2 tangent, low, high;
    bool started;
} Spread;

static void spread_points(void *context, const PartOverlap *pair) {
    Spread *spread = context;
    Vec2 points[2];
    uint32_t count = convex_contact_points(&pair->a, spread->set->pose_a, &pair->b,
                                           spread->set->pose_b, pair->normal, points);
    for (uint32_t i = 0; i < count; i++) {
        if (!spread->started || vec_dot(vec_sub(points[i], spread->low), spread->tangent) < 0)
            spread->low = points[i];
        if (!spread->started || vec_dot(vec_sub(points[i], spread->high), spread->tangent) > 0)
            spread->high = points[i];
        spread->started = true;
    }
}

static void add_points(OverlapSet *set, Vec2 origin, Overlap *overlap) {
    Spread spread = {.set = set, .tangent = vec_perp(overlap->normal)};
    overlap_set_budget(set, set->is_undecided ? 0 : SEARCH_WORK);
    overlap_set_probe(set, (Vec2){0, 0}, spread_points, &spread);
    if (!spread.started)
        spread.low = spread.high = overlap_set_box_separation(set).point;
    overlap->points[0] = vec_add(origin, spread.low);
    overlap->points[1] = vec_add(origin, spread.high);
    overlap->point_count =
        vec_dot(vec_sub(spread.high, spread.low), spread.tangent) > set->tolerance ? 2 : 1;
}

static bool set_mtv(OverlapSet *set, Vec2 origin, Overlap *overlap) {
    if (!overlap_set_any(set))
        return false;
    *overlap = concave_mtv(set);
    add_points(set, origin, overlap);
    return true;
}

bool shapes_overlap_within(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                           int64_t *work_left, Overlap *overlap) {
    if (shape_is_convex(a) && shape_is_convex(b)) {
        *work_left -= CONVEX_CORNER_WORK * (int64_t)(a->convex.count + b->convex.count);
        return overlap ? shapes_mtv(a, pose_a, b, pose_b, overlap)
                       : shapes_overlap(a, pose_a, b, pose_b);
    }
    OverlapSet set = overlap_set_of(a, pose_a, b, pose_b);
    set.work_reserved = *work_left - set.work_left;
    bool overlaps = overlap ? set_mtv(&set, pose_a.pos, overlap) : overlap_set_any(&set);
    *work_left = set.work_left + set.work_reserved;
    return overlaps;
}

bool shapes_mtv(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, Overlap *overlap) {
    if (shape_is_convex(a) && shape_is_convex(b))
        return convex_overlap(&a->convex, pose_a, &b->convex, pose_b, overlap);
    OverlapSet set = overlap_set_of(a, pose_a, b, pose_b);
    return set_mtv(&set, pose_a.pos, overlap);
}

bool shapes_mtv_along(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, Vec2 direction,
                      Overlap *overlap) {
    OverlapSet set = overlap_set_of(a, pose_a, b, pose_b);
    if (!overlap_set_any(&set))
        return false;
    *overlap = concave_mtv_along(&set, direction);
    add_points(&set, pose_a.pos, overlap);
    return true;
}

typedef struct Approach {
    Pose pose_a, pose_b;
    double distance;
    Overlap *touch;
} Approach;

static bool approach_pair(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                          const Part *b) {
    (void)number_a, (void)number_b;
    Approach *nearest = context;
    Separation gap = convex_gap(a, nearest->pose_a, b, nearest->pose_b);
    if (gap.distance > nearest->distance)
        return true;
    nearest->distance = gap.distance;
    nearest->touch->normal = gap.normal;
    nearest->touch->point_count = convex_contact_points(a, nearest->pose_a, b, nearest->pose_b,
                                                        gap.normal, nearest->touch->points);
    return true;
}

bool shapes_touch(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, double margin,
                  Overlap *touch) {
    Overlap found = {0};
    Approach nearest = {pose_a, pose_b, real_max(margin, shapes_tolerance(a, b)), &found};
    shape_visit_part_pairs(a, pose_a, b, pose_b, nearest.distance, approach_pair, &nearest);
    if (found.point_count > 0)
        *touch = found;
    return found.point_count > 0;
}

// A level or upright line's box has no area, which a polygon must have, so it stays a segment.
static const Part *bounding_box(const Shape *shape, Rot rot, PartStore *store) {
    Box box = shape_turned_bounds(shape, rot);
    if (box.min.x < box.max.x && box.min.y < box.max.y)
        return part_of_box(box, POSE_ORIGIN, store);
    store->points[0] = box.min;
    store->points[1] = box.max;
    store->part = part_make(store->points, store->normals, 2, 0);
    return &store->part;
}

bool bounding_boxes_mtv(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                        Overlap *overlap) {
    PartStore box_a;
    PartStore box_b;
    return convex_overlap(bounding_box(a, pose_a.rot, &box_a), (Pose){pose_a.pos, ROT_NONE},
                          bounding_box(b, pose_b.rot, &box_b), (Pose){pose_b.pos, ROT_NONE},
                          overlap);
}

typedef struct Disc {
    Vec2 centre;
    double radius;
} Disc;

static bool widen_disc(void *context, uint32_t number, const Part *part) {
    (void)number;
    Disc *disc = context;
    disc->radius = real_max(disc->radius, part_core_reach(part, disc->centre) + part->radius);
    return true;
}

// The least circle about the middle of the shape's own box.
static const Part *bounding_circle(const Shape *shape, PartStore *store) {
    Disc disc = {vec_lerp(shape->bounds.min, shape->bounds.max, 0.5), 0};
    shape_visit_parts(shape, BOX_EVERYWHERE, widen_disc, &disc);
    store->points[0] = disc.centre;
    store->part = part_make(store->points, NULL, 1, disc.radius);
    return &store->part;
}

bool bounding_circles_mtv(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b,
                          Overlap *overlap) {
    PartStore circle_a;
    PartStore circle_b;
    return convex_overlap(bounding_circle(a, &circle_a), pose_a, bounding_circle(b, &circle_b),
                          pose_b, overlap);
}
