#include "geometry/shapes/shape.h"

#include "base/array.h"
#include "base/hash.h"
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

static Shape *create_indexed(Heap *heap, const ShapeDef *def, uint32_t features, Error *error) {
    Vec2 *spare = NULL;
    Shape *shape = shape_allocate(heap, def, 0, &spare);
    if (!shape) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    IndexSummary summary = {0};
    shape->parts = part_index_create(heap, &shape->def, features, &summary, error);
    shape->convex.tolerance_scale = summary.tolerance_scale;
    shape->needs_welding = summary.needs_welding;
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

static Shape *create_parts(Heap *heap, const ShapeDef *def, uint32_t features, Error *error) {
    // The largest polygon's points would take half of a small thread's stack.
    Vec2 few[32];
    bool is_polygon = def->kind == SHAPE_POLYGON;
    Vec2 *core =
        is_polygon && def->count > COUNT_OF(few) ? heap_alloc(heap, def->count, sizeof *core) : few;
    if (!core) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    uint32_t count =
        def->kind <= SHAPE_POLYGON ? outline_of_def(def, features & SHAPE_IS_WELDED, core) : 0;
    bool convex = is_polygon ? outline_is_convex(core, count) : count > 0;
    Shape *shape = convex ? create_convex(heap, def, core, count, error)
                          : create_indexed(heap, def, features, error);
    if (shape && convex && is_polygon)
        shape->needs_welding = outline_has_near_repeat(core, count);
    if (core != few)
        heap_free(core);
    return shape;
}

// Takes over the chunks, which may be NULL. An edited map's `def` has no tiles.
static Shape *create_tile_map(Heap *heap, const ShapeDef *def, TileChunks *chunks, Error *error) {
    ShapeDef bare = {SHAPE_TILES, .count = def->count, .columns = def->columns, .size = def->size};
    Vec2 *spare = NULL;
    Shape *shape = chunks ? shape_allocate(heap, &bare, 0, &spare) : NULL;
    IndexSummary summary;
    PartIndex *parts = shape ? part_index_create(heap, def, 0, &summary, error) : NULL;
    if (!parts) {
        heap_free(shape);
        tile_chunks_destroy(chunks);
        (void)error_out_of_memory(error);
        return NULL;
    }
    part_index_grid(parts)->chunks = chunks;
    shape->parts = parts;
    shape->convex.tolerance_scale = summary.tolerance_scale;
    shape->features = def->tiles ? 0 : SHAPE_IS_EDITED;
    // The hash of a map as described is that of rules 1, which no edit could keep up to date.
    bare.tiles = def->tiles;
    shape->hash = def->tiles
                      ? shape_def_hash(&bare)
                      : hash_bytes(&tile_chunks_sums(chunks)->hash, sizeof(uint64_t), shape->hash);
    shape_measure(shape);
    return shape;
}

static Shape *create(Heap *heap, const ShapeDef *def, uint32_t features, Error *error) {
    Shape *shape = create_parts(heap, def, features, error);
    if (!shape)
        return NULL;
    shape->features = (uint8_t)features;
    shape->needs_welding &= !(features & SHAPE_IS_WELDED);
    shape_measure(shape);
    return shape;
}

Shape *shape_create(Heap *heap, const ShapeDef *def, Error *error) {
    uint32_t features;
    if (!shape_def_check(def, &features, error))
        return NULL;
    if (def->kind == SHAPE_TILES)
        return create_tile_map(heap, def, tile_chunks_create(heap, def), error);
    Shape *shape = features == 0 ? create(heap, def, 0, error) : NULL;
    if (!shape && (features != 0 || !error_is_out_of_memory(error)))
        shape = create(heap, def, features | SHAPE_IS_WELDED, error);
    if (!shape || def->kind != SHAPE_COMPOUND ||
        shape_extent_check(def->kind, box_extent(shape->bounds), error))
        return shape;
    shape_release(shape);
    return NULL;
}

Shape *shape_welded(Heap *heap, const Shape *shape, Error *error) {
    return create(heap, &shape->def, shape->features | SHAPE_IS_WELDED, error);
}

Shape *shape_with_cells(Heap *heap, Shape *map, const TileCell *cells, size_t count, Error *error) {
    Shape *edited = create_tile_map(
        heap, &map->def, tile_chunks_edit(heap, shape_tile_chunks(map), cells, count), error);
    if (edited)
        part_index_grid(edited->parts)->described =
            shape_retain(shape_is_edited(map) ? part_index_grid(map->parts)->described : map);
    return edited;
}

const TileChunks *shape_tile_chunks(const Shape *map) {
    assert(map->def.kind == SHAPE_TILES);
    return part_index_grid(map->parts)->chunks;
}

static Shape *clone_tile_map(Heap *heap, const Shape *map, Error *error) {
    ShapeDef def = map->def;
    char *tiles = heap_alloc(heap, def.count, def.columns);
    if (!tiles)
        return NULL;
    for (uint32_t row = 0; row < def.count; row++)
        tile_chunks_read_row(shape_tile_chunks(map), row, tiles + (size_t)row * def.columns);
    def.tiles = tiles;
    Shape *described = create_tile_map(heap, &def, tile_chunks_create(heap, &def), error);
    heap_free(tiles);
    if (!described || !shape_is_edited(map))
        return described;
    Shape *edited = shape_with_cells(heap, described, NULL, 0, error);
    shape_release(described);
    return edited;
}

Shape *shape_clone(Heap *heap, const Shape *shape) {
    Error error;
    return shape->def.kind == SHAPE_TILES ? clone_tile_map(heap, shape, &error)
                                          : create(heap, &shape->def, shape->features, &error);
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
    if (shape_is_edited(shape))
        shape_release(part_index_grid(shape->parts)->described);
    part_index_destroy(shape->parts);
    heap_free(shape);
}

static bool stop_at_cell(void *context, TileCell cell) {
    (void)context, (void)cell;
    return false;
}

static bool cells_equal(const Shape *a, const Shape *b) {
    return a->features == b->features &&
           tile_chunks_visit_changes(shape_tile_chunks(a), shape_tile_chunks(b), stop_at_cell,
                                     NULL);
}

bool shapes_equal(const Shape *a, const Shape *b) {
    return a == b || (a->hash == b->hash && shape_def_equal(&a->def, &b->def) &&
                      (a->def.kind != SHAPE_TILES || cells_equal(a, b)));
}

ShapeMass shape_mass(const Shape *shape, double density) {
    if (!(shape->features & SHAPE_HAS_MATERIALS) || shape->area == 0)
        return (ShapeMass){density * shape->area, shape->centre, shape->gyration};
    Mass mass = part_index_mass(shape->parts, density);
    return (ShapeMass){mass.area, mass.centre, mass.moment / mass.area};
}

Material shape_material(const Shape *shape, uint32_t number) {
    return shape->features & SHAPE_HAS_MATERIALS ? *part_index_material(shape->parts, number)
                                                 : (Material){0};
}

bool shape_has_bouncy_part(const Shape *shape) {
    return (shape->features & SHAPE_HAS_MATERIALS) && part_index_has_bouncy_part(shape->parts);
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

Box shape_placed_bounds(const Shape *shape, Pose pose) {
    Box turned = box_placed(shape->bounds, pose);
    Box round = box_around(pose.pos, (Vec2){shape->reach, shape->reach});
    return (Box){{real_max(turned.min.x, round.min.x), real_max(turned.min.y, round.min.y)},
                 {real_min(turned.max.x, round.max.x), real_min(turned.max.y, round.max.y)}};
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
