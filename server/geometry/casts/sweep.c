// Sweeps of whole shapes. A pair of parts is hit if it comes to overlap by more than the touch
// tolerance, which sliding along a surface never does. The hit is then moved back to the moment of
// first touch.
#include "geometry/casts/sweep.h"

#include "geometry/casts/ray_cast.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/part.h"

// Two normals belong to the same stretch of surface if their cosine is above this.
#define SAME_SURFACE_COSINE 0.9999

// The most bare lines whose ends one sweep traces, each of which is a search of its own.
#define MAX_LINE_TRACES 4096

// A hit is looked at again this many touch tolerances deep, or less if it only grazes.
#define PROBE_TOLERANCES 16
#define GRAZING_SINE 0x1p-4

typedef struct Sweep {
    const Shape *a, *b;
    const Path *path_a, *path_b;
    Vec2 facing; // the solid side of b, if it is a ledge
    double tolerance;
    SweepScope scope;
    double overlap_fraction; // when the first overlap found so far begins
    uint32_t line_a, line_b; // the parts whose ends were last tried
    int line_traces;
    bool found;
    Hit hit;
} Sweep;

// The velocity of b's material at the hit, as a's sees it.
static Vec2 closing_velocity(const Sweep *sweep, const Hit *hit) {
    return vec_sub(path_velocity(sweep->path_b, hit->fraction, hit->point),
                   path_velocity(sweep->path_a, hit->fraction, hit->point));
}

static bool sweep_turns(const Sweep *sweep) {
    return sweep->path_a->turn != 0 || sweep->path_b->turn != 0;
}

// Takes the moment at which two parts begin to overlap back to the touch that led there.
static Hit rewind_to_touch(const Sweep *sweep, const Part *a, const Part *b, Hit deep) {
    Hit touch;
    if (!sweep_turns(sweep) && convex_sweep(a, sweep->path_a, b, sweep->path_b, 0, &touch) &&
        vec_dot(touch.normal, deep.normal) > SAME_SURFACE_COSINE)
        return touch;
    // Their very first touch may have been a harmless one, so go back by the speed of closing.
    double closing = vec_dot(deep.normal, closing_velocity(sweep, &deep));
    if (closing <= 0)
        return deep;
    touch = deep;
    touch.fraction = real_max(deep.fraction - sweep->tolerance / closing, 0);
    Pose pose_a = path_pose(sweep->path_a, touch.fraction);
    Pose pose_b = path_pose(sweep->path_b, touch.fraction);
    Separation gap = convex_separation(a, pose_a, b, pose_b);
    if (gap.distance > sweep->tolerance)
        return deep;
    touch.point = gap.point;
    return touch;
}

static bool is_face_towards(const Part *part, Vec2 normal, Vec2 facing) {
    for (uint32_t i = 0; part->count > 1 && i < part->count; i++)
        if (vec_dot(part->normals[i], normal) > SAME_SURFACE_COSINE &&
            vec_dot(part->normals[i], facing) > FACING_MARGIN)
            return true;
    return false;
}

// A sloping face may be met sideways, but a corner only from the solid side.
static bool lands_on_ledge(const Sweep *sweep, const Part *b, const Hit *hit) {
    Pose pose = path_pose(sweep->path_b, hit->fraction);
    Vec2 facing = rot_apply(rot_of(sweep->path_b->turn * hit->fraction), sweep->facing);
    Vec2 closing = closing_velocity(sweep, hit);
    return (vec_dot(closing, facing) > FACING_MARGIN * vec_length(closing) ||
            (b &&
             is_face_towards(b, rot_undo(pose.rot, hit->normal), rot_undo(pose.rot, facing)))) &&
           shape_faces(sweep->b, pose, hit, facing, PROBE_TOLERANCES * sweep->tolerance);
}

// `b` is the part that was hit, if that is known.
static void sweep_offer(Sweep *sweep, const Part *b, double overlap_fraction, Hit hit) {
    if (!vec_is_zero(sweep->facing) && !(overlap_fraction > 0 && lands_on_ledge(sweep, b, &hit)))
        return;
    sweep->found = true;
    sweep->overlap_fraction = overlap_fraction;
    sweep->hit = hit;
}

static bool comes_sooner(const Sweep *sweep, double overlap_fraction) {
    return !sweep->found || overlap_fraction < sweep->overlap_fraction;
}

