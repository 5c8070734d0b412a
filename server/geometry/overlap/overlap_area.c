// Each convex part of the body becomes a polygon, which is clipped by the half-planes of each part
// of the fluid near it (Sutherland-Hodgman). A round outline is sampled in fixed directions, so the
// polygon's area is a little off: the share of it that is left scales the part's true area, and a
// part that is wholly inside counts exactly. The work is done in the fluid's frame.
#include "geometry/overlap/overlap_area.h"

#include "geometry/shapes/part.h"

enum {
    DIRECTIONS = 32,
    BODY_MAX_CORNERS = 64,
    CLIPPED_MAX_CORNERS = 160,
};

typedef struct Polygon {
    uint32_t count;
    Vec2 corners[CLIPPED_MAX_CORNERS];
} Polygon;

// An area, and its first moment about some origin.
typedef struct AreaSum {
    double area;
    Vec2 moment;
} AreaSum;

typedef struct Clipping {
    const Shape *fluid;
    Pose body_pose; // in the fluid's frame; moments are taken about its position
    Polygon part;   // the body's part in hand
    Vec2 part_centre;
    AreaSum part_inside, total;
} Clipping;

// Unit vectors at equal steps, offset by half a step so that none is normal to an upright edge.
static Vec2 direction_at(uint32_t index) {
    static const double cosines[DIRECTIONS / 4] = {
        0.9951847266721969, 0.9569403357322088,  0.881921264348355,  0.773010453362737,
        0.6343932841636455, 0.47139673682599764, 0.2902846772544624, 0.0980171403295606};
    uint32_t step = index % (DIRECTIONS / 4);
    Vec2 direction = {cosines[step], cosines[DIRECTIONS / 4 - 1 - step]};
    for (uint32_t quarter = 0; quarter < index / (DIRECTIONS / 4); quarter++)
        direction = vec_perp(direction);
    return direction;
}

static Vec2 support_point(const Part *part, Vec2 direction) {
    Vec2 best = part->points[0];
    for (uint32_t i = 1; i < part->count; i++)
        if (vec_dot(vec_sub(part->points[i], best), direction) > 0)
            best = part->points[i];
    return vec_add_scaled(best, direction, part->radius);
}

static void place_outline(Polygon *polygon, const Part *part, Pose pose) {
    bool is_sampled = part->radius > 0 || part->count > BODY_MAX_CORNERS;
    polygon->count = is_sampled ? DIRECTIONS : part->count;
    for (uint32_t i = 0; i < polygon->count; i++) {
        // A circle's samples do not turn with it, or the fluid would get a grip on their corners.
        Vec2 direction = part->count == 1 ? rot_undo(pose.rot, direction_at(i)) : direction_at(i);
        polygon->corners[i] =
            pose_apply(pose, is_sampled ? support_point(part, direction) : part->points[i]);
    }
}

static AreaSum measure(const Polygon *polygon, Vec2 origin) {
    AreaSum sum = {0};
    const Vec2 *corners = polygon->corners;
    for (uint32_t i = 2; i < polygon->count; i++) {
        Vec2 first = vec_sub(corners[i - 1], corners[0]);
        Vec2 second = vec_sub(corners[i], corners[0]);
        double area = vec_cross(first, second) / 2;
        Vec2 centre = vec_add_scaled(vec_sub(corners[0], origin), vec_add(first, second), 1.0 / 3);
        sum = (AreaSum){sum.area + area, vec_add_scaled(sum.moment, centre, area)};
    }
    return sum;
}

