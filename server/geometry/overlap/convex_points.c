// Contact points of two convex parts: the edge that faces the other is cut to that other's span.
#include "geometry/overlap/convex.h"

#include "geometry/shapes/minkowski.h"

// An edge is perpendicular to the normal if the cosine between the two normals is at least this.
#define SQUARE_COSINE (1 - 0x1p-40)

// The edge of a part's surface that faces most nearly in some direction.
typedef struct Face {
    Vec2 ends[2]; // the farther in that direction first
    double cosine;
} Face;

static Face face_towards(const Part *part, Pose pose, Vec2 direction) {
    Vec2 local = rot_undo(pose.rot, direction);
    uint32_t corner = part_farthest_corner(part, local);
    uint32_t neighbour = corner;
    Face face = {.cosine = -1};
    if (part->count > 1) {
        uint32_t before = (corner ? corner : part->count) - 1;
        double cosine_before = vec_dot(part->normals[before], local);
        double cosine_after = vec_dot(part->normals[corner], local);
        neighbour = cosine_before > cosine_after ? before : part_after(part, corner);
        face.cosine = real_max(cosine_before, cosine_after);
    }
    pose.pos = vec_add_scaled(pose.pos, direction, part->radius);
    face.ends[0] = pose_apply(pose, part->points[corner]);
    face.ends[1] = pose_apply(pose, part->points[neighbour]);
    return face;
}

// The point of the face that is nearest to its given end within a span along the tangent.
static Vec2 face_clip(const Face *face, int end, Vec2 tangent, double low, double high) {
    double here = vec_dot(face->ends[end], tangent);
    double there = vec_dot(face->ends[1 - end], tangent);
    if (here == there)
        return face->ends[0];
    double fraction = (real_clamp(here, low, high) - here) / (there - here);
    return vec_lerp(face->ends[end], face->ends[1 - end], real_clamp(fraction, 0, 1));
}

typedef struct ClippedPoints {
    Vec2 points[2];
    uint32_t count;
    bool level; // both points are equally deep
} ClippedPoints;

// `outward` is the normal of the reference face.
static ClippedPoints clip_faces(const Face *reference, const Face *incident, Vec2 outward,
                                double tolerance) {
    Vec2 tangent = vec_perp(outward);
    double first = vec_dot(reference->ends[0], tangent);
    double last = vec_dot(reference->ends[1], tangent);
    ClippedPoints clipped;
    double gaps[2];
    for (int end = 0; end < 2; end++) {
        Vec2 point =
            face_clip(incident, end, tangent, real_min(first, last), real_max(first, last));
        gaps[end] = vec_dot(vec_sub(point, reference->ends[0]), outward);
        clipped.points[end] = vec_add_scaled(point, outward, -0.5 * gaps[end]);
    }
    double spread = fabs(vec_dot(vec_sub(clipped.points[1], clipped.points[0]), tangent));
    bool both_meet = spread > tolerance && gaps[1] <= real_max(gaps[0], 0) + tolerance;
    clipped.count = both_meet && reference->cosine >= SQUARE_COSINE ? 2 : 1;
    clipped.level = clipped.count == 2 && gaps[1] <= gaps[0] + tolerance;
    return clipped;
}

static ClippedPoints clip_parts(const Part *a, Pose pose_a, const Part *b, Pose pose_b,
                                Vec2 normal) {
    Vec2 origin = a->extent <= b->extent ? pose_a.pos : pose_b.pos;
    pose_a.pos = vec_sub(pose_a.pos, origin);
    pose_b.pos = vec_sub(pose_b.pos, origin);
    Face face_a = face_towards(a, pose_a, vec_neg(normal));
    Face face_b = face_towards(b, pose_b, normal);
    double tolerance = touch_tolerance(a, b);
    ClippedPoints clipped = face_b.cosine >= face_a.cosine
                                ? clip_faces(&face_b, &face_a, normal, tolerance)
                                : clip_faces(&face_a, &face_b, vec_neg(normal), tolerance);
    for (uint32_t i = 0; i < clipped.count; i++)
        clipped.points[i] = vec_add(clipped.points[i], origin);
    return clipped;
}

uint32_t convex_contact_points(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 normal,
                               Vec2 points[2]) {
    ClippedPoints clipped = clip_parts(a, pose_a, b, pose_b, normal);
    points[0] = clipped.points[0];
    points[1] = clipped.points[clipped.count - 1];
    return clipped.count;
}

Vec2 convex_contact_centre(const Part *a, Pose pose_a, const Part *b, Pose pose_b, Vec2 normal) {
    ClippedPoints clipped = clip_parts(a, pose_a, b, pose_b, normal);
    return clipped.level ? vec_lerp(clipped.points[0], clipped.points[1], 0.5) : clipped.points[0];
}

Separation convex_separation(const Part *a, Pose pose_a, const Part *b, Pose pose_b) {
    Separation separation = convex_gap(a, pose_a, b, pose_b);
    separation.point = convex_contact_centre(a, pose_a, b, pose_b, separation.normal);
    return separation;
}
