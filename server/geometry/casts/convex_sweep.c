// The time of impact of two convex parts.
//
// With no turning it is where a line enters their difference. Otherwise the same test, on parts
// widened to hold all that their turning covers, rejects most pairs and skips the empty start of
// the way. From there time advances by steps in which the parts provably stay apart (conservative
// advancement). The proofs use each corner's true velocity and bound only its acceleration, so the
// steps close in on an impact quadratically and do not stall where a part merely grazes.
#include "geometry/casts/convex_sweep.h"

#include "geometry/overlap/convex.h"
#include "geometry/shapes/part.h"

enum {
    // An impact takes about five steps and a near miss as many. Only parts that circle each other
    // very many times in one sweep, never touching, use them all; they count as a miss.
    MAX_STEPS = 1024,
    // What starting costs, and a step, which also costs this much for each corner.
    START_WORK = 16,
    STEP_WORK = 24,
    STEP_CORNER_WORK = 3,
};

// Turning parts have arrived within this share of the touch tolerance.
#define ARRIVAL_SHARE 0x1p-6

typedef struct MovingPart {
    const Part *part;
    Path path;
    double reach; // of its core from the pivot, or 0 if it does not turn
    Pose pose;    // at the present fraction
    Vec2 pivot;   // likewise
} MovingPart;

static void moving_part_seek(MovingPart *moving, double fraction) {
    moving->pose = path_pose(&moving->path, fraction);
    moving->pivot = vec_add_scaled(moving->path.start, moving->path.shift, fraction);
}

static MovingPart moving_part_start(const Part *part, const Path *path, Vec2 origin) {
    MovingPart moving = {.part = part, .path = *path};
    moving.path.start = vec_sub(path->start, origin);
    moving.reach = path->turn == 0 ? 0 : part_core_reach(part, path->pivot);
    moving_part_seek(&moving, 0);
    return moving;
}

// A part that encloses the moving part at every angle that it takes.
static Part moving_part_envelope(const MovingPart *moving) {
    Part envelope = *moving->part;
    if (moving->reach > 0 && fabs(moving->path.turn) > 1) {
        envelope.points = &moving->path.pivot;
        envelope.count = 1;
    }
    envelope.radius += moving->reach * real_min(fabs(moving->path.turn), 1);
    return envelope;
}

// The fractions between which the envelopes are within `distance`.
static bool envelope_interval(const MovingPart *a, const MovingPart *b, double distance,
                              LineInterval *interval) {
    Part part_a = moving_part_envelope(a);
    Part part_b = moving_part_envelope(b);
    Vec2 shift = vec_sub(a->path.shift, b->path.shift);
    double length = vec_length(shift);
    if (length == 0) {
        *interval = (LineInterval){.enter = 0, .exit = 1};
        return convex_gap(&part_a, a->pose, &part_b, b->pose).distance <= distance;
    }
    Vec2 direction = {shift.x / length, shift.y / length};
    if (!convex_line_interval(&part_a, a->pose, &part_b, b->pose, direction, distance, interval))
        return false;
    interval->enter /= length;
    interval->exit /= length;
    return interval->enter <= 1 && interval->exit >= 0;
}

// How long a gap lasts that opens at `rate`, and whose rate falls by at most `deceleration`.
static double time_to_close(double gap, double rate, double deceleration) {
    double root = sqrt(rate * rate + 2 * deceleration * gap);
    if (rate < 0)
        return 2 * gap / (root - rate);
    return deceleration > 0 ? (rate + root) / deceleration : INFINITY;
}

