// The nearest point outside the obstacles is either the nearest point of one boundary, or a
// crossing of two. All of those that no obstacle covers are kept, so a new obstacle costs only its
// own crossings.
#include "geometry/overlap/mtv_search.h"

#include "geometry/overlap/convex.h"
#include "geometry/shapes/minkowski.h"

#include <assert.h>

// Lines that are closer to parallel than this, in radians, have no crossing worth trying.
#define PARALLEL_SINE 0x1p-40

void mtv_search_reset(MtvSearch *search, double range, double tolerance) {
    search->range = range;
    search->tolerance = tolerance;
    search->obstacle_starts[0] = search->obstacle_count = search->candidate_count = 0;
    search->range_covered = search->overflowed = false;
}

static bool arc_spans(const Boundary *arc, Vec2 arm) {
    return vec_cross(arc->normal, arm) >= 0 && vec_cross(arm, arc->last_normal) >= 0;
}

// How far the point lies outside the boundary's line, or outside the farthest of an arc's tangents.
static double height_over(const Boundary *boundary, Vec2 point) {
    Vec2 arm = vec_sub(point, boundary->start);
    if (!boundary->is_arc)
        return vec_dot(arm, boundary->normal);
    if (arc_spans(boundary, arm))
        return vec_length(arm) - boundary->size;
    return real_max(vec_dot(arm, boundary->normal), vec_dot(arm, boundary->last_normal)) -
           boundary->size;
}

// For a point within the range, the boundaries within the range are enough to decide.
static bool obstacle_covers(MtvSearch *search, uint32_t obstacle, Vec2 point) {
    uint32_t first = search->obstacle_starts[obstacle];
    uint32_t end = search->obstacle_starts[obstacle + 1];
    for (uint32_t i = first; i < end; i++, search->work++)
        if (height_over(&search->boundaries[i], point) >= -search->tolerance)
            return false;
    return first < end;
}

static void offer_candidate(MtvSearch *search, Translation move) {
    if (!(move.distance > 0 && move.distance <= search->range))
        return;
    for (uint32_t obstacle = 0; obstacle < search->obstacle_count; obstacle++)
        if (obstacle_covers(search, obstacle, vec_scale(move.direction, move.distance)))
            return;
    if (search->candidate_count == MTV_MAX_CANDIDATES)
        search->overflowed = true;
    else
        search->candidates[search->candidate_count++] = move;
}

static bool boundary_contains(const Boundary *boundary, Vec2 point, double tolerance) {
    Vec2 arm = vec_sub(point, boundary->start);
    if (boundary->is_arc)
        return vec_cross(boundary->normal, arm) >= -tolerance &&
               vec_cross(arm, boundary->last_normal) >= -tolerance;
    double along = vec_cross(boundary->normal, arm);
    return along >= -tolerance && along <= boundary->size + tolerance;
}

static void offer_nearest(MtvSearch *search, const Boundary *boundary) {
    Translation move = {boundary->normal, vec_dot(boundary->start, boundary->normal)};
    if (boundary->is_arc) {
        double to_centre = vec_length(boundary->start);
        if (to_centre <= search->tolerance) // the whole arc is equally near: break the tie
            move = (Translation){{0, -1}, boundary->size + vec_dot(boundary->start, (Vec2){0, -1})};
        else
            move = (Translation){vec_neg(vec_unit(boundary->start)), boundary->size - to_centre};
    }
    if (boundary_contains(boundary, vec_scale(move.direction, move.distance), search->tolerance))
        offer_candidate(search, move);
}

static void offer_crossing(MtvSearch *search, const Boundary *a, const Boundary *b, Vec2 point) {
    if (boundary_contains(a, point, search->tolerance) &&
        boundary_contains(b, point, search->tolerance))
        offer_candidate(search, (Translation){vec_unit(point), vec_length(point)});
}

// Offers both ends of an arc's chord that lies `height` from its centre, along the unit vector.
static void offer_chord(MtvSearch *search, const Boundary *arc, const Boundary *other, Vec2 normal,
                        double height) {
    if (fabs(height) > arc->size + search->tolerance)
        return;
    double half = sqrt(real_max((arc->size - height) * (arc->size + height), 0));
    Vec2 middle = vec_add_scaled(arc->start, normal, height);
    offer_crossing(search, arc, other, vec_add_scaled(middle, vec_perp(normal), half));
    offer_crossing(search, arc, other, vec_add_scaled(middle, vec_perp(normal), -half));
}

