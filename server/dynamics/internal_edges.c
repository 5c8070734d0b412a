#include "dynamics/internal_edges.h"

#include "base/array.h"
#include "geometry/overlap/convex.h"
#include "geometry/shapes/face.h"

// Faces whose normals have a cosine above this carry each other on.
#define CARRIES_ON 0.9
// A normal leans if its sine with a face's is above this.
#define LEANS 0x1p-10

bool internal_edge_hides(PartContact contact, PlacedPart part, double slop) {
    PlacedPart neighbour = contact.placed;
    Vec2 normal = contact.normal;
    double face = convex_support(neighbour.part, rot_undo(neighbour.pose.rot, normal));
    double top = convex_support(part.part, rot_undo(part.pose.rot, normal));
    return vec_dot(normal, vec_sub(part.pose.pos, neighbour.pose.pos)) + top <= face + slop;
}

typedef struct PlacedFace {
    Vec2 normal, start, end;
} PlacedFace;

static PlacedFace face_towards(const Part *part, Pose pose, Vec2 direction) {
    uint32_t index = face_most_along(part, rot_undo(pose.rot, direction)).index;
    Edge edge = edge_of(part->points, part->count, index);
    return (PlacedFace){rot_apply(pose.rot, part->normals[index]), pose_apply(pose, edge.start),
                        pose_apply(pose, edge.end)};
}

// `way` is 1 for the face's end and -1 for its start.
static bool leans_onto(PlacedFace next, PlacedFace face, double way, Vec2 normal, double slop) {
    Vec2 onward = vec_scale(vec_perp(face.normal), way);
    Vec2 corner = way > 0 ? face.end : face.start;
    Vec2 near = vec_sub(way > 0 ? next.start : next.end, corner);
    Vec2 far = vec_sub(way > 0 ? next.end : next.start, corner);
    bool leans = vec_dot(normal, face.normal) < 0 ||
                 vec_dot(normal, onward) > real_max(vec_dot(next.normal, onward), 0) + LEANS;
    return leans && vec_dot(face.normal, next.normal) > CARRIES_ON &&
           fabs(vec_dot(next.normal, near)) <= slop && vec_dot(onward, near) <= slop &&
           vec_dot(onward, far) > slop;
}

// A bare line has a face on either side, and a body is on the one that most of it is.
static bool is_mostly_above(const Part *body, Pose pose, PlacedFace face) {
    return convex_middle(body, pose, face.normal) > vec_dot(face.normal, face.start);
}

bool internal_edge_tilts(PlacedPart body, PartContact neighbour, PartContact met, double slop,
                         Vec2 *face) {
    // A ball has no faces of its own to meet with, and round ends leave a real groove.
    if (body.part->count == 1 || met.placed.part->radius > 0 || neighbour.placed.part->radius > 0)
        return false;
    Pose frame = met.placed.pose;
    Pose beside = pose_relative(frame, neighbour.placed.pose);
    Vec2 own = rot_undo(frame.rot, met.normal);
    Vec2 other = rot_undo(frame.rot, neighbour.normal);
    const Vec2 guesses[] = {vec_add(own, other), other, own};
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        PlacedFace mine = face_towards(met.placed.part, POSE_ORIGIN, guesses[i]);
        PlacedFace next = face_towards(neighbour.placed.part, beside, guesses[i]);
        *face = mine.normal;
        if ((leans_onto(next, mine, 1, own, slop) || leans_onto(next, mine, -1, own, slop)) &&
            is_mostly_above(body.part, pose_relative(frame, body.pose), mine))
            return true;
    }
    return false;
}