// Keeps what lies behind the line through `point` that has this outward normal. A cut adds at most
// one corner, and one that would not fit is passed over: it takes a hundred cuts to get there.
static void clip(Polygon *polygon, Vec2 point, Vec2 normal) {
    Vec2 kept[CLIPPED_MAX_CORNERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        Vec2 from = polygon->corners[i];
        Vec2 to = polygon->corners[i + 1 < polygon->count ? i + 1 : 0];
        double from_height = vec_dot(vec_sub(from, point), normal);
        double to_height = vec_dot(vec_sub(to, point), normal);
        if (count + 2 > CLIPPED_MAX_CORNERS)
            return;
        if (from_height <= 0)
            kept[count++] = from;
        if ((from_height <= 0) != (to_height <= 0))
            kept[count++] = vec_lerp(from, to, from_height / (from_height - to_height));
    }
    for (polygon->count = 0; polygon->count < count; polygon->count++)
        polygon->corners[polygon->count] = kept[polygon->count];
}

// The last tangent is the one that faces the body, so that a small body finds the surface of a
// large round fluid where it is, and not at a corner of its samples.
static void clip_to_rounding(Polygon *polygon, const Part *fluid, Vec2 body_centre) {
    for (uint32_t i = 0; i < DIRECTIONS; i++)
        clip(polygon, support_point(fluid, direction_at(i)), direction_at(i));
    Vec2 nearest = vec_sub(body_centre, fluid->points[0]);
    for (uint32_t i = 1; i < fluid->count; i++) {
        Vec2 away = vec_sub(body_centre, fluid->points[i]);
        if (vec_dot(away, away) < vec_dot(nearest, nearest))
            nearest = away;
    }
    clip(polygon, support_point(fluid, vec_unit(nearest)), vec_unit(nearest));
}

static bool add_fluid_part(void *context, uint32_t number, const Part *fluid) {
    (void)number;
    Clipping *clipping = context;
    if (part_is_line(fluid))
        return true;
    Polygon inside;
    for (inside.count = 0; inside.count < clipping->part.count; inside.count++)
        inside.corners[inside.count] = clipping->part.corners[inside.count];
    for (uint32_t i = 0; fluid->count > 1 && i < fluid->count; i++)
        clip(&inside, vec_add_scaled(fluid->points[i], fluid->normals[i], fluid->radius),
             fluid->normals[i]);
    if (fluid->radius > 0)
        clip_to_rounding(&inside, fluid, clipping->part_centre);
    AreaSum added = measure(&inside, clipping->body_pose.pos);
    clipping->part_inside.area += added.area;
    clipping->part_inside.moment = vec_add(clipping->part_inside.moment, added.moment);
    return true;
}

static bool add_body_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    Clipping *clipping = context;
    Measures measures = MEASURES_NONE;
    measures_add(&measures, part);
    place_outline(&clipping->part, part, clipping->body_pose);
    clipping->part_centre = pose_apply(clipping->body_pose, measures.mass.centre);
    clipping->part_inside = (AreaSum){0};
    shape_visit_parts(clipping->fluid, part_bounds(part, clipping->body_pose), add_fluid_part,
                      clipping);
    AreaSum inside = clipping->part_inside;
    if (!(inside.area > 0))
        return true;
    // Parts of the fluid that overlap each other cannot wet more than the whole part.
    double whole = real_max(measure(&clipping->part, clipping->body_pose.pos).area, inside.area);
    double scale = measures.mass.area / whole;
    clipping->total.area += inside.area * scale;
    clipping->total.moment = vec_add_scaled(clipping->total.moment, inside.moment, scale);
    return true;
}

OverlapArea shapes_overlap_area(const Shape *body, Pose body_pose, const Shape *fluid,
                                Pose fluid_pose) {
    Clipping clipping = {.fluid = fluid, .body_pose = pose_relative(fluid_pose, body_pose)};
    shape_visit_parts(body, box_placed(fluid->bounds, pose_relative(body_pose, fluid_pose)),
                      add_body_part, &clipping);
    AreaSum total = clipping.total;
    if (!(total.area > 0))
        return (OverlapArea){0};
    Vec2 offset = {total.moment.x / total.area, total.moment.y / total.area};
    return (OverlapArea){total.area, vec_add(body_pose.pos, rot_apply(fluid_pose.rot, offset))};
}
