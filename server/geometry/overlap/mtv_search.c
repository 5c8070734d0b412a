// The nearest point outside the pieces is either the nearest point of one border, or a crossing of
// two. All of those that no piece covers are kept, so a new piece costs only its own crossings.
#include "geometry/overlap/mtv_search.h"

#include "geometry/overlap/convex.h"
#include "geometry/shapes/minkowski.h"

// Lines that are closer to parallel than this, in radians, have no crossing worth trying.
#define PARALLEL_SINE 0x1p-40

void frontier_reset(Frontier *frontier, double range, double tolerance) {
    frontier->range = range;
    frontier->tolerance = tolerance;
    frontier->piece_starts[0] = frontier->piece_count = frontier->exit_count = 0;
    frontier->sealed = frontier->overflowed = false;
}

static bool arc_spans(const Border *arc, Vec2 arm) {
    return vec_cross(arc->normal, arm) >= 0 && vec_cross(arm, arc->last_normal) >= 0;
}

// How far the point lies outside the border's line, or outside the farthest of an arc's tangents.
static double height_over(const Border *border, Vec2 point) {
    Vec2 arm = vec_sub(point, border->start);
    if (!border->is_arc)
        return vec_dot(arm, border->normal);
    if (arc_spans(border, arm))
        return vec_length(arm) - border->size;
    return real_max(vec_dot(arm, border->normal), vec_dot(arm, border->last_normal)) - border->size;
}

// Within the range, the borders that are within it are enough to tell.
static bool piece_covers(Frontier *frontier, uint32_t piece, Vec2 point) {
    uint32_t first = frontier->piece_starts[piece];
    uint32_t end = frontier->piece_starts[piece + 1];
    for (uint32_t i = first; i < end; i++, frontier->work++)
        if (height_over(&frontier->borders[i], point) >= -frontier->tolerance)
            return false;
    return first < end;
}

static void offer_exit(Frontier *frontier, Exit exit) {
    if (!(exit.distance > 0 && exit.distance <= frontier->range))
        return;
    for (uint32_t piece = 0; piece < frontier->piece_count; piece++)
        if (piece_covers(frontier, piece, vec_scale(exit.direction, exit.distance)))
            return;
    if (frontier->exit_count == FRONTIER_MAX_EXITS)
        frontier->overflowed = true;
    else
        frontier->exits[frontier->exit_count++] = exit;
}

static bool border_holds(const Border *border, Vec2 point, double tolerance) {
    Vec2 arm = vec_sub(point, border->start);
    if (border->is_arc)
        return vec_cross(border->normal, arm) >= -tolerance &&
               vec_cross(arm, border->last_normal) >= -tolerance;
    double along = vec_cross(border->normal, arm);
    return along >= -tolerance && along <= border->size + tolerance;
}

static void offer_nearest(Frontier *frontier, const Border *border) {
    Exit exit = {border->normal, vec_dot(border->start, border->normal)};
    if (border->is_arc) {
        double to_centre = vec_length(border->start);
        if (to_centre <= frontier->tolerance) // all of it is as near: let the tie rule have its say
            exit = (Exit){{0, -1}, border->size + vec_dot(border->start, (Vec2){0, -1})};
        else
            exit = (Exit){vec_neg(vec_unit(border->start)), border->size - to_centre};
    }
    if (border_holds(border, vec_scale(exit.direction, exit.distance), frontier->tolerance))
        offer_exit(frontier, exit);
}

static void offer_crossing(Frontier *frontier, const Border *a, const Border *b, Vec2 point) {
    if (border_holds(a, point, frontier->tolerance) && border_holds(b, point, frontier->tolerance))
        offer_exit(frontier, (Exit){vec_unit(point), vec_length(point)});
}

// Offers both ends of an arc's chord that lies `height` from its centre, along the unit vector.
static void offer_chord(Frontier *frontier, const Border *arc, const Border *other, Vec2 normal,
                        double height) {
    if (fabs(height) > arc->size + frontier->tolerance)
        return;
    double half = sqrt(real_max((arc->size - height) * (arc->size + height), 0));
    Vec2 middle = vec_add_scaled(arc->start, normal, height);
    offer_crossing(frontier, arc, other, vec_add_scaled(middle, vec_perp(normal), half));
    offer_crossing(frontier, arc, other, vec_add_scaled(middle, vec_perp(normal), -half));
}