// How long all of the incident stays `distance` clear of a line that rests on the reference and
// turns with it. `normal` is the line's, from the reference towards the incident.
static double time_clear_of(const MovingPart *reference, const MovingPart *incident, Vec2 normal,
                            double distance) {
    double reference_turn = reference->reach > 0 ? reference->path.turn : 0;
    double turn = incident->path.turn - reference_turn;
    Vec2 between = vec_sub(incident->pivot, reference->pivot);
    Vec2 shift = vec_sub(incident->path.shift, reference->path.shift);
    double speed = vec_length(shift);
    // A step ends before the pivots are twice as far apart, which bounds how fast the line swings.
    double apart = vec_length(between) + reference->part->extent;
    double duration = reference_turn != 0 && speed > 0 ? apart / speed : INFINITY;
    double pivot_deceleration =
        fabs(reference_turn) * (2 * speed + 2 * apart * fabs(reference_turn));
    double pivot_rate = vec_dot(normal, shift) + reference_turn * vec_cross(normal, between);
    double line = vec_dot(normal, vec_sub(reference->pose.pos, incident->pivot)) + distance +
                  convex_support(reference->part, rot_undo(reference->pose.rot, normal)) +
                  incident->part->radius;

    for (uint32_t i = 0; i < incident->part->count; i++) {
        Vec2 arm =
            rot_apply(incident->pose.rot, vec_sub(incident->part->points[i], incident->path.pivot));
        double gap = real_max(vec_dot(normal, arm) - line, 0);
        double rate = pivot_rate + turn * vec_cross(arm, normal);
        double deceleration = pivot_deceleration + turn * turn * vec_length(arm);
        duration = real_min(duration, time_to_close(gap, rate, deceleration));
    }
    return duration;
}

static double time_clear(const MovingPart *a, const MovingPart *b, Separation gap,
                         double distance) {
    double closing = vec_dot(gap.normal, vec_sub(b->path.shift, a->path.shift)) +
                     fabs(a->path.turn) * a->reach + fabs(b->path.turn) * b->reach;
    if (closing <= 0)
        return INFINITY;
    return real_max((gap.distance - distance) / closing,
                    real_max(time_clear_of(b, a, gap.normal, distance),
                             time_clear_of(a, b, vec_neg(gap.normal), distance)));
}

static bool advance(MovingPart *a, MovingPart *b, double distance, double last, SweepScope *scope,
                    Hit *hit) {
    double arrival = ARRIVAL_SHARE * touch_tolerance(a->part, b->part) + scope->slack;
    for (int step = 0; step < MAX_STEPS && hit->fraction <= last; step++) {
        scope->work_left -= STEP_WORK + STEP_CORNER_WORK * (a->part->count + b->part->count);
        moving_part_seek(a, hit->fraction);
        moving_part_seek(b, hit->fraction);
        Separation gap = convex_gap(a->part, a->pose, b->part, b->pose);
        hit->normal = gap.normal;
        if (gap.distance <= distance + arrival)
            return true;
        double next = hit->fraction + time_clear(a, b, gap, distance);
        if (next == hit->fraction)
            return true;
        hit->fraction = next;
    }
    return false;
}

bool convex_sweep_within(const Part *a, const Path *path_a, const Part *b, const Path *path_b,
                         double distance, SweepScope *scope, Hit *hit) {
    scope->work_left -= START_WORK;
    Vec2 origin = a->extent <= b->extent ? path_a->start : path_b->start;
    MovingPart moving_a = moving_part_start(a, path_a, origin);
    MovingPart moving_b = moving_part_start(b, path_b, origin);
    LineInterval interval;
    if (!envelope_interval(&moving_a, &moving_b, distance, &interval))
        return false;

    Hit found = {.fraction = real_max(interval.enter, 0), .normal = interval.normal};
    if (moving_a.reach > 0 || moving_b.reach > 0) {
        if (!advance(&moving_a, &moving_b, distance, real_min(interval.exit, scope->until), scope,
                     &found))
            return false;
    } else if (found.fraction > 0) {
        moving_part_seek(&moving_a, found.fraction);
        moving_part_seek(&moving_b, found.fraction);
    } else {
        found.normal = convex_gap(a, moving_a.pose, b, moving_b.pose).normal;
    }
    found.point =
        vec_add(origin, convex_contact_centre(a, moving_a.pose, b, moving_b.pose, found.normal));
    *hit = found;
    return true;
}

bool convex_sweep(const Part *a, const Path *path_a, const Part *b, const Path *path_b,
                  double distance, Hit *hit) {
    return convex_sweep_within(a, path_a, b, path_b, distance, &(SweepScope){1, SEARCH_WORK, 0},
                               hit);
}
