// Finds the overlapping pairs of parts of two shapes. A bare line that lies along an internal edge
// overlaps neither part beside it, though it is inside the shape, so such a line is given a small
// radius.
#include "geometry/overlap/overlap_set.h"

#include "geometry/overlap/part_pairs.h"
#include "geometry/overlap/ray_seam.h"
#include "geometry/shapes/part.h"

enum {
    MAX_PAIRS = 64,
    // What a probe and a pair of parts cost besides the search for them.
    PROBE_WORK = 256,
    PAIR_WORK = 8,
    // In tolerances: enough to be clearly an overlap.
    SEAM_LINE_RADIUS = 4,
    // Each is a search of its own, and two fans of lines can touch in millions of pairs.
    MAX_SEAM_TESTS = 4096,
};

typedef struct Prober {
    OverlapSet *set;
    Pose pose_a;
    PartOverlapVisitor *visit;
    void *context;
    int pairs_wanted, pair_count, seam_tests;
} Prober;

OverlapSet overlap_set_of(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b) {
    return (OverlapSet){.a = a,
                        .b = b,
                        .pose_a = {.rot = pose_a.rot},
                        .pose_b = {vec_sub(pose_b.pos, pose_a.pos), pose_b.rot},
                        .tolerance = shapes_tolerance(a, b),
                        .work_left = SEARCH_WORK,
                        .work_reserved = INT64_MAX / 2};
}

// `line_pose` is in the shape's frame.
static bool line_is_in_seam(OverlapSet *set, const Part *line, Pose line_pose, const Shape *shape,
                            const Part *part) {
    if (!part_is_line(line) || shape_is_convex(shape))
        return false;
    Ray ray = ray_of(pose_apply(line_pose, line->points[0]),
                     rot_apply(line_pose.rot, vec_sub(line->points[1], line->points[0])));
    ray.tolerance = set->tolerance;
    ray.work_left = &set->work_left;
    return ray_seam_distance(shape, part, &ray) < INFINITY;
}

// A capsule of the same length, thick enough to overlap the parts that the line runs between.
static const Part *widen_line(const Part *line, double tolerance, PartStore *store) {
    double radius = SEAM_LINE_RADIUS * tolerance;
    Vec2 tangent = vec_perp(line->normals[0]);
    store->points[0] = vec_add_scaled(line->points[0], tangent, radius);
    store->points[1] = vec_add_scaled(line->points[1], tangent, -radius);
    store->part =
        (Part){store->points, line->normals, 2, radius, line->extent, line->tolerance_scale};
    return &store->part;
}

static bool widen_line_in_seam(const Prober *prober, PartOverlap *pair, PartStore *store) {
    OverlapSet *set = prober->set;
    if (line_is_in_seam(set, &pair->a, pose_relative(set->pose_b, prober->pose_a), set->b,
                        &pair->b))
        pair->a = *widen_line(&pair->a, set->tolerance, store);
    else if (line_is_in_seam(set, &pair->b, pose_relative(prober->pose_a, set->pose_b), set->a,
                             &pair->a))
        pair->b = *widen_line(&pair->b, set->tolerance, store);
    else
        return false;
    return true;
}

static Part keep_part(const OverlapSet *set, const Shape *shape, uint32_t number, double radius,
                      PartStore *store) {
    const Part *part = shape_part(shape, number, store);
    return part->radius == radius ? *part : *widen_line(part, set->tolerance, store);
}

void overlap_set_retain_pair(const OverlapSet *set, PartOverlap *pair, PartStore stores[2]) {
    pair->a = keep_part(set, set->a, pair->number_a, pair->a.radius, &stores[0]);
    pair->b = keep_part(set, set->b, pair->number_b, pair->b.radius, &stores[1]);
}

static void measure_pair(const Prober *prober, PartOverlap *pair) {
    Separation gap = convex_gap(&pair->a, prober->pose_a, &pair->b, prober->set->pose_b);
    pair->normal = gap.normal;
    pair->depth = -gap.distance;
    prober->set->work_left -= PAIR_WORK;
}

