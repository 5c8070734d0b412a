// The nearest point to the origin that is outside several convex pieces, each the rim of two parts
// widened by their radii. Only what lies within a range of the origin is looked at.
#pragma once

#include "geometry/shapes/shape.h"

enum {
    FRONTIER_MAX_PIECES = 32,
    FRONTIER_MAX_BORDERS = 2048,
    FRONTIER_MAX_EXITS = 1024,
};

// A stretch of a piece's outline: straight, or an arc about a corner of its rim.
typedef struct Border {
    Vec2 start;  // or an arc's centre
    Vec2 normal; // outward; at its start, for an arc
    Vec2 last_normal;
    double size; // its length, or an arc's radius
    bool is_arc;
} Border;

typedef struct Exit {
    Vec2 direction;
    double distance;
} Exit;

typedef struct Frontier {
    double range, tolerance;
    Border borders[FRONTIER_MAX_BORDERS];
    uint32_t piece_starts[FRONTIER_MAX_PIECES + 1]; // in `borders`
    uint32_t piece_count;
    Exit exits[FRONTIER_MAX_EXITS]; // all that could be the nearest, and that no piece covers
    uint32_t exit_count;
    bool sealed; // one piece covers the whole range
    bool overflowed;
    int64_t work;
} Frontier;

// A point counts as outside a piece while it is no deeper in it than `tolerance`. That keeps open
// the line between two pieces that only touch: the shaft that a sprite exactly fits.
void frontier_reset(Frontier *frontier, double range, double tolerance);

// False if the frontier overflows or the work runs out. It must then be reset.
bool frontier_add(Frontier *frontier, const Part *a, Pose pose_a, const Part *b, Pose pose_b,
                  int64_t *work_left);

// False if the pieces cover the whole range. Ties break as between convex parts.
bool frontier_nearest(const Frontier *frontier, Exit *exit);
