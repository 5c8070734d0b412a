#include "geometry/overlap/contact_points.h"

#include "geometry/overlap/convex.h"
#include "geometry/shapes/face.h"

enum {
    // Above this many corners, testing every face against every corner costs too much.
    MOST_CORNERS_FOR_SAT = 16,
};

// The base's face is taken unless the rider's is better by this share of the margin, so that the
// choice does not flicker between two parallel faces.
#define BASE_FACE_FAVOUR 0x1p-6
// A normal whose cosine with a face's is above this is that face's.
#define ON_FACE (1 - 0x1p-30)

// An edge as a height, along the normal, over a span of the tangent.
typedef struct Ramp {
    double low, high, height, slope;
} Ramp;

static inline Ramp ramp_of(Vec2 first, Vec2 second, Vec2 normal, double lift) {
    double low = vec_cross(normal, first);
    double high = vec_cross(normal, second);
    double height = vec_dot(normal, first);
    double rise = vec_dot(normal, second) - height;
    return (Ramp){low, high, height + lift, high > low ? rise / (high - low) : 0};
}

static inline double ramp_height(Ramp ramp, double at) {
    return ramp.height + ramp.slope * (at - ramp.low);
}

// The two ends of the span that both edges cover. The base's edge faces along the normal and the
// rider's against it, so they run in opposite directions.
static inline bool clip(const Part *base, Edge below, const Part *rider, Edge above, Vec2 normal,
                        Patch *patch) {
    Ramp floor = ramp_of(below.start, below.end, normal, base->radius);
    Ramp roof = ramp_of(above.end, above.start, normal, -rider->radius);
    const double ends[2] = {real_max(floor.low, roof.low), real_min(floor.high, roof.high)};
    if (ends[0] > ends[1] || floor.low >= floor.high || roof.low >= roof.high)
        return false;
    for (int i = 0; i < 2; i++) {
        double height = ramp_height(floor, ends[i]);
        patch->separations[i] = ramp_height(roof, ends[i]) - height;
        patch->points[i] = vec_add_scaled(vec_scale(vec_perp(normal), ends[i]), normal,
                                          height + patch->separations[i] / 2);
    }
    patch->normal = normal;
    patch->count = 2;
    return true;
}

static bool clip_facing_edges(const Part *base, const Part *rider, Pose pose, Vec2 normal,
                              Patch *patch) {
    uint32_t below = face_most_along(base, normal).index;
    uint32_t above = face_most_along(rider, rot_undo(pose.rot, vec_neg(normal))).index;
    Edge edge = edge_of(rider->points, rider->count, above);
    return clip(base, edge_of(base->points, base->count, below), rider,
                (Edge){pose_apply(pose, edge.start), pose_apply(pose, edge.end)}, normal, patch);
}

bool patch_find_along(const Part *base, const Part *rider, Pose pose, Vec2 normal, double margin,
                      Patch *patch) {
    patch->normal_on_rider = false;
    return clip_facing_edges(base, rider, pose, normal, patch) && patch_separation(patch) <= margin;
}

static inline bool is_beyond(double distance, double margin, Patch *patch) {
    patch->distance = distance;
    return distance > margin;
}

// Any two parts, by way of the exact test.
static bool find_in_general(const Part *base, const Part *rider, Pose pose, double margin,
                            Patch *patch) {
    Separation nearest = convex_separation(rider, pose, base, POSE_ORIGIN);
    if (is_beyond(nearest.distance, margin, patch))
        return false;
    if (base->count > 1 && rider->count > 1) {
        bool on_base = face_most_along(base, nearest.normal).value > ON_FACE;
        bool on_rider =
            face_most_along(rider, rot_undo(pose.rot, vec_neg(nearest.normal))).value > ON_FACE;
        patch->normal_on_rider = !on_base;
        if ((on_base || on_rider) && clip_facing_edges(base, rider, pose, nearest.normal, patch) &&
            patch_separation(patch) <= margin)
            return true;
    }
    *patch =
        (Patch){nearest.normal, {nearest.point}, {nearest.distance}, 1, nearest.distance, false};
    return true;
}

