// The time of impact of two convex parts.
//
// With no turning it is where a line enters their rim. Otherwise the same test, on parts widened to
// hold all that their turning covers, rejects most pairs and skips the empty start of the way. From
// there time advances by steps in which the parts provably stay apart (conservative advancement).
// The proofs use each corner's true velocity and bound only its acceleration, so the steps close in
// on an impact quadratically and do not stall where a part merely grazes.
#include "geometry/casts/sweep.h"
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

typedef struct Mover {
    const Part *part;
    Path path;
    double reach; // of its core from the pivot, or 0 if it does not turn
    Pose pose;    // at the present fraction
    Vec2 pivot;   // likewise
} Mover;

static void mover_go(Mover *mover, double fraction) {
    mover->pose = path_pose(&mover->path, fraction);
    mover->pivot = vec_add_scaled(mover->path.start, mover->path.shift, fraction);
}

static Mover mover_start(const Part *part, const Path *path, Vec2 origin) {
    Mover mover = {.part = part, .path = *path};
    mover.path.start = vec_sub(path->start, origin);
    mover.reach = path->turn == 0 ? 0 : part_core_reach(part, path->pivot);
    mover_go(&mover, 0);
    return mover;
}

// A part that holds the mover at every angle that it takes.
static Part mover_envelope(const Mover *mover) {
    Part envelope = *mover->part;
    if (mover->reach > 0 && fabs(mover->path.turn) > 1) {
        envelope.points = &mover->path.pivot;
        envelope.count = 1;
    }
    envelope.radius += mover->reach * real_min(fabs(mover->path.turn), 1);
    return envelope;
}

// The fractions between which the envelopes are within `distance`.
static bool envelopes_pass(const Mover *a, const Mover *b, double distance, Passage *passage) {
    Part part_a = mover_envelope(a);
    Part part_b = mover_envelope(b);
    Vec2 shift = vec_sub(a->path.shift, b->path.shift);
    double length = vec_length(shift);
    if (length == 0) {
        *passage = (Passage){.enter = 0, .exit = 1};
        return convex_gap(&part_a, a->pose, &part_b, b->pose).distance <= distance;
    }
    Vec2 direction = {shift.x / length, shift.y / length};
    if (!convex_passage(&part_a, a->pose, &part_b, b->pose, direction, distance, passage))
        return false;
    passage->enter /= length;
    passage->exit /= length;
    return passage->enter <= 1 && passage->exit >= 0;
}

// How long a gap lasts that opens at `rate`, and whose rate falls by at most `braking`.
static double gap_lasts(double gap, double rate, double braking) {
    double root = sqrt(rate * rate + 2 * braking * gap);
    if (rate < 0)
        return 2 * gap / (root - rate);
    return braking > 0 ? (rate + root) / braking : INFINITY;
}

// How long all of the guest stays `distance` clear of a line that rests on the host and turns with
// it. `normal` is the line's, from the host towards the guest.
static double time_clear_of(const Mover *host, const Mover *guest, Vec2 normal, double distance) {
    double host_turn = host->reach > 0 ? host->path.turn : 0;
    double turn = guest->path.turn - host_turn;
    Vec2 between = vec_sub(guest->pivot, host->pivot);
    Vec2 shift = vec_sub(guest->path.shift, host->path.shift);
    double speed = vec_length(shift);
    // A step ends before the pivots are twice as far apart, which bounds the line's whip.
    double apart = vec_length(between) + host->part->extent;
    double lasts = host_turn != 0 && speed > 0 ? apart / speed : INFINITY;
    double pivot_braking = fabs(host_turn) * (2 * speed + 2 * apart * fabs(host_turn));
    double pivot_rate = vec_dot(normal, shift) + host_turn * vec_cross(normal, between);
    double line = vec_dot(normal, vec_sub(host->pose.pos, guest->pivot)) + distance +
                  convex_support(host->part, rot_undo(host->pose.rot, normal)) +
                  guest->part->radius;

    for (uint32_t i = 0; i < guest->part->count; i++) {
        Vec2 arm = rot_apply(guest->pose.rot, vec_sub(guest->part->points[i], guest->path.pivot));
        double gap = real_max(vec_dot(normal, arm) - line, 0);
        double rate = pivot_rate + turn * vec_cross(arm, normal);
        double braking = pivot_braking + turn * turn * vec_length(arm);
        lasts = real_min(lasts, gap_lasts(gap, rate, braking));
    }
    return lasts;
}

static double time_clear(const Mover *a, const Mover *b, Separation gap, double distance) {
    double closing = vec_dot(gap.normal, vec_sub(b->path.shift, a->path.shift)) +
                     fabs(a->path.turn) * a->reach + fabs(b->path.turn) * b->reach;
    if (closing <= 0)
        return INFINITY;
    return real_max((gap.distance - distance) / closing,
                    real_max(time_clear_of(b, a, gap.normal, distance),
                             time_clear_of(a, b, vec_neg(gap.normal), distance)));
}

static bool advance(Mover *a, Mover *b, double distance, double last, int64_t *work_left,
                    Hit *hit) {
    double arrival = ARRIVAL_SHARE * touch_tolerance(a->part, b->part);
    for (int step = 0; step < MAX_STEPS && hit->fraction <= last; step++) {
        *work_left -= STEP_WORK + STEP_CORNER_WORK * (a->part->count + b->part->count);
        mover_go(a, hit->fraction);
        mover_go(b, hit->fraction);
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
    Mover mover_a = mover_start(a, path_a, origin);
    Mover mover_b = mover_start(b, path_b, origin);
    Passage passage;
    if (!envelopes_pass(&mover_a, &mover_b, distance, &passage))
        return false;

    Hit found = {.fraction = real_max(passage.enter, 0), .normal = passage.normal};
    if (mover_a.reach > 0 || mover_b.reach > 0) {
        if (!advance(&mover_a, &mover_b, distance, real_min(passage.exit, scope->until),
                     &scope->work_left, &found))
            return false;
    } else if (found.fraction > 0) {
        mover_go(&mover_a, found.fraction);
        mover_go(&mover_b, found.fraction);
    } else {
        found.normal = convex_gap(a, mover_a.pose, b, mover_b.pose).normal;
    }
    found.point =
        vec_add(origin, convex_contact_centre(a, mover_a.pose, b, mover_b.pose, found.normal));
    *hit = found;
    return true;
}

bool convex_sweep(const Part *a, const Path *path_a, const Part *b, const Path *path_b,
                  double distance, Hit *hit) {
    return convex_sweep_within(a, path_a, b, path_b, distance, &(SweepScope){1, SEARCH_WORK}, hit);
}