// Whether the second line, whose pose is in the frame of the first, stays `gap` to one side of it.
static inline bool stays_aside(const Part *line, const Part *other, Pose pose, double gap) {
    Vec2 normal = rot_undo(pose.rot, line->normals[0]);
    double base = vec_dot(line->normals[0], vec_sub(pose.pos, line->points[0]));
    double first = base + vec_dot(normal, other->points[0]);
    double last = base + vec_dot(normal, other->points[1]);
    return real_min(first, last) >= gap || real_max(first, last) <= -gap;
}

// A quicker test, because two chains can have millions of pairs. Lines that touch count as apart
// only once the seam tests are used up.
static bool lines_are_plainly_apart(const Prober *prober, const Part *a, const Part *b) {
    if (!part_is_line(a) || !part_is_line(b))
        return false;
    const OverlapSet *set = prober->set;
    double gap = (prober->seam_tests < MAX_SEAM_TESTS ? 2 : -1) * set->tolerance;
    return stays_aside(a, b, pose_relative(prober->pose_a, set->pose_b), gap) ||
           stays_aside(b, a, pose_relative(set->pose_b, prober->pose_a), gap);
}

static bool probe_pair(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                       const Part *b) {
    Prober *prober = context;
    OverlapSet *set = prober->set;
    if (lines_are_plainly_apart(prober, a, b))
        return true;
    PartOverlap pair = {number_a, number_b, *a, .b = *b};
    PartStore store;
    measure_pair(prober, &pair);
    if (fabs(pair.depth) <= set->tolerance && (part_is_line(a) || part_is_line(b)) &&
        prober->seam_tests++ < MAX_SEAM_TESTS && widen_line_in_seam(prober, &pair, &store))
        measure_pair(prober, &pair);
    if (pair.depth > set->tolerance) {
        prober->pair_count++;
        if (prober->visit)
            prober->visit(prober->context, &pair);
    }
    return prober->pair_count < prober->pairs_wanted;
}

static Probe run_probe(Prober *prober) {
    OverlapSet *set = prober->set;
    set->work_left -= PROBE_WORK;
    if (set->work_left <= 0)
        return PROBE_EXHAUSTED;
    bool finished =
        shape_visit_part_pairs_within(set->a, prober->pose_a, set->b, set->pose_b, set->tolerance,
                                      &set->work_left, probe_pair, prober);
    if (prober->pair_count > 0)
        return PROBE_OVERLAPPING;
    return finished ? PROBE_FREE : PROBE_EXHAUSTED;
}

const Part *overlap_set_box(const OverlapSet *set, const Shape *shape, PartStore *store) {
    return part_of_box(box_grow(shape->bounds, set->tolerance), POSE_ORIGIN, store);
}

Separation overlap_set_box_separation(const OverlapSet *set) {
    PartStore stores[2];
    return convex_separation(overlap_set_box(set, set->a, &stores[0]), set->pose_a,
                             overlap_set_box(set, set->b, &stores[1]), set->pose_b);
}

bool overlap_set_any(OverlapSet *set) {
    overlap_set_budget(set, SEARCH_WORK);
    Probe probe = run_probe(&(Prober){set, set->pose_a, .pairs_wanted = 1});
    set->is_undecided = probe == PROBE_EXHAUSTED;
    if (!set->is_undecided)
        return probe == PROBE_OVERLAPPING;
    // The second test keeps the answer false for any pair that a broad phase might have skipped.
    return overlap_set_box_separation(set).distance < 0 &&
           shapes_bounds_meet(set->a, set->pose_a, set->b, set->pose_b, 0);
}

Probe overlap_set_probe(OverlapSet *set, Vec2 offset, PartOverlapVisitor *visit, void *context) {
    return run_probe(
        &(Prober){set, {offset, set->pose_a.rot}, visit, context, .pairs_wanted = MAX_PAIRS});
}