static void offer_crossings(MtvSearch *search, const Boundary *a, const Boundary *b) {
    if (a->is_arc && b->is_arc) {
        Vec2 between = vec_sub(b->start, a->start);
        double apart = vec_length(between);
        if (apart > 0)
            offer_chord(search, a, b, vec_unit(between),
                        (apart + (a->size - b->size) * (a->size + b->size) / apart) / 2);
    } else if (a->is_arc || b->is_arc) {
        const Boundary *arc = a->is_arc ? a : b;
        const Boundary *line = a->is_arc ? b : a;
        offer_chord(search, arc, line, line->normal, -height_over(line, arc->start));
    } else {
        double sine = vec_cross(a->normal, b->normal);
        if (fabs(sine) < PARALLEL_SINE)
            return;
        Vec2 foot = vec_scale(a->normal, vec_dot(a->start, a->normal));
        offer_crossing(search, a, b,
                       vec_add_scaled(foot, vec_perp(a->normal), -height_over(b, foot) / sine));
    }
}

static bool boundary_in_range(const MtvSearch *search, const Boundary *boundary) {
    double range = search->range + search->tolerance;
    if (boundary->is_arc)
        return fabs(vec_length(boundary->start) - boundary->size) <= range;
    double first = vec_cross(boundary->normal, boundary->start);
    Vec2 nearest = {vec_dot(boundary->normal, boundary->start),
                    real_clamp(0, first, first + boundary->size)};
    return vec_dot(nearest, nearest) <= range * range;
}

static void add_boundary(MtvSearch *search, Boundary boundary) {
    uint32_t *end = &search->obstacle_starts[search->obstacle_count];
    search->work++;
    if (!boundary_in_range(search, &boundary))
        return;
    if (*end == MTV_MAX_BOUNDARIES)
        search->overflowed = true;
    else
        search->boundaries[(*end)++] = boundary;
}

static void add_boundaries(MtvSearch *search, Minkowski *difference, double radius) {
    Vec2 first_normal = difference->side.normal;
    bool more = minkowski_next(difference);
    while (more) {
        MinkowskiEdge side = difference->side;
        double length = vec_cross(side.normal, vec_sub(side.to, side.from));
        add_boundary(search, (Boundary){vec_add_scaled(side.from, side.normal, radius), side.normal,
                                        .size = length});
        more = minkowski_next(difference);
        Vec2 next_normal = more ? difference->side.normal : first_normal;
        bool bends = vec_cross(side.normal, next_normal) > PARALLEL_SINE ||
                     vec_dot(side.normal, next_normal) < 0;
        if (radius > 0 && bends)
            add_boundary(search, (Boundary){side.to, side.normal, next_normal, radius, true});
    }
}

static void drop_covered_candidates(MtvSearch *search, uint32_t obstacle) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < search->candidate_count; i++) {
        Translation move = search->candidates[i];
        if (!obstacle_covers(search, obstacle, vec_scale(move.direction, move.distance)))
            search->candidates[kept++] = move;
    }
    search->candidate_count = kept;
}

bool mtv_search_add(MtvSearch *search, const Part *a, Pose pose_a, const Part *b, Pose pose_b,
                    int64_t *work_left) {
    assert(search->obstacle_count < MTV_MAX_OBSTACLES);
    uint32_t obstacle = search->obstacle_count++;
    uint32_t first = search->obstacle_starts[obstacle];
    search->obstacle_starts[obstacle + 1] = first;
    search->work = 0;
    Minkowski difference;
    minkowski_start(&difference, a, pose_a, b, pose_b);
    add_boundaries(search, &difference, a->radius + b->radius);
    uint32_t end = search->obstacle_starts[obstacle + 1];
    // An obstacle is only ever added for a point in range that it covers.
    search->range_covered |= first == end;

    drop_covered_candidates(search, obstacle);
    for (uint32_t i = first; i < end && search->work < *work_left; i++) {
        offer_nearest(search, &search->boundaries[i]);
        for (uint32_t other = 0; other < first; other++)
            offer_crossings(search, &search->boundaries[i], &search->boundaries[other]);
        search->work += first / 2;
    }
    *work_left -= search->work;
    return !search->overflowed && *work_left > 0;
}

bool mtv_search_nearest(const MtvSearch *search, Translation *move) {
    double least = INFINITY;
    for (uint32_t i = 0; i < search->candidate_count; i++)
        least = real_min(least, search->candidates[i].distance);
    double tie = 2 * TIE_SHARE * search->tolerance;
    if (search->range_covered || least + tie > search->range)
        return false;
    double best = -INFINITY;
    for (uint32_t i = 0; i < search->candidate_count; i++) {
        const Translation *other = &search->candidates[i];
        if (other->distance <= least + tie && vec_dot(other->direction, TIE_DIRECTION) > best) {
            best = vec_dot(other->direction, TIE_DIRECTION);
            *move = *other;
        }
    }
    return true;
}
