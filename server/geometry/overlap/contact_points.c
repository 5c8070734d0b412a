// Contact points for the solver. Small polygons and capsules take the separating axis test, and
// circles a nearest-face test; anything else falls back on the exact test in convex.c. The incident
// edge is then clipped to the reference edge, which gives the two points that let a box rest on a
// face.
#include "geometry/overlap/contact_points.h"

#include "geometry/overlap/convex.h"
#include "geometry/shapes/face.h"

enum {
    // Above this many corners, testing every face against every corner costs too much.
    MOST_CORNERS_FOR_SAT = 16,
};

// The reference's face is taken unless the incident's is better by this share of the margin, so
// that the choice does not flicker between two parallel faces.
#define REFERENCE_FACE_BIAS 0x1p-6
// A normal whose cosine with a face's is above this is that face's.
#define ON_FACE (1 - 0x1p-30)

// An edge as a height, along the normal, over a span of the tangent.
typedef struct EdgeProfile {
    double low, high, height, slope;
} EdgeProfile;

static inline EdgeProfile edge_profile(Vec2 first, Vec2 second, Vec2 normal, double lift) {
    double low = vec_cross(normal, first);
    double high = vec_cross(normal, second);
    double height = vec_dot(normal, first);
    double rise = vec_dot(normal, second) - height;
    return (EdgeProfile){low, high, height + lift, high > low ? rise / (high - low) : 0};
}

static inline double profile_height(EdgeProfile profile, double at) {
    return profile.height + profile.slope * (at - profile.low);
}

// The two ends of the span that both edges cover. The reference's edge faces along the normal and
// the incident's against it, so they run in opposite directions.
static inline bool clip(const Part *reference, Edge below, const Part *incident, Edge above,
                        Vec2 normal, ContactPoints *contact) {
    EdgeProfile lower = edge_profile(below.start, below.end, normal, reference->radius);
    EdgeProfile upper = edge_profile(above.end, above.start, normal, -incident->radius);
    const double ends[2] = {real_max(lower.low, upper.low), real_min(lower.high, upper.high)};
    if (ends[0] > ends[1] || lower.low >= lower.high || upper.low >= upper.high)
        return false;
    for (int i = 0; i < 2; i++) {
        double height = profile_height(lower, ends[i]);
        contact->separations[i] = profile_height(upper, ends[i]) - height;
        contact->points[i] = vec_add_scaled(vec_scale(vec_perp(normal), ends[i]), normal,
                                            height + contact->separations[i] / 2);
    }
    contact->normal = normal;
    contact->count = 2;
    return true;
}

static bool clip_facing_edges(const Part *reference, const Part *incident, Pose pose, Vec2 normal,
                              ContactPoints *contact) {
    uint32_t below = face_most_along(reference, normal).index;
    uint32_t above = face_most_along(incident, rot_undo(pose.rot, vec_neg(normal))).index;
    Edge edge = edge_of(incident->points, incident->count, above);
    return clip(reference, edge_of(reference->points, reference->count, below), incident,
                (Edge){pose_apply(pose, edge.start), pose_apply(pose, edge.end)}, normal, contact);
}

bool contact_points_find_along(const Part *reference, const Part *incident, Pose pose, Vec2 normal,
                               double margin, ContactPoints *contact) {
    contact->normal_on_incident = false;
    return clip_facing_edges(reference, incident, pose, normal, contact) &&
           contact_points_separation(contact) <= margin;
}

static inline bool is_beyond(double distance, double margin, ContactPoints *contact) {
    contact->distance = distance;
    return distance > margin;
}

static bool set_point(Separation nearest, double margin, ContactPoints *contact) {
    *contact = (ContactPoints){
        nearest.normal, {nearest.point}, {nearest.distance}, 1, nearest.distance, false};
    return nearest.distance <= margin;
}

