// A figure is what an editor draws, with the flips, scales and turns that place it. Here it becomes
// the simplest shape that is exact, or else a polygon.
#pragma once

#include "cli/import/value_pool.h"

// Takes (u, v) to origin + u * x + v * y.
typedef struct Affine {
    Vec2 x, y, origin;
} Affine;

#define AFFINE_IDENTITY ((Affine){{1, 0}, {0, 1}, {0, 0}})

Vec2 affine_apply(Affine affine, Vec2 point);
// Applies `inner`, and then `outer`.
Affine affine_compose(Affine outer, Affine inner);
// Turns +x towards +y, and then moves. Quarter turns are exact.
Affine affine_of_pose(Vec2 pos, double degrees);

typedef enum FigureKind {
    FIGURE_RECTANGLE,
    FIGURE_ELLIPSE,
    FIGURE_CAPSULE,
    FIGURE_POLYGON,
    FIGURE_POLYLINE,
} FigureKind;

typedef struct Figure {
    FigureKind kind;
    Vec2 size; // of the first three kinds, which span from (0, 0) to here
    const Vec2 *points;
    uint32_t point_count;
    Affine placement;
} Figure;

// Whether it has neither area nor length. It then lies at figure_point.
bool figure_is_point(const Figure *figure);
Vec2 figure_point(const Figure *figure);
// Whether it is just the rectangle from (0, 0) to `size`. It must be no point.
bool figure_fills(const Figure *figure, Vec2 size);

// The shape as calls take it, with room for one more key. A circle has no place of its own, so it
// gives `offset`, which is otherwise 0. The figure must be no point.
Value figure_shape(const Figure *figure, ValuePool *pool, Vec2 *offset);
