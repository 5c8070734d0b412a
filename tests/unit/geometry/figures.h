// Shapes for tests, and a slow reference model of them that shares no code with the real one.
#pragma once

#include "geometry/casts/sweep.h"
#include "support/random.h"
#include "support/shapes.h"

enum {
    FIGURE_MAX_POINTS = 16,
    FIGURE_MAX_PIECES = 64,
};

// The convex hull of the points, widened by the radius.
typedef struct Hull {
    Vec2 points[FIGURE_MAX_POINTS];
    uint32_t count;
    double radius;
} Hull;

// A shape, and hulls that cover the same ground.
typedef struct Figure {
    Shape *shape;
    Hull hulls[FIGURE_MAX_PIECES];
    uint32_t count;
} Figure;

Heap *figure_heap(void);

// These fail the test if the shape is refused.
Shape *make_shape(ShapeDef def);
Shape *make_circle(double radius);
Shape *make_rect(double left, double top, double width, double height);
Shape *make_segment(Vec2 from, Vec2 to);
Shape *make_tiles(const char *tiles, uint32_t columns, double size);

// The same draws give the same figure at any scale; at scale 1 it is about 20 across.
void figure_random_convex(Figure *figure, Random *random, double scale);
void figure_random_concave(Figure *figure, Random *random, double scale);
void figure_random(Figure *figure, Random *random, double scale);
Vec2 random_point(Random *random, double reach);
Pose random_pose(Random *random, double reach);

// The least distance between any two hulls, or minus the greatest depth.
double figures_gap(const Figure *a, Pose pose_a, const Figure *b, Pose pose_b);
double figure_gap_to_point(const Figure *figure, Pose pose, Vec2 point);

static inline Pose pose_at(double x, double y) {
    return (Pose){{x, y}, ROT_NONE};
}

static inline Pose pose_moved(Pose pose, Vec2 direction, double distance) {
    return (Pose){vec_add_scaled(pose.pos, direction, distance), pose.rot};
}

#define assert_vec_near(got, want_x, want_y, tolerance)                                            \
    do {                                                                                           \
        assert_near((got).x, want_x, tolerance);                                                   \
        assert_near((got).y, want_y, tolerance);                                                   \
    } while (0)