// A bare line that moves lengthways could slip between two parts, deep in neither. Its ends cannot.
static void sweep_line_ends(Sweep *sweep, const Part *line, bool line_is_a) {
    const Path *own = line_is_a ? sweep->path_a : sweep->path_b;
    const Path *other = line_is_a ? sweep->path_b : sweep->path_a;
    Vec2 shift = vec_sub(own->shift, other->shift);
    if (fabs(vec_dot(rot_apply(rot_of(own->angle), line->normals[0]), shift)) > sweep->tolerance ||
        sweep->line_traces++ >= MAX_LINE_TRACES)
        return;
    for (int end = 0; end < 2; end++) {
        Ray ray = ray_of(pose_apply(path_pose(own, 0), line->points[end]), shift);
        ray.tolerance = sweep->tolerance;
        ray.work_left = &sweep->scope.work_left;
        Hit hit;
        if (!shape_ray(line_is_a ? sweep->b : sweep->a, path_pose(other, 0), &ray, &hit) ||
            !comes_sooner(sweep, hit.fraction))
            continue;
        hit.normal = line_is_a ? hit.normal : vec_neg(hit.normal);
        hit.point = vec_add_scaled(hit.point, other->shift, hit.fraction);
        sweep_offer(sweep, NULL, hit.fraction, hit);
    }
}

static bool sweep_pair(void *context, uint32_t number_a, const Part *a, uint32_t number_b,
                       const Part *b) {
    Sweep *sweep = context;
    Hit deep;
    if (convex_sweep_within(a, sweep->path_a, b, sweep->path_b, -sweep->tolerance, &sweep->scope,
                            &deep)) {
        if (comes_sooner(sweep, deep.fraction))
            sweep_offer(sweep, b, deep.fraction,
                        deep.fraction > 0 ? rewind_to_touch(sweep, a, b, deep) : deep);
    } else if (!sweep_turns(sweep)) {
        if (part_is_line(a) && !shape_is_convex(sweep->b) && sweep->line_a != number_a)
            sweep_line_ends(sweep, a, true);
        if (part_is_line(b) && !shape_is_convex(sweep->a) && sweep->line_b != number_b)
            sweep_line_ends(sweep, b, false);
        sweep->line_a = number_a;
        sweep->line_b = number_b;
    }
    sweep->scope.until = real_min(sweep->scope.until, sweep->overlap_fraction);
    return sweep->overlap_fraction > 0;
}

// Prevents ghost collisions. Where parts meet, one of them may have been hit on an internal edge.
// The MTV of the whole shapes, a moment after the hit, never points along such an edge's normal.
static void hide_inner_edges(Sweep *sweep) {
    Hit *hit = &sweep->hit;
    Vec2 velocity = closing_velocity(sweep, hit);
    double closing = real_max(vec_dot(velocity, hit->normal), GRAZING_SINE * vec_length(velocity));
    double fraction = sweep->overlap_fraction;
    if (fraction > 0 && closing > 0)
        fraction += PROBE_TOLERANCES * sweep->tolerance / closing;
    Overlap overlap;
    if (shapes_mtv(sweep->a, path_pose(sweep->path_a, fraction), sweep->b,
                   path_pose(sweep->path_b, fraction), &overlap) &&
        vec_dot(overlap.normal, hit->normal) < SAME_SURFACE_COSINE)
        hit->normal = overlap.normal;
}

bool shapes_sweep_within(const Shape *a, const Path *path_a, const Shape *b, const Path *path_b,
                         Vec2 facing, int64_t *work_left, Hit *hit) {
    Sweep sweep = {a,
                   b,
                   path_a,
                   path_b,
                   facing,
                   shapes_tolerance(a, b),
                   .scope.work_left = *work_left,
                   .overlap_fraction = 1,
                   .line_a = UINT32_MAX,
                   .line_b = UINT32_MAX};
    shape_visit_swept_pairs(a, path_a, b, path_b, sweep.tolerance, &sweep.scope, sweep_pair,
                            &sweep);
    *work_left = sweep.scope.work_left;
    if (!sweep.found)
        return false;
    if (!(shape_is_convex(a) && shape_is_convex(b)) && vec_is_zero(facing))
        hide_inner_edges(&sweep);
    *hit = sweep.hit;
    return true;
}
