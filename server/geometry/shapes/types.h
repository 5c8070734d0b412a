// A shape's description, and the convex parts that it is made into.
#pragma once

#include "base/error.h"
#include "base/heap.h"
#include "base/optional.h"
#include "geometry/box_cast.h"

typedef enum ShapeKind {
    SHAPE_CIRCLE,   // radius
    SHAPE_BOX,      // size, radius
    SHAPE_RECT,     // points[0], its least corner; size, radius
    SHAPE_SEGMENT,  // points
    SHAPE_CAPSULE,  // points, radius
    SHAPE_POLYGON,  // points, radius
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
        const char *tiles; // row by row, padded; NULL in a Shape's own def, which has chunks
    };
    Vec2 size;
    double radius;
} ShapeDef;

// What a part of a compound has of its own. The rest comes from the compound, and then the sprite.
typedef struct Material {
    OptionalReal density, friction, restitution;
} Material;

static inline bool material_is_given(const Material *material) {
    return material->density.given || material->friction.given || material->restitution.given;
}

typedef struct ShapeChild {
    ShapeDef def;
    Vec2 offset;
    double angle;
    Material material;
} ShapeChild;

// All points within `radius` of a convex core, which is a point, a segment or a polygon.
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

// Area and its distribution, in a form that can be added up.
typedef struct Mass {
    double area;
    Vec2 centre;
    double moment; // about the centre, for a density of 1
} Mass;

// What a shape uses that rules 1 does not have.
typedef enum ShapeFeature {
    SHAPE_HAS_ROUNDING = 1 << 0,  // a radius on a box, a rect or a polygon
    SHAPE_HAS_MATERIALS = 1 << 1, // a part with a Material
    SHAPE_IS_WELDED = 1 << 2,     // its polygons went through weld.h
    SHAPE_IS_EDITED = 1 << 3,     // a tile map made by shape_with_cells
} ShapeFeature;

// Return false to stop the visit.
typedef bool PartVisitor(void *context, uint32_t number, const Part *part);