static void offer_crossings(Frontier *frontier, const Border *a, const Border *b) {
    if (a->is_arc && b->is_arc) {
        Vec2 between = vec_sub(b->start, a->start);
        double apart = vec_length(between);
        if (apart > 0)
            offer_chord(frontier, a, b, vec_unit(between),
                        (apart + (a->size - b->size) * (a->size + b->size) / apart) / 2);
    } else if (a->is_arc || b->is_arc) {
        const Border *arc = a->is_arc ? a : b;
        const Border *line = a->is_arc ? b : a;
        offer_chord(frontier, arc, line, line->normal, -height_over(line, arc->start));
    } else {
        double sine = vec_cross(a->normal, b->normal);
        if (fabs(sine) < PARALLEL_SINE)
            return;
        Vec2 foot = vec_scale(a->normal, vec_dot(a->start, a->normal));
        offer_crossing(frontier, a, b,
                       vec_add_scaled(foot, vec_perp(a->normal), -height_over(b, foot) / sine));
    }
}

static bool border_in_range(const Frontier *frontier, const Border *border) {
    double range = frontier->range + frontier->tolerance;
    if (border->is_arc)
        return fabs(vec_length(border->start) - border->size) <= range;
    double first = vec_cross(border->normal, border->start);
    Vec2 nearest = {vec_dot(border->normal, border->start),
                    real_clamp(0, first, first + border->size)};
    return vec_dot(nearest, nearest) <= range * range;
}

static void add_border(Frontier *frontier, Border border) {
    uint32_t *end = &frontier->piece_starts[frontier->piece_count];
    frontier->work++;
    if (!border_in_range(frontier, &border))
        return;
    if (*end == FRONTIER_MAX_BORDERS)
        frontier->overflowed = true;
    else
        frontier->borders[(*end)++] = border;
}

static void add_borders(Frontier *frontier, Rim *rim, double radius) {
    Vec2 first_normal = rim->side.normal;
    bool more = rim_next(rim);
    while (more) {
        RimSide side = rim->side;
        double length = vec_cross(side.normal, vec_sub(side.to, side.from));
        add_border(frontier, (Border){vec_add_scaled(side.from, side.normal, radius), side.normal,
                                      .size = length});
        more = rim_next(rim);
        Vec2 next_normal = more ? rim->side.normal : first_normal;
        bool bends = vec_cross(side.normal, next_normal) > PARALLEL_SINE ||
                     vec_dot(side.normal, next_normal) < 0;
        if (radius > 0 && bends)
            add_border(frontier, (Border){side.to, side.normal, next_normal, radius, true});
    }
}

static void drop_covered_exits(Frontier *frontier, uint32_t piece) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < frontier->exit_count; i++) {
        Exit exit = frontier->exits[i];
        if (!piece_covers(frontier, piece, vec_scale(exit.direction, exit.distance)))
            frontier->exits[kept++] = exit;
    }
    frontier->exit_count = kept;
}

bool frontier_add(Frontier *frontier, const Part *a, Pose pose_a, const Part *b, Pose pose_b,
                  int64_t *work_left) {
    uint32_t piece = frontier->piece_count++;
    uint32_t first = frontier->piece_starts[piece];
    frontier->piece_starts[piece + 1] = first;
    frontier->work = 0;
    Rim rim;
    rim_start(&rim, a, pose_a, b, pose_b);
    add_borders(frontier, &rim, a->radius + b->radius);
    uint32_t end = frontier->piece_starts[piece + 1];
    // A piece is only ever added for a point in range that it covers.
    frontier->sealed |= first == end;

    drop_covered_exits(frontier, piece);
    for (uint32_t i = first; i < end && frontier->work < *work_left; i++) {
        offer_nearest(frontier, &frontier->borders[i]);
        for (uint32_t other = 0; other < first; other++)
            offer_crossings(frontier, &frontier->borders[i], &frontier->borders[other]);
        frontier->work += first / 2;
    }
    *work_left -= frontier->work;
    return !frontier->overflowed && *work_left > 0;
}

bool frontier_nearest(const Frontier *frontier, Exit *exit) {
    double least = INFINITY;
    for (uint32_t i = 0; i < frontier->exit_count; i++)
        least = real_min(least, frontier->exits[i].distance);
    double tie = 2 * TIE_SHARE * frontier->tolerance;
    if (frontier->sealed || least + tie > frontier->range)
        return false;
    double best = -INFINITY;
    for (uint32_t i = 0; i < frontier->exit_count; i++) {
        const Exit *other = &frontier->exits[i];
        if (other->distance <= least + tie && vec_dot(other->direction, TIE_DIRECTION) > best) {
            best = vec_dot(other->direction, TIE_DIRECTION);
            *exit = *other;
        }
    }
    return true;
}
