// A shape's description, and the convex parts that it is made into.
#pragma once

#include "base/error.h"
#include "base/heap.h"
#include "geometry/box_cast.h"

typedef enum ShapeKind {
    SHAPE_CIRCLE,   // radius
    SHAPE_BOX,      // size
    SHAPE_RECT,     // points[0], its least corner; size
    SHAPE_SEGMENT,  // points
    SHAPE_CAPSULE,  // points, radius
    SHAPE_POLYGON,  // points
    SHAPE_CHAIN,    // points, loop
    SHAPE_TILES,    // tiles, columns, size
    SHAPE_COMPOUND, // children
} ShapeKind;

// A shape as the client gave it.
typedef struct ShapeDef {
    ShapeKind kind;
    bool loop;
    uint32_t count; // of points, children or rows
    uint32_t columns;
    union {
        const Vec2 *points;
        const struct ShapeChild *children;
        const char *tiles; // row by row, padded; '.' and ' ' are empty
    };
    Vec2 size;
    double radius;
} ShapeDef;

typedef struct ShapeChild {
    ShapeDef def;
    Vec2 offset;
    double angle;
} ShapeChild;

// All points within `radius` of a convex core, which is a point, a segment or a polygon. Only
// points and segments have a radius.
typedef struct Part {
    const Vec2 *points;  // in the shape's frame, winding from +x towards +y
    const Vec2 *normals; // outward, of the edge from each point to the next; none for a point
    uint32_t count;
    double radius;
    double extent;          // the longer side of its bounding box: always positive
    double tolerance_scale; // the length that its tolerances are shares of: see tolerance_scale_of
} Part;

// Holds a part that is made on demand, as a tile map's are.
typedef struct PartStore {
    Part part;
    Vec2 points[4], normals[4];
} PartStore;

// Return false to stop the visit.
typedef bool PartVisitor(void *context, uint32_t number, const Part *part);