// The face that a point is furthest outside of.
static inline Face face_nearest(const Part *part, Vec2 point) {
    Face best = {0, -INFINITY};
    for (uint32_t i = 0; i < part->count; i++) {
        double outside = vec_dot(part->normals[i], vec_sub(point, part->points[i]));
        best.index = outside > best.value ? i : best.index;
        best.value = real_max(outside, best.value);
    }
    return best;
}

static bool find_for_circle(const Part *base, const Part *rider, Pose pose, double margin,
                            Patch *patch) {
    Vec2 centre = pose_apply(pose, rider->points[0]);
    double radii = base->radius + rider->radius;
    Vec2 corner = base->points[0];
    Vec2 normal = {0, 0};
    double distance = 0;
    if (base->count > 1) {
        Face face = face_nearest(base, centre);
        if (is_beyond(face.value - radii, margin, patch))
            return false;
        Edge edge = edge_of(base->points, base->count, face.index);
        Vec2 along = vec_sub(edge.end, edge.start);
        bool before = vec_dot(along, vec_sub(centre, edge.start)) < 0;
        bool beyond = vec_dot(along, vec_sub(centre, edge.end)) > 0;
        corner = before ? edge.start : edge.end;
        if (!(before || beyond) || (face.value < 0 && base->count > 2)) {
            normal = base->normals[face.index];
            distance = face.value;
        }
    }
    if (vec_is_zero(normal)) {
        distance = vec_length(vec_sub(centre, corner));
        if (distance == 0)
            return find_in_general(base, rider, pose, margin, patch);
        normal = vec_scale(vec_sub(centre, corner), 1 / distance);
    }
    double separation = distance - radii;
    Vec2 point = vec_add_scaled(centre, normal, -rider->radius - separation / 2);
    *patch = (Patch){normal, {point}, {separation}, 1, separation, false};
    return separation <= margin;
}

// The face of `part` that the points are, all of them, furthest outside of.
static inline Face face_most_separating(const Part *part, const Vec2 *points, uint32_t count) {
    Face best = {0, -INFINITY};
    for (uint32_t i = 0; i < part->count; i++) {
        Vec2 normal = part->normals[i];
        double lowest = INFINITY;
        for (uint32_t j = 0; j < count; j++)
            lowest = real_min(lowest, vec_dot(normal, points[j]));
        double separation = lowest - vec_dot(normal, part->points[i]);
        best.index = separation > best.value ? i : best.index;
        best.value = real_max(separation, best.value);
    }
    return best;
}

static bool find_by_sat(const Part *base, const Part *rider, Pose pose, double margin,
                        Patch *patch) {
    Vec2 points[MOST_CORNERS_FOR_SAT];
    for (uint32_t i = 0; i < rider->count; i++)
        points[i] = pose_apply(pose, rider->points[i]);
    Face of_base = face_most_separating(base, points, rider->count);
    if (is_beyond(of_base.value, margin, patch))
        return false;
    for (uint32_t i = 0; i < base->count; i++)
        points[i] = pose_undo(pose, base->points[i]);
    Face of_rider = face_most_separating(rider, points, base->count);
    if (is_beyond(of_rider.value, margin, patch))
        return false;

    patch->normal_on_rider = of_rider.value > of_base.value + BASE_FACE_FAVOUR * margin;
    Vec2 normal = patch->normal_on_rider
                      ? vec_neg(rot_apply(pose.rot, rider->normals[of_rider.index]))
                      : base->normals[of_base.index];
    if (clip_facing_edges(base, rider, pose, normal, patch))
        return patch_separation(patch) <= margin;
    // Corner to corner, or the end of a segment against a face.
    return find_in_general(base, rider, pose, margin, patch);
}

bool patch_find(const Part *base, const Part *rider, Pose pose, double margin, Patch *patch) {
    if (rider->count == 1)
        return find_for_circle(base, rider, pose, margin, patch);
    if (base->radius == 0 && rider->radius == 0 && base->count <= MOST_CORNERS_FOR_SAT &&
        rider->count <= MOST_CORNERS_FOR_SAT)
        return find_by_sat(base, rider, pose, margin, patch);
    return find_in_general(base, rider, pose, margin, patch);
}
