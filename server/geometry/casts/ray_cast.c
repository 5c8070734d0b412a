// A ray hits a part that it goes deeper into than the tolerance, and also a seam between two parts.
#include "geometry/casts/ray_cast.h"

#include "geometry/overlap/ray_seam.h"

enum {
    // In tolerances: how far to either side of a hit on a corner its normal is looked for, and
    // how far before and after it.
    PROBE_ASIDE = 16,
    PROBE_ALONG = 4096,
};

// Where a ray enters a part, as a distance along it.
typedef struct Entry {
    double distance;
    Vec2 normal;
} Entry;

// No branch asks which way an edge faces, because that would be mispredicted half of the time.
static bool enter_polygon(const Part *part, const Ray *ray, Entry *entry) {
    double deep_from = 0;
    double deep_to = ray->length;
    double latest = -INFINITY;
    uint32_t entered = 0;
    for (uint32_t i = 0; i < part->count; i++) {
        double room = vec_dot(part->normals[i], vec_sub(part->points[i], ray->from));
        double rate = vec_dot(part->normals[i], ray->direction);
        if (rate == 0)
            continue;
        // Clamping to this puts an edge that the ray leaves out of the running for its entry,
        // and the other way round.
        double limit = copysign(INFINITY, -rate);
        double deep = (room - ray->tolerance) / rate;
        double touch = real_min(room / rate, limit);
        deep_from = real_max(real_min(deep, limit), deep_from);
        deep_to = real_min(real_max(deep, limit), deep_to);
        entered = touch > latest ? i : entered;
        latest = real_max(touch, latest);
    }
    *entry = (Entry){latest, part->normals[entered]};
    return deep_from < deep_to;
}

static bool enter_circle(const Part *part, const Ray *ray, Entry *entry) {
    double aside = aside_of(ray, part->points[0]);
    double middle = along_of(ray, part->points[0]);
    double beyond = middle - real_clamp(middle, 0, ray->length);
    double deep = part->radius - ray->tolerance;
    if (aside * aside + beyond * beyond >= deep * deep)
        return false;
    double half_chord = sqrt((part->radius - aside) * (part->radius + aside));
    Vec2 inward =
        vec_add_scaled(vec_scale(ray->direction, half_chord), vec_perp(ray->direction), aside);
    *entry = (Entry){middle - half_chord, {-inward.x / part->radius, -inward.y / part->radius}};
    return true;
}

static bool enter_rounded(const Part *part, const Ray *ray, Entry *entry) {
    const Part dot = {.points = &(Vec2){0, 0}, .count = 1};
    Pose start = {ray->from, ROT_NONE};
    LineInterval way;
    if (!convex_line_interval(&dot, start, part, POSE_ORIGIN, ray->direction, -ray->tolerance,
                              &way) ||
        way.enter >= ray->length || way.exit <= 0)
        return false;
    convex_line_interval(&dot, start, part, POSE_ORIGIN, ray->direction, 0, &way);
    *entry = (Entry){way.enter, way.normal};
    return true;
}

static bool cross_line(const Part *part, const Ray *ray, Entry *entry) {
    Vec2 normal = part->normals[vec_dot(part->normals[0], ray->direction) > 0];
    double height = vec_dot(normal, vec_sub(ray->from, part->points[0]));
    double rate = -vec_dot(normal, ray->direction);
    if (height <= ray->tolerance || rate * ray->length - height <= ray->tolerance)
        return false;
    *entry = (Entry){height / rate, normal};
    return true;
}

// Takes a part that lies on both sides of the ray's line.
static bool enter_part(const Part *part, const Ray *ray, Entry *entry) {
    if (part->radius == 0)
        return part->count > 2 ? enter_polygon(part, ray, entry) : cross_line(part, ray, entry);
    return part->count == 1 ? enter_circle(part, ray, entry) : enter_rounded(part, ray, entry);
}

// The search of a shape that has many parts.
typedef struct Tracer {
    const Shape *shape;
    Ray ray;
    double fraction; // beyond which no part matters any more
    Entry entry;
} Tracer;

