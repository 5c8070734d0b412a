#include "geometry/tangle.h"

#include "geometry/part.h"
#include "geometry/ray.h"

enum {
    MAX_SNAGS = 64,
    // What a probe and a pair of parts cost besides their edges.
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
                    .work_left = WORK_UNLIMITED};
}

// `line_pose` is in the shape's frame.
static bool line_is_pinched(const Part *line, Pose line_pose, const Shape *shape, const Part *part,
                            double tolerance) {
    if (!part_is_line(line) || shape_is_convex(shape))
        return false;
    Ray ray = ray_of(pose_apply(line_pose, line->points[0]),
                     rot_apply(line_pose.rot, vec_sub(line->points[1], line->points[0])));
    ray.tolerance = tolerance;
    return part_pinches_ray(shape, part, &ray);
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
    const Tangle *tangle = prober->tangle;
    if (line_is_pinched(&snag->a, pose_relative(tangle->pose_b, prober->pose_a), tangle->b,
                        &snag->b, tangle->tolerance))
        snag->a = *widen_line(&snag->a, tangle->tolerance, store);
    else if (line_is_pinched(&snag->b, pose_relative(prober->pose_a, tangle->pose_b), tangle->a,
                             &snag->a, tangle->tolerance))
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
    prober->tangle->work_left -= PAIR_WORK + snag->a.count + snag->b.count;
}

static bool probe_pair(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                       const Part *b) {
    Prober *prober = context;
    Tangle *tangle = prober->tangle;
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
    return prober->snag_count < prober->snags_wanted && tangle->work_left > 0;
}

static Probe run_probe(Prober *prober) {
    Tangle *tangle = prober->tangle;
    tangle->work_left -= PROBE_WORK;
    if (tangle->work_left <= 0)
        return PROBE_EXHAUSTED;
    bool finished = shape_visit_part_pairs(tangle->a, prober->pose_a, tangle->b, tangle->pose_b,
                                           tangle->tolerance, probe_pair, prober);
    if (prober->snag_count > 0)
        return PROBE_SNAGGED;
    return finished ? PROBE_FREE : PROBE_EXHAUSTED;
}

bool tangle_holds(Tangle *tangle) {
    tangle_allow(tangle, WORK_UNLIMITED);
    return run_probe(&(Prober){tangle, tangle->pose_a, .snags_wanted = 1}) == PROBE_SNAGGED;
}

Probe tangle_probe(Tangle *tangle, Vec2 offset, SnagVisitor *visit, void *context) {
    return run_probe(
        &(Prober){tangle, {offset, tangle->pose_a.rot}, visit, context, .snags_wanted = MAX_SNAGS});
}
