// A shape that is not convex is flattened, however it nests, into stored parts and tile grids, all
// in the shape's frame. One AABB tree holds both: the parts first, then the grids.
#include "geometry/shapes/part_index.h"

#include "base/limits.h"
#include "geometry/shapes/polygon/decompose.h"
#include "geometry/shapes/polygon/outline.h"
#include "geometry/shapes/tiles/tile_grid.h"
#include "geometry/trig.h"

struct PartIndex {
    Part *parts;
    TileGrid *grids;
    Vec2 *vectors; // the parts' points and normals
    uint32_t part_count, grid_count, vector_count;
    BoxTree tree;
};

typedef struct Builder {
    Heap *heap;
    PartIndex *index;
    Pose pose; // of the description being added
    double
        tolerance_scale; // the least, over the descriptions, of their parts' mean tolerance_scale
    Vec2 core[LIMIT_SHAPE_POINTS];
} Builder;

// Sets the counts to the most that the description can need.
static void count_needs(const ShapeDef *def, PartIndex *needs) {
    if (def->kind == SHAPE_COMPOUND) {
        for (uint32_t i = 0; i < def->count; i++)
            count_needs(&def->children[i].def, needs);
    } else if (def->kind == SHAPE_TILES) {
        needs->grid_count++;
    } else {
        bool splits = def->kind == SHAPE_POLYGON || def->kind == SHAPE_CHAIN;
        needs->part_count += splits ? def->count : 1;
        needs->vector_count += 2 * (splits ? 3 * def->count : 4);
    }
}

static void add_part(Builder *builder, const Vec2 *core, uint32_t count, double radius) {
    PartIndex *index = builder->index;
    Vec2 *points = index->vectors + index->vector_count;
    Vec2 *normals = points + count;
    index->vector_count += 2 * count;
    Part part = part_make(core, normals, count, radius);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = pose_apply(builder->pose, core[i]);
        normals[i] = rot_apply(builder->pose.rot, normals[i]);
    }
    part.points = points;
    index->parts[index->part_count++] = part;
}

static void add_piece(void *builder, const Vec2 *points, uint32_t count) {
    add_part(builder, points, count, 0);
}

static void add_chain(Builder *builder, const ShapeDef *def) {
    const Vec2 *core = builder->core;
    uint32_t count = outline_simplify(def->points, def->count, def->loop, builder->core);
    uint32_t lines = def->loop && count > 2 ? count : count - 1;
    for (uint32_t i = 0; i < lines; i++)
        add_part(builder, (Vec2[]){core[i], core[(i + 1) % count]}, 2, 0);
}

static bool add_outline(Builder *builder, const ShapeDef *def, Error *error) {
    uint32_t count = outline_of_def(def, builder->core);
    if (def->kind == SHAPE_POLYGON && !outline_is_convex(builder->core, count))
        return outline_check(builder->heap, def->points, def->count, error) &&
               decompose(builder->heap, builder->core, count, add_piece, builder, error);
    add_part(builder, builder->core, count, def->radius);
    return true;
}

static bool add_parts(Builder *builder, const ShapeDef *def, Error *error) {
    const PartIndex *index = builder->index;
    uint32_t first = index->part_count;
    if (def->kind == SHAPE_CHAIN)
        add_chain(builder, def);
    else if (!add_outline(builder, def, error))
        return false;
    if (index->part_count == first)
        return error_set(error, ERROR_INVALID, "polygon: has no area to speak of");
    double sum = 0;
    for (uint32_t i = first; i < index->part_count; i++)
        sum += index->parts[i].tolerance_scale;
    builder->tolerance_scale =
        real_min(builder->tolerance_scale, sum / (index->part_count - first));
    return true;
}

