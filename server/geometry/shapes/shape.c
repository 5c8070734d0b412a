#include "geometry/shapes/shape.h"

#include "base/limits.h"
#include "geometry/shapes/part.h"
#include "geometry/shapes/part_index.h"
#include "geometry/shapes/polygon/outline.h"
#include "geometry/shapes/shape_def.h"

#include <assert.h>
#include <string.h>

// One block holds the shape, its description and `spare_points` more points, at `*spare`.
static Shape *shape_allocate(Heap *heap, const ShapeDef *def, size_t spare_points, Vec2 **spare) {
    size_t bytes = sizeof(Shape) + spare_points * sizeof(Vec2) + shape_def_bytes(def);
    Shape *shape = heap_alloc(heap, 1, bytes);
    if (!shape)
        return NULL;
    *spare = (Vec2 *)(shape + 1);
    char *space = (char *)(*spare + spare_points);
    shape->def = shape_def_copy(def, &space);
    shape->hash = shape_def_hash(&shape->def);
    shape->references = 1;
    return shape;
}

static Shape *create_convex(Heap *heap, const ShapeDef *def, const Vec2 *core, uint32_t count,
                            Error *error) {
    bool lists_core = def->kind >= SHAPE_SEGMENT && def->count >= count &&
                      memcmp(def->points, core, count * sizeof *core) == 0;
    // All boxes have the same normals, so they share them.
    static const Vec2 box_normals[4] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    Vec2 unused_normals[4];
    bool is_box = def->kind == SHAPE_BOX;
    uint32_t normal_count = count > 1 && !is_box ? count : 0;
    Vec2 *spare = NULL;
    Shape *shape = shape_allocate(heap, def, normal_count + (lists_core ? 0 : count), &spare);
    if (!shape) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    const Vec2 *points =
        lists_core ? shape->def.points : memcpy(spare + normal_count, core, count * sizeof *core);
    shape->convex = part_make(points, is_box ? unused_normals : spare, count, shape->def.radius);
    if (is_box)
        shape->convex.normals = box_normals;
    return shape;
}

static Shape *create_indexed(Heap *heap, const ShapeDef *def, Error *error) {
    Vec2 *spare = NULL;
    Shape *shape = shape_allocate(heap, def, 0, &spare);
    if (!shape) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    shape->parts = part_index_create(heap, &shape->def, &shape->convex.tolerance_scale, error);
    if (shape->parts)
        return shape;
    heap_free(shape);
    return NULL;
}

static void shape_measure(Shape *shape) {
    Measures all = MEASURES_NONE;
    if (shape->parts)
        part_index_measure(shape->parts, &all);
    else
        measures_add(&all, &shape->convex);
    shape->bounds = all.bounds;
    shape->reach = all.reach;
    shape->thickness = all.thickness;
    shape->area = all.mass.area;
    shape->centre =
        shape->area > 0 ? all.mass.centre : vec_lerp(all.bounds.min, all.bounds.max, 0.5);
    shape->gyration = shape->area > 0 ? all.mass.moment / shape->area : 0;
}

Shape *shape_create(Heap *heap, const ShapeDef *def, Error *error) {
    if (!shape_def_check(def, error))
        return NULL;
    Vec2 core[LIMIT_SHAPE_POINTS];
    uint32_t count = def->kind <= SHAPE_POLYGON ? outline_of_def(def, core) : 0;
    bool convex = def->kind == SHAPE_POLYGON ? outline_is_convex(core, count) : count > 0;
    Shape *shape =
        convex ? create_convex(heap, def, core, count, error) : create_indexed(heap, def, error);
    if (!shape)
        return NULL;
    shape_measure(shape);
    if (def->kind != SHAPE_COMPOUND ||
        shape_extent_check(def->kind, box_extent(shape->bounds), error))
        return shape;
    shape_release(shape);
    return NULL;
}

Shape *shape_retain(Shape *shape) {
    if (shape)
        shape->references++;
    return shape;
}

void shape_release(Shape *shape) {
    assert(!shape || shape->references > 0);
    if (!shape || --shape->references > 0)
        return;
    part_index_destroy(shape->parts);
    heap_free(shape);
}

bool shapes_equal(const Shape *a, const Shape *b) {
    return a == b || (a->hash == b->hash && shape_def_equal(&a->def, &b->def));
}

const Part *shape_part(const Shape *shape, uint32_t number, PartStore *store) {
    if (shape->parts)
        return part_index_part(shape->parts, number, store);
    return number == 0 ? &shape->convex : NULL;
}

bool shape_cast_parts(const Shape *shape, const BoxCast *cast, PartVisitor *visit, void *context) {
    if (shape->parts)
        return part_index_cast(shape->parts, cast, visit, context);
    return !box_cast_meets(cast, shape->bounds) || visit(context, 0, &shape->convex);
}

bool shape_visit_parts(const Shape *shape, Box box, PartVisitor *visit, void *context) {
    BoxCast cast = box_cast_still(box);
    return shape_cast_parts(shape, &cast, visit, context);
}

typedef struct TurnedBounds {
    Pose pose;
    Box box;
} TurnedBounds;

static bool bound_part(void *context, uint32_t number, const Part *part) {
    (void)number;
    TurnedBounds *bounds = context;
    bounds->box = box_union(bounds->box, part_bounds(part, bounds->pose));
    return true;
}

Box shape_turned_bounds(const Shape *shape, Rot rot) {
    if (rot.cos == 1 && rot.sin == 0)
        return shape->bounds;
    TurnedBounds bounds = {{.rot = rot}, BOX_NOWHERE};
    shape_visit_parts(shape, BOX_EVERYWHERE, bound_part, &bounds);
    return bounds.box.min.x < INFINITY ? bounds.box : box_placed(shape->bounds, bounds.pose);
}

bool shapes_bounds_meet(const Shape *a, Pose pose_a, const Shape *b, Pose pose_b, double margin) {
    Box box = box_grow(shape_turned_bounds(a, pose_a.rot), margin);
    Vec2 offset = vec_sub(pose_a.pos, pose_b.pos);
    return box_meets((Box){vec_add(box.min, offset), vec_add(box.max, offset)},
                     shape_turned_bounds(b, pose_b.rot));
}