// Any two parts, by way of the exact test.
static bool find_in_general(const Part *reference, const Part *incident, Pose pose, double margin,
                            ContactPoints *contact) {
    Separation nearest = convex_separation(incident, pose, reference, POSE_ORIGIN);
    if (is_beyond(nearest.distance, margin, contact))
        return false;
    if (reference->count > 1 && incident->count > 1) {
        bool on_reference = face_most_along(reference, nearest.normal).value > ON_FACE;
        bool on_incident =
            face_most_along(incident, rot_undo(pose.rot, vec_neg(nearest.normal))).value > ON_FACE;
        contact->normal_on_incident = !on_reference;
        if ((on_reference || on_incident) &&
            clip_facing_edges(reference, incident, pose, nearest.normal, contact) &&
            contact_points_separation(contact) <= margin)
            return true;
    }
    return set_point(nearest, margin, contact);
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

static bool find_for_circle(const Part *reference, const Part *incident, Pose pose, double margin,
                            ContactPoints *contact) {
    Vec2 centre = pose_apply(pose, incident->points[0]);
    double radii = reference->radius + incident->radius;
    Vec2 corner = reference->points[0];
    Vec2 normal = {0, 0};
    double distance = 0;
    if (reference->count > 1) {
        Face face = face_nearest(reference, centre);
        if (is_beyond(face.value - radii, margin, contact))
            return false;
        Edge edge = edge_of(reference->points, reference->count, face.index);
        Vec2 along = vec_sub(edge.end, edge.start);
        bool before = vec_dot(along, vec_sub(centre, edge.start)) < 0;
        bool beyond = vec_dot(along, vec_sub(centre, edge.end)) > 0;
        corner = before ? edge.start : edge.end;
        if (!(before || beyond) || (face.value < 0 && reference->count > 2)) {
            normal = reference->normals[face.index];
            distance = face.value;
        }
    }
    if (vec_is_zero(normal)) {
        distance = vec_length(vec_sub(centre, corner));
        if (distance == 0)
            return find_in_general(reference, incident, pose, margin, contact);
        normal = vec_scale(vec_sub(centre, corner), 1 / distance);
    }
    double separation = distance - radii;
    Vec2 point = vec_add_scaled(centre, normal, -incident->radius - separation / 2);
    *contact = (ContactPoints){normal, {point}, {separation}, 1, separation, false};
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

// Each core's most separating face. False if either shows the parts to be beyond the margin.
static inline bool find_faces(const Part *reference, const Part *incident, Pose pose, double radii,
                              double margin, Face *of_reference, Face *of_incident,
                              ContactPoints *contact) {
    Vec2 points[MOST_CORNERS_FOR_SAT];
    for (uint32_t i = 0; i < incident->count; i++)
        points[i] = pose_apply(pose, incident->points[i]);
    *of_reference = face_most_separating(reference, points, incident->count);
    if (is_beyond(of_reference->value - radii, margin, contact))
        return false;
    for (uint32_t i = 0; i < reference->count; i++)
        points[i] = pose_undo(pose, reference->points[i]);
    *of_incident = face_most_separating(incident, points, reference->count);
    return !is_beyond(of_incident->value - radii, margin, contact);
}

static bool find_by_sat(const Part *reference, const Part *incident, Pose pose, double margin,
                        ContactPoints *contact) {
    Face of_reference, of_incident;
    if (!find_faces(reference, incident, pose, 0, margin, &of_reference, &of_incident, contact))
        return false;

    contact->normal_on_incident =
        of_incident.value > of_reference.value + REFERENCE_FACE_BIAS * margin;
    Vec2 normal = contact->normal_on_incident
                      ? vec_neg(rot_apply(pose.rot, incident->normals[of_incident.index]))
                      : reference->normals[of_reference.index];
    if (clip_facing_edges(reference, incident, pose, normal, contact))
        return contact_points_separation(contact) <= margin;
    // Corner to corner, or the end of a segment against a face.
    return find_in_general(reference, incident, pose, margin, contact);
}

// An edge of a core, in the reference's frame.
typedef struct PlacedEdge {
    Edge edge;
    Vec2 normal;
} PlacedEdge;

static inline PlacedEdge placed_edge(const Part *part, Pose pose, uint32_t index) {
    Edge edge = edge_of(part->points, part->count, index);
    return (PlacedEdge){{pose_apply(pose, edge.start), pose_apply(pose, edge.end)},
                        rot_apply(pose.rot, part->normals[index])};
}

// The end of an edge that is lowest over the face opposite.
typedef struct LowestCorner {
    Vec2 corner;
    Vec2 way;        // to it, from the face's nearer end
    bool is_over;    // it lies between the face's ends
    bool is_nearest; // it lies beyond them, and the rest of its edge leads further away
} LowestCorner;

static inline LowestCorner lowest_corner(PlacedEdge face, Edge other, double rounding) {
    Vec2 rise = vec_sub(other.end, other.start);
    bool starts_low = vec_dot(face.normal, rise) >= 0;
    Vec2 corner = starts_low ? other.start : other.end;
    Vec2 from_start = vec_sub(corner, face.edge.start);
    Vec2 from_end = vec_sub(corner, face.edge.end);
    bool before = vec_cross(face.normal, from_start) < -rounding;
    bool is_over = !before && vec_cross(face.normal, from_end) <= rounding;
    Vec2 way = before ? from_start : from_end;
    return (LowestCorner){corner, way, is_over,
                          !is_over && vec_dot(way, starts_low ? rise : vec_neg(rise)) >= 0};
}

// The separating axis test on the cores. Where those are apart, the most separating face holds the
// nearest point, which may be one of its ends.
static bool find_for_rounded(const Part *reference, const Part *incident, Pose pose, double margin,
                             ContactPoints *contact) {
    double radii = reference->radius + incident->radius;
    Face of_reference, of_incident;
    if (!find_faces(reference, incident, pose, radii, margin, &of_reference, &of_incident, contact))
        return false;
    bool on_incident = of_incident.value > of_reference.value + REFERENCE_FACE_BIAS * margin;
    PlacedEdge below, above;
    if (on_incident) {
        above = placed_edge(incident, pose, of_incident.index);
        below.edge = edge_of(reference->points, reference->count,
                             face_most_along(reference, vec_neg(above.normal)).index);
        below.normal = vec_neg(above.normal);
    } else {
        below.edge = edge_of(reference->points, reference->count, of_reference.index);
        below.normal = reference->normals[of_reference.index];
        Vec2 down = rot_undo(pose.rot, vec_neg(below.normal));
        above = placed_edge(incident, pose, face_most_along(incident, down).index);
    }
    double rounding = touch_tolerance(reference, incident);
    LowestCorner lowest = on_incident ? lowest_corner(above, below.edge, rounding)
                                      : lowest_corner(below, above.edge, rounding);
    double apart = on_incident ? of_incident.value : of_reference.value;
    Vec2 normal = below.normal;
    contact->normal_on_incident = on_incident;
    if (lowest.is_nearest && apart > 0) {
        apart = vec_length(lowest.way);
        normal = vec_scale(lowest.way, (on_incident ? -1 : 1) / apart);
    } else if (clip(reference, below.edge, incident, above.edge, normal, contact) &&
               contact_points_separation(contact) <= apart - radii + REFERENCE_FACE_BIAS * margin) {
        return contact_points_separation(contact) <= margin;
    } else if (!lowest.is_over) { // the edges are parallel, and past each other's ends
        return set_point(convex_separation(incident, pose, reference, POSE_ORIGIN), margin,
                         contact);
    }
    double separation = apart - radii;
    double to_middle =
        on_incident ? reference->radius + separation / 2 : -incident->radius - separation / 2;
    return set_point(
        (Separation){normal, separation, vec_add_scaled(lowest.corner, normal, to_middle)}, margin,
        contact);
}

// The reference is the circle.
static bool find_on_circle(const Part *reference, const Part *incident, Pose pose, double margin,
                           ContactPoints *contact) {
    if (!find_for_circle(incident, reference, pose_relative(pose, POSE_ORIGIN), margin, contact))
        return false;
    contact->normal = vec_neg(rot_apply(pose.rot, contact->normal));
    contact->points[0] = pose_apply(pose, contact->points[0]);
    return true;
}

bool contact_points_find(const Part *reference, const Part *incident, Pose pose, double margin,
                         bool by_cores, ContactPoints *contact) {
    if (incident->count == 1)
        return find_for_circle(reference, incident, pose, margin, contact);
    if (by_cores && reference->count == 1)
        return find_on_circle(reference, incident, pose, margin, contact);
    if (reference->count <= MOST_CORNERS_FOR_SAT && incident->count <= MOST_CORNERS_FOR_SAT) {
        if (reference->radius == 0 && incident->radius == 0)
            return find_by_sat(reference, incident, pose, margin, contact);
        if (by_cores)
            return find_for_rounded(reference, incident, pose, margin, contact);
    }
    return find_in_general(reference, incident, pose, margin, contact);
}