static bool add_def(Builder *builder, const ShapeDef *def, Pose pose, Error *error) {
    PartIndex *index = builder->index;
    builder->pose = pose;
    if (def->kind == SHAPE_TILES) {
        builder->tolerance_scale =
            real_min(builder->tolerance_scale, tolerance_scale_of_rectangle(def->size));
        return tile_grid_init(builder->heap, &index->grids[index->grid_count++], def, pose) ||
               error_out_of_memory(error);
    }
    if (def->kind != SHAPE_COMPOUND)
        return add_parts(builder, def, error);
    for (uint32_t i = 0; i < def->count; i++) {
        const ShapeChild *child = &def->children[i];
        if (!add_def(builder, &child->def, pose_within(pose, pose_of(child->offset, child->angle)),
                     error))
            return error_prefix(error, "compound[%u].", i);
    }
    return true;
}

static PartIndex *allocate_index(Heap *heap, const ShapeDef *def) {
    PartIndex needs = {0};
    count_needs(def, &needs);
    PartIndex *index =
        heap_alloc(heap, 1,
                   sizeof needs + needs.part_count * sizeof(Part) +
                       needs.grid_count * sizeof(TileGrid) + needs.vector_count * sizeof(Vec2));
    if (index) {
        index->parts = (Part *)(index + 1);
        index->grids = (TileGrid *)(index->parts + needs.part_count);
        index->vectors = (Vec2 *)(index->grids + needs.grid_count);
    }
    return index;
}

static bool build_tree(Heap *heap, PartIndex *index) {
    if (!box_tree_reserve(heap, &index->tree, index->part_count + index->grid_count))
        return false;
    for (uint32_t i = 0; i < index->part_count; i++)
        box_tree_add(&index->tree, part_bounds(&index->parts[i], POSE_ORIGIN));
    uint32_t number = index->part_count;
    for (uint32_t i = 0; i < index->grid_count; i++) {
        index->grids[i].first_number = number;
        number += index->grids[i].run_count;
        box_tree_add(&index->tree, tile_grid_bounds(&index->grids[i]));
    }
    box_tree_build(&index->tree);
    return true;
}

PartIndex *part_index_create(Heap *heap, const ShapeDef *def, double *tolerance_scale,
                             Error *error) {
    Builder builder = {
        .heap = heap, .index = allocate_index(heap, def), .tolerance_scale = INFINITY};
    bool built = builder.index ? add_def(&builder, def, POSE_ORIGIN, error) &&
                                     (build_tree(heap, builder.index) || error_out_of_memory(error))
                               : error_out_of_memory(error);
    if (!built) {
        part_index_destroy(builder.index);
        return NULL;
    }
    *tolerance_scale = builder.tolerance_scale;
    return builder.index;
}

void part_index_destroy(PartIndex *index) {
    if (!index)
        return;
    for (uint32_t i = 0; i < index->grid_count; i++)
        tile_grid_free(&index->grids[i]);
    box_tree_free(&index->tree);
    heap_free(index);
}

void part_index_measure(const PartIndex *index, Measures *measures) {
    for (uint32_t i = 0; i < index->part_count; i++)
        measures_add(measures, &index->parts[i]);
    for (uint32_t i = 0; i < index->grid_count; i++)
        tile_grid_measure(&index->grids[i], measures);
}

const Part *part_index_part(const PartIndex *index, uint32_t number, PartStore *store) {
    if (number < index->part_count)
        return &index->parts[number];
    for (uint32_t i = index->grid_count; i-- > 0;)
        if (number >= index->grids[i].first_number)
            return tile_grid_part(&index->grids[i], number, store);
    return NULL;
}

typedef struct IndexCast {
    const PartIndex *index;
    const BoxCast *cast;
    PartVisitor *visit;
    void *context;
} IndexCast;

static bool visit_item(void *context, uint32_t item) {
    const IndexCast *search = context;
    const PartIndex *index = search->index;
    if (item < index->part_count)
        return search->visit(search->context, item, &index->parts[item]);
    return tile_grid_cast(&index->grids[item - index->part_count], search->cast, search->visit,
                          search->context);
}

bool part_index_cast(const PartIndex *index, const BoxCast *cast, PartVisitor *visit,
                     void *context) {
    return box_tree_cast(&index->tree, cast, visit_item, &(IndexCast){index, cast, visit, context});
}
