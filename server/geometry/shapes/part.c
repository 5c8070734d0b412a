#include "geometry/shapes/part.h"

#include "geometry/shapes/minkowski.h"
#include "geometry/trig.h"

#include <assert.h>

// The least gap between two parallel lines that enclose the part.
static double part_width(const Part *part) {
    if (part->count <= 2)
        return 2 * part->radius;
    // The difference of a part with itself has each side as far out as the part is wide that way.
    double width = INFINITY;
    Minkowski difference;
    for (minkowski_start(&difference, part, POSE_ORIGIN, part, POSE_ORIGIN);
         minkowski_next(&difference);)
        width = real_min(width, vec_dot(difference.side.from, difference.side.normal));
    return real_max(width, 0) + 2 * part->radius;
}

Part part_make(const Vec2 *points, Vec2 *normals, uint32_t count, double radius) {
    assert(count > 0 && radius >= 0);
    double extent = box_extent(points_bounds(points, count)) + 2 * radius;
    Part part = {points, count > 1 ? normals : NULL, count, radius, extent, extent};
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        Vec2 from = points[i];
        Vec2 to = points[part_after(&part, i)];
        normals[i] = vec_unit((Vec2){to.y - from.y, from.x - to.x});
    }
    if (!part_is_line(&part))
        part.tolerance_scale = tolerance_scale_of(extent, part_width(&part));
    return part;
}

const Part *part_of_box(Box box, Pose pose, PartStore *store) {
    const Vec2 corners[4] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
    static const Vec2 normals[4] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    for (int i = 0; i < 4; i++) {
        store->points[i] = pose_apply(pose, corners[i]);
        store->normals[i] = rot_apply(pose.rot, normals[i]);
    }
    store->part = (Part){store->points,
                         store->normals,
                         4,
                         0,
                         box_extent(box),
                         tolerance_scale_of_rectangle(vec_sub(box.max, box.min))};
    return &store->part;
}

Box points_bounds(const Vec2 *points, uint32_t count) {
    Box bounds = {points[0], points[0]};
    for (uint32_t i = 1; i < count; i++)
        bounds = box_union(bounds, (Box){points[i], points[i]});
    return bounds;
}

Box part_bounds(const Part *part, Pose pose) {
    Box bounds = BOX_NOWHERE;
    for (uint32_t i = 0; i < part->count; i++) {
        Vec2 point = pose_apply(pose, part->points[i]);
        bounds = box_union(bounds, (Box){point, point});
    }
    return box_grow(bounds, part->radius);
}

double part_core_reach(const Part *part, Vec2 from) {
    double squared = 0;
    for (uint32_t i = 0; i < part->count; i++) {
        Vec2 arm = vec_sub(part->points[i], from);
        squared = real_max(squared, vec_dot(arm, arm));
    }
    return sqrt(squared);
}

// A rectangle between two half discs. It also serves for circles and bare lines.
static Mass capsule_mass(Vec2 from, Vec2 to, double radius) {
    double length = vec_length(vec_sub(to, from));
    double disc = PI * radius * radius;
    double middle = 2 * radius * length;
    double half_disc_centre = 4 * radius / (3 * PI);
    double moment = middle * (length * length + 4 * radius * radius) / 12 +
                    disc * (radius * radius / 2 + length * length / 4 + length * half_disc_centre);
    return (Mass){disc + middle, vec_lerp(from, to, 0.5), moment};
}

static Mass polygon_mass(const Part *part) {
    Vec2 origin = part->points[0];
    double twice_area = 0;
    double second = 0;
    Vec2 first = {0, 0};
    for (uint32_t i = 1; i + 1 < part->count; i++) {
        Vec2 u = vec_sub(part->points[i], origin);
        Vec2 v = vec_sub(part->points[i + 1], origin);
        double weight = vec_cross(u, v);
        twice_area += weight;
        first = vec_add_scaled(first, vec_add(u, v), weight);
        second += weight * (vec_dot(u, u) + vec_dot(u, v) + vec_dot(v, v));
    }
    if (twice_area <= 0)
        return (Mass){.centre = origin};
    Vec2 centre = {first.x / (3 * twice_area), first.y / (3 * twice_area)};
    return (Mass){twice_area / 2, vec_add(origin, centre),
                  second / 12 - twice_area / 2 * vec_dot(centre, centre)};
}

// The sector of a disc about `corner`, between two normals.
static Mass sector_mass(Vec2 corner, Vec2 first, Vec2 last, double radius) {
    double angle = fabs(rot_angle((Rot){vec_dot(first, last), fabs(vec_cross(first, last))}));
    double area = angle * radius * radius / 2;
    if (area == 0)
        return (Mass){0};
    Vec2 arm = vec_scale(vec_perp(vec_sub(first, last)), 2 * radius / (3 * angle));
    return (Mass){area, vec_add(corner, arm), area * (radius * radius / 2 - vec_dot(arm, arm))};
}

// A rounded polygon is its core, a strip along each edge, and a sector at each corner.
Mass part_mass(const Part *part) {
    double radius = part->radius;
    if (part->count <= 2)
        return capsule_mass(part->points[0], part->points[part->count - 1], radius);
    Mass mass = polygon_mass(part);
    for (uint32_t i = 0; radius > 0 && i < part->count; i++) {
        uint32_t next = part_after(part, i);
        Vec2 normal = part->normals[i];
        Vec2 middle = vec_lerp(part->points[i], part->points[next], 0.5);
        double length = vec_length(vec_sub(part->points[next], part->points[i]));
        Mass strip = {length * radius, vec_add_scaled(middle, normal, radius / 2),
                      length * radius * (length * length + radius * radius) / 12};
        mass = mass_add(mass_add(mass, strip),
                        sector_mass(part->points[next], normal, part->normals[next], radius));
    }
    return mass;
}

Mass mass_add(Mass a, Mass b) {
    if (a.area == 0 || b.area == 0)
        return a.area == 0 ? b : a;
    double area = a.area + b.area;
    double share = b.area / area;
    Vec2 between = vec_sub(b.centre, a.centre);
    return (Mass){area, vec_add_scaled(a.centre, between, share),
                  a.moment + b.moment + a.area * share * vec_dot(between, between)};
}

void measures_widen(Measures *measures, const Part *part) {
    measures->bounds = box_union(measures->bounds, part_bounds(part, POSE_ORIGIN));
    measures->reach = real_max(measures->reach, part_core_reach(part, (Vec2){0, 0}) + part->radius);
}

void measures_add(Measures *measures, const Part *part) {
    measures_widen(measures, part);
    measures->thickness = real_min(measures->thickness, part_width(part));
    measures->mass = mass_add(measures->mass, part_mass(part));
}
