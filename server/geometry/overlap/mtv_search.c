// The nearest point outside the obstacles is either the nearest point of one boundary, or a
// crossing of two. All of those that no obstacle covers are kept, so a new obstacle costs only its
// own crossings.
#include "geometry/overlap/mtv_search.h"

#include "base/limits.h"
#include "geometry/overlap/convex.h"

#include <assert.h>

// Lines that are closer to parallel than this, in radians, have no crossing worth trying.
#define PARALLEL_SINE 0x1p-40

void mtv_search_reset(MtvSearch *search, double range, double tolerance) {
    search->range = range;
    search->tolerance = tolerance;
    search->obstacle_starts[0] = search->obstacle_count = search->candidate_count = 0;
    search->range_covered = search->overflowed = false;
}

_Static_assert(LIMIT_SHAPE_POINTS < 1 << 13, "BoundarySource counts a part's edges");

static double radius_of(const Minkowski *difference) {
    return difference->cursors[0].part->radius + difference->cursors[1].part->radius;
}

static Boundary straight_boundary(MinkowskiEdge side, double radius) {
    return (Boundary){vec_add_scaled(side.from, side.normal, radius), side.normal,
                      .size = vec_cross(side.normal, vec_sub(side.to, side.from))};
}

// The arc after the difference's present side.
static Boundary arc_boundary(const Minkowski *start, Minkowski *difference) {
    const MinkowskiCursor *next = minkowski_next_cursor(difference);
    return (Boundary){difference->side.to, difference->side.normal,
                      next->edges_left ? next->normal : start->side.normal, radius_of(start), true};
}

static void skip_edges(MinkowskiCursor *cursor, uint32_t steps) {
    cursor->edges_left -= steps;
    minkowski_cursor_seek(cursor, (cursor->at + steps) % cursor->part->count);
}

static Boundary rebuild_boundary(const Minkowski *start, BoundarySource source) {
    Minkowski difference = *start;
    skip_edges(&difference.cursors[0], source.lead_steps);
    skip_edges(&difference.cursors[1], source.other_steps);
    difference.side.to = minkowski_corner(&difference);
    minkowski_step(&difference, &difference.cursors[source.cursor]);
    return source.is_arc ? arc_boundary(start, &difference)
                         : straight_boundary(difference.side, radius_of(start));
}

static inline const Boundary *boundary_at(const MtvSearch *search, uint32_t obstacle,
                                          uint32_t index, Boundary *spare) {
    if (index < MTV_STORED_BOUNDARIES)
        return &search->boundaries[index];
    *spare = rebuild_boundary(&search->differences[obstacle], search->sources[index]);
    return spare;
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
    Boundary spare;
    for (uint32_t i = first; i < end; i++, search->work++)
        if (height_over(boundary_at(search, obstacle, i, &spare), point) >= -search->tolerance)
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

static void add_boundary(MtvSearch *search, Boundary boundary, BoundarySource source) {
    uint32_t *end = &search->obstacle_starts[search->obstacle_count];
    search->work++;
    if (!boundary_in_range(search, &boundary))
        return;
    if (*end == MTV_MAX_BOUNDARIES) {
        search->overflowed = true;
        return;
    }
    if (*end < MTV_STORED_BOUNDARIES)
        search->boundaries[*end] = boundary;
    source.is_arc = boundary.is_arc;
    search->sources[(*end)++] = source;
}

static void add_boundaries(MtvSearch *search, const Minkowski *start) {
    Minkowski difference = *start;
    const MinkowskiCursor *cursors = difference.cursors;
    double radius = radius_of(start);
    for (MinkowskiCursor *next; (next = minkowski_next_cursor(&difference))->edges_left;) {
        BoundarySource source = {start->cursors[0].edges_left - cursors[0].edges_left,
                                 start->cursors[1].edges_left - cursors[1].edges_left,
                                 .cursor = next != cursors};
        minkowski_step(&difference, next);
        add_boundary(search, straight_boundary(difference.side, radius), source);
        if (radius == 0)
            continue;
        Boundary arc = arc_boundary(start, &difference);
        if (vec_cross(arc.normal, arc.last_normal) > PARALLEL_SINE ||
            vec_dot(arc.normal, arc.last_normal) < 0)
            add_boundary(search, arc, source);
    }
}

// Offers the boundary's crossings with those of the obstacles before its own.
static void offer_all_crossings(MtvSearch *search, uint32_t own, const Boundary *boundary) {
    Boundary spare;
    for (uint32_t obstacle = 0; obstacle < own; obstacle++)
        for (uint32_t i = search->obstacle_starts[obstacle];
             i < search->obstacle_starts[obstacle + 1]; i++)
            offer_crossings(search, boundary, boundary_at(search, obstacle, i, &spare));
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
    minkowski_start(&search->differences[obstacle], a, pose_a, b, pose_b);
    add_boundaries(search, &search->differences[obstacle]);
    uint32_t end = search->obstacle_starts[obstacle + 1];
    // An obstacle is only ever added for a point in range that it covers.
    search->range_covered |= first == end;

    drop_covered_candidates(search, obstacle);
    for (uint32_t i = first; i < end && search->work < *work_left; i++) {
        Boundary spare;
        const Boundary *boundary = boundary_at(search, obstacle, i, &spare);
        offer_nearest(search, boundary);
        offer_all_crossings(search, obstacle, boundary);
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
