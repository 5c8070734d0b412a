#include "geometry/overlap/overlap_set.h"

#include "geometry/overlap/part_pairs.h"
#include "geometry/overlap/ray_seam.h"
#include "geometry/shapes/part.h"

enum {
    MAX_SNAGS = 64,
    // What a probe and a pair of parts cost besides the search for them.
    PROBE_WORK = 256,
    PAIR_WORK = 8,
    // In tolerances: enough to be clearly an overlap.
    PINCHED_RADIUS = 4,
    // Each is a search of its own, and two fans of lines can touch in millions of pairs.
    MAX_PINCH_TESTS = 4096,
};

typedef struct Prober {
    Tangle *tangle;
    Pose pose_a;
    SnagVisitor *visit;
    void *context;
    int snags_wanted, snag_count, pinch_tests;
} Prober;

Tangle tangle_of(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b) {
    return (Tangle){.a = a,
                    .b = b,
                    .pose_a = {.rot = pose_a.rot},
                    .pose_b = {vec_sub(pose_b.pos, pose_a.pos), pose_b.rot},
                    .tolerance = shapes_tolerance(a, b),
                    .work_left = SEARCH_WORK};
}

// `line_pose` is in the shape's frame.
static bool line_is_pinched(Tangle *tangle, const Part *line, Pose line_pose, const Shape *shape,
                            const Part *part) {
    if (!part_is_line(line) || shape_is_convex(shape))
        return false;
    Ray ray = ray_of(pose_apply(line_pose, line->points[0]),
                     rot_apply(line_pose.rot, vec_sub(line->points[1], line->points[0])));
    ray.tolerance = tangle->tolerance;
    ray.work_left = &tangle->work_left;
    return pinch_distance(shape, part, &ray) < INFINITY;
}

// A capsule of the same length, thick enough to overlap the parts that the line runs between.
static const Part *widen_line(const Part *line, double tolerance, PartStore *store) {
    double radius = PINCHED_RADIUS * tolerance;
    Vec2 tangent = vec_perp(line->normals[0]);
    store->points[0] = vec_add_scaled(line->points[0], tangent, radius);
    store->points[1] = vec_add_scaled(line->points[1], tangent, -radius);
    store->part = (Part){store->points, line->normals, 2, radius, line->extent, line->gauge};
    return &store->part;
}

static bool widen_pinched_line(const Prober *prober, Snag *snag, PartStore *store) {
    Tangle *tangle = prober->tangle;
    if (line_is_pinched(tangle, &snag->a, pose_relative(tangle->pose_b, prober->pose_a), tangle->b,
                        &snag->b))
        snag->a = *widen_line(&snag->a, tangle->tolerance, store);
    else if (line_is_pinched(tangle, &snag->b, pose_relative(prober->pose_a, tangle->pose_b),
                             tangle->a, &snag->a))
        snag->b = *widen_line(&snag->b, tangle->tolerance, store);
    else
        return false;
    return true;
}

static Part keep_part(const Tangle *tangle, const Shape *shape, uint32_t number, double radius,
                      PartStore *store) {
    const Part *part = shape_part(shape, number, store);
    return part->radius == radius ? *part : *widen_line(part, tangle->tolerance, store);
}

void tangle_keep(const Tangle *tangle, Snag *snag, PartStore stores[2]) {
    snag->a = keep_part(tangle, tangle->a, snag->number_a, snag->a.radius, &stores[0]);
    snag->b = keep_part(tangle, tangle->b, snag->number_b, snag->b.radius, &stores[1]);
}

static void measure_snag(const Prober *prober, Snag *snag) {
    Separation gap = convex_gap(&snag->a, prober->pose_a, &snag->b, prober->tangle->pose_b);
    snag->normal = gap.normal;
    snag->depth = -gap.distance;
    prober->tangle->work_left -= PAIR_WORK;
}

