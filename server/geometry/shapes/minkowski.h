// The difference of two parts: the outline of b's core minus a's (their Minkowski difference).
// Moved by p, `a` overlaps `b` exactly when p is inside the difference, or nearer to it than the
// sum of their radii. So depth, distance and time of impact all become questions about one point
// and one polygon.
//
// The difference's sides are the two cores' edges, merged by direction. They are made one at a
// time, in O(n + m) and with no storage. Axes are the world's, and the origin is where `a` stands,
// so the parts' distance from the world's origin costs no accuracy.
#pragma once

#include "geometry/shapes/types.h"

typedef struct MinkowskiEdge {
    Vec2 from, to, normal;
} MinkowskiEdge;

// An iterator over the edges of one core.
typedef struct MinkowskiCursor {
    const Part *part;
    Rot rot;
    uint32_t at, edges_left;
    Vec2 corner, normal; // turned by `rot`; the normal is of the edge that leaves the corner
} MinkowskiCursor;

typedef struct Minkowski {
    MinkowskiCursor cursors[2];
    Vec2 offset;
    MinkowskiEdge side;
} Minkowski;

static inline uint32_t part_after(const Part *part, uint32_t corner) {
    return corner + 1 < part->count ? corner + 1 : 0;
}

static inline uint32_t part_farthest_corner(const Part *part, Vec2 direction) {
    uint32_t farthest = 0;
    double most = vec_dot(part->points[0], direction);
    for (uint32_t i = 1; i < part->count; i++) {
        double reach = vec_dot(part->points[i], direction);
        farthest = reach > most ? i : farthest;
        most = real_max(reach, most);
    }
    return farthest;
}

// Whether the difference may have no area, in which case its sides' lines do not enclose it.
static inline bool minkowski_is_flat(const Part *a, const Part *b) {
    return a->count <= 2 && b->count <= 2;
}

static inline void minkowski_cursor_seek(MinkowskiCursor *cursor, uint32_t corner) {
    cursor->at = corner;
    cursor->corner = rot_apply(cursor->rot, cursor->part->points[corner]);
    if (cursor->part->count > 1)
        cursor->normal = rot_apply(cursor->rot, cursor->part->normals[corner]);
    else // two points have a difference of two sides with no length, which face up and down
        cursor->normal = (Vec2){0, cursor->edges_left == 2 ? -1 : 1};
}

static inline Vec2 minkowski_corner(const Minkowski *difference) {
    return vec_add(vec_add(difference->offset, difference->cursors[0].corner),
                   difference->cursors[1].corner);
}

static inline void minkowski_start(Minkowski *difference, const Part *a, Pose pose_a, const Part *b,
                                   Pose pose_b) {
    MinkowskiCursor *lead = &difference->cursors[0];
    MinkowskiCursor *other = &difference->cursors[1];
    bool b_leads = b->count >= a->count;
    *(b_leads ? other : lead) =
        (MinkowskiCursor){.part = a, .rot = {-pose_a.rot.cos, -pose_a.rot.sin}};
    *(b_leads ? lead : other) = (MinkowskiCursor){.part = b, .rot = pose_b.rot};
    lead->edges_left = lead->part->count > 1 ? lead->part->count : 2;
    other->edges_left = other->part->count > 1 ? other->part->count : 0;
    minkowski_cursor_seek(lead, 0);
    minkowski_cursor_seek(other,
                          part_farthest_corner(other->part, rot_undo(other->rot, lead->normal)));
    difference->offset = vec_sub(pose_b.pos, pose_a.pos);
    difference->side = (MinkowskiEdge){.to = minkowski_corner(difference), .normal = lead->normal};
}

// The cursor whose edge turns least from the previous side.
static inline MinkowskiCursor *minkowski_next_cursor(Minkowski *difference) {
    MinkowskiCursor *lead = &difference->cursors[0];
    MinkowskiCursor *other = &difference->cursors[1];
    if (!lead->edges_left || !other->edges_left)
        return lead->edges_left ? lead : other;
    if (vec_dot(lead->normal, other->normal) > 0)
        return vec_cross(lead->normal, other->normal) >= 0 ? lead : other;
    // The cross product cannot order opposite normals.
    return vec_dot(vec_sub(lead->normal, other->normal), difference->side.normal) >= 0 ? lead
                                                                                       : other;
}

// Makes the cursor's next edge the present side.
static inline void minkowski_step(Minkowski *difference, MinkowskiCursor *cursor) {
    difference->side.from = difference->side.to;
    difference->side.normal = cursor->normal;
    cursor->edges_left--;
    minkowski_cursor_seek(cursor, part_after(cursor->part, cursor->at));
    difference->side.to = minkowski_corner(difference);
}

// Moves `difference->side` on. False once it has been all the way round.
static inline bool minkowski_next(Minkowski *difference) {
    MinkowskiCursor *cursor = minkowski_next_cursor(difference);
    if (!cursor->edges_left)
        return false;
    minkowski_step(difference, cursor);
    return true;
}
