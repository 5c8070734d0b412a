// Shapes: what a client described, and the convex parts that every test works on. A shape never
// changes once made, and is shared by reference within one thread.
#pragma once

#include "geometry/shapes/tiles/tile_chunks.h"

typedef struct Shape {
    Part convex; // the whole shape if convex; otherwise only `tolerance_scale` is set, to a typical
                 // part's
    Box bounds;  // in its own frame
    double reach;     // the radius of its bounding circle about the origin
    double thickness; // the width of its thinnest limb; 0 if it holds a bare line
    double area;
    Vec2 centre;     // of its area
    double gyration; // its inertia about the centre, for a mass of 1
    uint64_t hash;   // of `def`
    ShapeDef def;
    struct PartIndex *parts; // NULL if it is convex
    uint32_t references;
    uint8_t features;   // ShapeFeatures
    bool needs_welding; // see shape_create
} Shape;

// Checks and copies `def`. An error's message starts at the field: "polygon: edges 0 and 2 cross".
//
// Whatever rules 1 accepts is built exactly as rules 1 has it. If one of its polygons then has
// points that all but repeat, it is marked `needs_welding`, and later rules use shape_welded of it
// instead.
Shape *shape_create(Heap *heap, const ShapeDef *def, Error *error);
// A new shape, equal to this one and with its hash, whose polygons are welded.
Shape *shape_welded(Heap *heap, const Shape *shape, Error *error);
// A new version of a tile map, with these cells set, which must be on it. With none, it is the same
// map in its edited form. That form has other parts and another hash than the map as it was
// described, and is not equal to it. Fails only for lack of memory.
Shape *shape_with_cells(Heap *heap, Shape *map, const TileCell *cells, size_t count, Error *error);
// An equal shape with the same parts, that shares nothing with this one. NULL if memory runs out.
Shape *shape_clone(Heap *heap, const Shape *shape);
// Both take NULL.
Shape *shape_retain(Shape *shape);
void shape_release(Shape *shape);

// Whether they were described alike. Equal hashes do not prove it: a client can arrange those.
bool shapes_equal(const Shape *a, const Shape *b);

// Cache misses are most of a query's time, so all of a small shape is prefetched at once.
static inline void shape_prefetch(const Shape *shape) {
    const size_t line_bytes = 64;
    const size_t small_shape_bytes = 448; // with eight corners, which follow it in memory
    for (size_t offset = 0; offset < small_shape_bytes; offset += line_bytes)
        __builtin_prefetch((const char *)shape + offset);
}

static inline bool shape_is_convex(const Shape *shape) {
    return shape->convex.count > 0;
}

static inline bool shape_is_edited(const Shape *shape) {
    return shape->features & SHAPE_IS_EDITED;
}

// The cells of a shape of the kind SHAPE_TILES.
const TileChunks *shape_tile_chunks(const Shape *map);

typedef struct ShapeMass {
    double mass;
    Vec2 centre;
    double gyration; // the moment of inertia about the centre, for a mass of 1
} ShapeMass;

// `density` is that of the parts which have none of their own.
ShapeMass shape_mass(const Shape *shape, double density);
// What that part has of its own, which for most shapes is nothing.
Material shape_material(const Shape *shape, uint32_t number);
// Whether some part has a restitution of its own above 0.
bool shape_has_bouncy_part(const Shape *shape);

// A box around the placed shape, at little cost. Its bounding circle trims its turned bounds.
Box shape_placed_bounds(const Shape *shape, Pose pose);
// The tight box of the shape when it is turned about its origin. It reads every part.
Box shape_turned_bounds(const Shape *shape, Rot rot);
// Whether those boxes come within `margin` of each other.
bool shapes_bounds_meet(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, double margin);

// Part numbers depend on `def` alone. NULL if there is no such part. A convex shape is its part 0.
const Part *shape_part(const Shape *shape, uint32_t number, PartStore *store);

// Visits once each part whose box meets `box`, which is in the shape's frame. False if stopped.
bool shape_visit_parts(const Shape *shape, Box box, PartVisitor *visit, void *context);

// The same for a box that may move, the nearer parts mostly first. The visitor may lower the cast's
// fraction as it goes, to skip what the box meets only later.
bool shape_cast_parts(const Shape *shape, const BoxCast *cast, PartVisitor *visit, void *context);