// Whether the second line, whose pose is in the frame of the first, stays `gap` to one side of it.
static inline bool stays_aside(const Part *line, const Part *other, Pose pose, double gap) {
    Vec2 normal = rot_undo(pose.rot, line->normals[0]);
    double base = vec_dot(line->normals[0], vec_sub(pose.pos, line->points[0]));
    double first = base + vec_dot(normal, other->points[0]);
    double last = base + vec_dot(normal, other->points[1]);
    return real_min(first, last) >= gap || real_max(first, last) <= -gap;
}

// A quicker test, because two chains can have millions of pairs. Lines that touch pass it only
// after the last look for a pinch.
static bool lines_are_plainly_apart(const Prober *prober, const Part *a, const Part *b) {
    if (!part_is_line(a) || !part_is_line(b))
        return false;
    const Tangle *tangle = prober->tangle;
    double gap = (prober->pinch_tests < MAX_PINCH_TESTS ? 2 : -1) * tangle->tolerance;
    return stays_aside(a, b, pose_relative(prober->pose_a, tangle->pose_b), gap) ||
           stays_aside(b, a, pose_relative(tangle->pose_b, prober->pose_a), gap);
}

static bool probe_pair(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                       const Part *b) {
    Prober *prober = context;
    Tangle *tangle = prober->tangle;
    if (lines_are_plainly_apart(prober, a, b))
        return true;
    Snag snag = {number_a, number_b, *a, .b = *b};
    PartStore store;
    measure_snag(prober, &snag);
    if (fabs(snag.depth) <= tangle->tolerance && (part_is_line(a) || part_is_line(b)) &&
        prober->pinch_tests++ < MAX_PINCH_TESTS && widen_pinched_line(prober, &snag, &store))
        measure_snag(prober, &snag);
    if (snag.depth > tangle->tolerance) {
        prober->snag_count++;
        if (prober->visit)
            prober->visit(prober->context, &snag);
    }
    return prober->snag_count < prober->snags_wanted;
}

static Probe run_probe(Prober *prober) {
    Tangle *tangle = prober->tangle;
    tangle->work_left -= PROBE_WORK;
    if (tangle->work_left <= 0)
        return PROBE_EXHAUSTED;
    bool finished =
        shape_visit_part_pairs_within(tangle->a, prober->pose_a, tangle->b, tangle->pose_b,
                                      tangle->tolerance, &tangle->work_left, probe_pair, prober);
    if (prober->snag_count > 0)
        return PROBE_SNAGGED;
    return finished ? PROBE_FREE : PROBE_EXHAUSTED;
}

const Part *tangle_box(const Tangle *tangle, const Shape *shape, PartStore *store) {
    return part_of_box(box_grow(shape->bounds, tangle->tolerance), POSE_ORIGIN, store);
}

Separation tangle_box_separation(const Tangle *tangle) {
    PartStore stores[2];
    return convex_separation(tangle_box(tangle, tangle->a, &stores[0]), tangle->pose_a,
                             tangle_box(tangle, tangle->b, &stores[1]), tangle->pose_b);
}

bool tangle_holds(Tangle *tangle) {
    tangle_allow(tangle, SEARCH_WORK);
    Probe probe = run_probe(&(Prober){tangle, tangle->pose_a, .snags_wanted = 1});
    tangle->is_undecided = probe == PROBE_EXHAUSTED;
    if (!tangle->is_undecided)
        return probe == PROBE_SNAGGED;
    // With the second test, a broad phase cannot have passed over what would count here.
    return tangle_box_separation(tangle).distance < 0 &&
           shapes_bounds_meet(tangle->a, tangle->pose_a, tangle->b, tangle->pose_b, 0);
}

Probe tangle_probe(Tangle *tangle, Vec2 offset, SnagVisitor *visit, void *context) {
    return run_probe(
        &(Prober){tangle, {offset, tangle->pose_a.rot}, visit, context, .snags_wanted = MAX_SNAGS});
}