static Entry trace(const Shape *shape, const Ray *ray, PartVisitor *visit) {
    Tracer tracer = {shape, *ray, 1, {.distance = INFINITY}};
    BoxCast cast = {box_grow((Box){ray->from, ray->from}, 2 * ray->tolerance),
                    vec_scale(ray->direction, ray->length), &tracer.fraction,
                    .work_left = ray->work_left};
    shape_cast_parts(shape, &cast, visit, &tracer);
    return tracer.entry;
}

static bool probe_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    Tracer *tracer = context;
    Entry entry;
    if (sides_straddle(part_sides(part, &tracer->ray), &tracer->ray) &&
        enter_part(part, &tracer->ray, &entry) && entry.distance < tracer->entry.distance)
        tracer->entry = entry;
    return charge_part(&tracer->ray, part);
}

// At a corner, the side that was entered may be an internal edge, so the normal is taken from a ray
// just beside the corner.
static Vec2 outer_normal(const Shape *shape, const Ray *ray, Entry entry) {
    double back = PROBE_ALONG * ray->tolerance;
    double nearest = back;
    for (int side = -1; side <= 1; side += 2) {
        Ray probe = *ray;
        probe.from = vec_add_scaled(ray_point(ray, entry.distance - back), vec_perp(ray->direction),
                                    side * PROBE_ASIDE * ray->tolerance);
        probe.length = 2 * back;
        Entry beside = trace(shape, &probe, probe_part);
        if (fabs(beside.distance - back) < nearest) {
            nearest = fabs(beside.distance - back);
            entry.normal = beside.normal;
        }
    }
    return entry.normal;
}

static bool passes_a_corner(const Part *part, const Ray *ray) {
    for (uint32_t i = 0; part->radius == 0 && i < part->count; i++)
        if (fabs(aside_of(ray, part->points[i])) <= PROBE_ASIDE * ray->tolerance)
            return true;
    return false;
}

static bool entry_counts(const Shape *shape, const Ray *ray, Entry entry) {
    Hit hit = {.normal = entry.normal, .point = ray_point(ray, entry.distance)};
    return vec_is_zero(ray->facing) ||
           (entry.distance >= -ray->tolerance &&
            shape_faces(shape, POSE_ORIGIN, &hit, ray->facing, ray->tolerance));
}

static bool trace_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    Tracer *tracer = context;
    const Ray *ray = &tracer->ray;
    if (!charge_part(ray, part))
        return false;
    Sides sides = part_sides(part, ray);
    Entry entry = {INFINITY, vec_neg(ray->direction)};
    if (sides.low > ray->tolerance || sides.high < -ray->tolerance)
        return true;
    if (!sides_straddle(sides, ray))
        entry.distance = ray_seam_distance(tracer->shape, part, ray);
    else if (!enter_part(part, ray, &entry))
        return true;
    if (entry.distance >= tracer->entry.distance)
        return true;
    if (passes_a_corner(part, ray))
        entry.normal = outer_normal(tracer->shape, ray, entry);
    if (entry_counts(tracer->shape, ray, entry)) {
        tracer->entry = entry;
        tracer->fraction = real_max(entry.distance, 0) / ray->length;
    }
    return true;
}

bool shape_ray(const Shape *shape, Pose pose, const Ray *ray, Hit *hit) {
    Ray local = {pose_undo(pose, ray->from),
                 rot_undo(pose.rot, ray->direction),
                 ray->length,
                 ray->tolerance > 0 ? ray->tolerance : shape_point_tolerance(shape),
                 rot_undo(pose.rot, ray->facing),
                 ray->work_left};
    Entry entry = {.distance = INFINITY};
    if (ray->length == 0)
        return false;
    if (!shape_is_convex(shape))
        entry = trace(shape, &local, trace_part);
    else if (!sides_straddle(part_sides(&shape->convex, &local), &local) ||
             !enter_part(&shape->convex, &local, &entry) || !entry_counts(shape, &local, entry))
        return false;
    if (entry.distance == INFINITY)
        return false;
    double distance = real_max(entry.distance, 0);
    *hit =
        (Hit){distance / ray->length, rot_apply(pose.rot, entry.normal), ray_point(ray, distance)};
    return true;
}
