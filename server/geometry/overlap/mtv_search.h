// The nearest point to the origin that is outside several convex obstacles, each the difference of
// two parts widened by their radii. Only what lies within a range of the origin is looked at.
#pragma once

#include "geometry/shapes/minkowski.h"

enum {
    MTV_MAX_OBSTACLES = 32,
    MTV_MAX_BOUNDARIES = 2048,
    // The search lives on the stack, where all the boundaries would take 128 KiB. Only large shapes
    // that are deep in each other have more than this, and the rest are worked out again when
    // needed.
    MTV_STORED_BOUNDARIES = 160,
    MTV_MAX_CANDIDATES = 1024,
};

// A piece of an obstacle's outline: straight, or an arc about a corner of its difference.
typedef struct Boundary {
    Vec2 start;  // or an arc's centre
    Vec2 normal; // outward; at its start, for an arc
    Vec2 last_normal;
    double size; // its length, or an arc's radius
    bool is_arc;
} Boundary;

// Which side of its obstacle's difference a boundary is, or which side its arc follows.
typedef struct BoundarySource {
    uint32_t lead_steps : 13, other_steps : 13; // that each cursor had taken before that side
    uint32_t cursor : 1;                        // whose edge the side is
    uint32_t is_arc : 1;
} BoundarySource;

typedef struct Translation {
    Vec2 direction;
    double distance;
} Translation;

typedef struct MtvSearch {
    double range, tolerance;
    Boundary boundaries[MTV_STORED_BOUNDARIES];
    BoundarySource sources[MTV_MAX_BOUNDARIES];
    Minkowski differences[MTV_MAX_OBSTACLES];        // each at its start
    uint32_t obstacle_starts[MTV_MAX_OBSTACLES + 1]; // in `sources`
    uint32_t obstacle_count;
    Translation candidates[MTV_MAX_CANDIDATES]; // all that could be the nearest, and that no
                                                // obstacle covers
    uint32_t candidate_count;
    bool range_covered; // one obstacle covers the whole range
    bool overflowed;
    int64_t work;
} MtvSearch;

// A point counts as outside an obstacle while it is no deeper in it than `tolerance`. That keeps
// open the line between two obstacles that only touch: the shaft that a sprite exactly fits.
void mtv_search_reset(MtvSearch *search, double range, double tolerance);

// False if the search overflows or the work runs out. It must then be reset. The parts must last
// until it is.
bool mtv_search_add(MtvSearch *search, const Part *a, Pose pose_a, const Part *b, Pose pose_b,
                    int64_t *work_left);

// False if the obstacles cover the whole range. Ties break as between convex parts.
bool mtv_search_nearest(const MtvSearch *search, Translation *move);
