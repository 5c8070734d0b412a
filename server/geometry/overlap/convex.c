// Distance, penetration depth and line intersection for two convex parts, each in one pass over the
// edges of their Minkowski difference (see minkowski.h). Unlike GJK and EPA this does not iterate,
// so it needs no convergence tolerance and its cost is known.
#include "geometry/overlap/convex.h"

#include "geometry/shapes/minkowski.h"

// The separating axis test: the side of the difference that the origin is farthest out of.
typedef struct Axis {
    Vec2 normal;
    double height; // of the origin over this side
    double top;    // the greatest height of any side, which a tie may leave a little above that
} Axis;

static void axis_offer(Axis *axis, Vec2 normal, double height, double tie) {
    axis->top = real_max(axis->top, height);
    if (height < axis->top - tie)
        return;
    if (axis->height < axis->top - tie ||
        vec_dot(normal, TIE_DIRECTION) > vec_dot(axis->normal, TIE_DIRECTION)) {
        axis->normal = normal;
        axis->height = height;
    }
}

// The point of the difference that is nearest to the origin.
typedef struct Nearest {
    Vec2 normal;
    double height, beyond; // the origin lies over the side, and past one of its ends
    double squared;
} Nearest;

static void nearest_offer(Nearest *nearest, const MinkowskiEdge *side, double height) {
    Vec2 tangent = vec_perp(side->normal);
    double beyond = -real_clamp(0, vec_dot(side->from, tangent), vec_dot(side->to, tangent));
    double squared = height * height + beyond * beyond;
    if (squared < nearest->squared)
        *nearest = (Nearest){side->normal, height, beyond, squared};
}

static Vec2 nearest_direction(const Nearest *nearest) {
    if (nearest->beyond == 0)
        return nearest->height < 0 ? vec_neg(nearest->normal) : nearest->normal;
    return vec_unit(vec_add_scaled(vec_scale(nearest->normal, nearest->height),
                                   vec_perp(nearest->normal), nearest->beyond));
}

Separation convex_gap(const Part *a, Pose pose_a, const Part *b, Pose pose_b) {
    double tie = TIE_SHARE * touch_tolerance(a, b);
    bool flat = minkowski_is_flat(a, b);
    Axis axis = {.height = -INFINITY, .top = -INFINITY};
    Nearest nearest = {.squared = INFINITY};
    Minkowski difference;
    for (minkowski_start(&difference, a, pose_a, b, pose_b); minkowski_next(&difference);) {
        double height = -vec_dot(difference.side.from, difference.side.normal);
        axis_offer(&axis, difference.side.normal, height, tie);
        if (height > 0 || flat)
            nearest_offer(&nearest, &difference.side, height);
    }

    double radii = a->radius + b->radius;
    double distance = sqrt(nearest.squared);
    double rounding = tie + 0x1p-48 * (a->extent + b->extent);
    bool off_the_end = flat && distance > fabs(axis.top) + rounding;
    if (axis.top > tie || off_the_end)
        return (Separation){.normal = nearest_direction(&nearest), .distance = distance - radii};
    return (Separation){.normal = axis.normal, .distance = axis.height - radii};
}

double convex_support(const Part *part, Vec2 direction) {
    return vec_dot(part->points[part_farthest_corner(part, direction)], direction) + part->radius;
}

// With no radius, the difference is what lies behind all of its sides.
static bool intersect_sharp(Minkowski *difference, Vec2 direction, double offset,
                            LineInterval *interval) {
    *interval = (LineInterval){.enter = -INFINITY, .exit = INFINITY};
    while (minkowski_next(difference)) {
        Vec2 normal = difference->side.normal;
        double room = vec_dot(difference->side.from, normal) + offset;
        double rate = vec_dot(direction, normal);
        if (rate > 0) {
            interval->exit = real_min(interval->exit, room / rate);
        } else if (rate == 0) {
            if (room < 0)
                return false;
        } else if (room / rate > interval->enter) {
            interval->enter = room / rate;
            interval->normal = normal;
        }
    }
    return interval->enter <= interval->exit && interval->enter > -INFINITY;
}

static void intersect_edge(const MinkowskiEdge *side, Vec2 direction, double radius,
                           LineInterval *interval) {
    Vec2 from = vec_add_scaled(side->from, side->normal, radius);
    Vec2 to = vec_add_scaled(side->to, side->normal, radius);
    double rate = vec_dot(direction, side->normal);
    if (rate == 0 || (vec_cross(direction, from) > 0) == (vec_cross(direction, to) > 0))
        return;
    // The clamp holds a side that is all but parallel to the line.
    double first = vec_dot(from, direction);
    double last = vec_dot(to, direction);
    double at = real_clamp(vec_dot(from, side->normal) / rate, real_min(first, last),
                           real_max(first, last));
    interval->exit = real_max(interval->exit, at);
    if (at <= interval->enter) {
        interval->enter = at;
        interval->normal = rate < 0 ? side->normal : vec_neg(side->normal);
    }
}

static void intersect_corner(Vec2 corner, Vec2 direction, double radius, LineInterval *interval) {
    double aside = vec_cross(direction, corner);
    if (fabs(aside) > radius)
        return;
    double half_chord = sqrt((radius - aside) * (radius + aside));
    double middle = vec_dot(direction, corner);
    interval->exit = real_max(interval->exit, middle + half_chord);
    if (middle - half_chord < interval->enter) {
        Vec2 inward = vec_add_scaled(vec_scale(direction, half_chord), vec_perp(direction), aside);
        interval->enter = middle - half_chord;
        interval->normal = vec_neg(radius > 0 ? vec_unit(inward) : direction);
    }
}

static bool intersect_rounded(Minkowski *difference, Vec2 direction, double radius,
                              LineInterval *interval) {
    *interval = (LineInterval){.enter = INFINITY, .exit = -INFINITY};
    while (minkowski_next(difference)) {
        intersect_edge(&difference->side, direction, radius, interval);
        intersect_corner(difference->side.from, direction, radius, interval);
    }
    return interval->enter <= interval->exit;
}

bool convex_line_interval(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 direction,
                          double distance, LineInterval *interval) {
    double radius = a->radius + b->radius + distance;
    Minkowski difference;
    minkowski_start(&difference, a, pose_a, b, pose_b);
    if (radius > 0 || (radius == 0 && minkowski_is_flat(a, b)))
        return intersect_rounded(&difference, direction, radius, interval);
    return intersect_sharp(&difference, direction, radius, interval);
}

bool convex_exit_along(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 direction,
                       double *distance) {
    LineInterval interval;
    if (!convex_line_interval(a, pose_a, b, pose_b, direction, 0, &interval))
        return false;
    *distance = interval.exit;
    return true;
}
