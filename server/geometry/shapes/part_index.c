// A shape that is not convex is flattened, however it nests, into stored parts and tile grids, all
// in the shape's frame. One AABB tree holds both: the parts first, then the grids.
#include "geometry/shapes/part_index.h"

#include "geometry/shapes/polygon/decompose.h"
#include "geometry/shapes/polygon/outline.h"
#include "geometry/shapes/polygon/weld.h"
#include "geometry/trig.h"

#include <assert.h>

struct PartIndex {
    Part *parts;
    TileGrid *grids;
    Vec2 *vectors; // the parts' points and normals
    uint32_t part_count, grid_count, vector_count;
    BoxTree tree;
    struct PartMaterials *materials; // NULL without SHAPE_HAS_MATERIALS
};

typedef struct PartMaterials {
    Mass at_own_density, at_unit_density; // of the parts that have a density, and of the others
    bool any_bouncy;
    Material of_item[]; // as the tree numbers them
} PartMaterials;

typedef struct Builder {
    Heap *heap;
    PartIndex *index;
    Pose pose; // of the description being added
    bool weld;
    IndexSummary summary;     // its tolerance_scale is the least of the descriptions' means
    Vec2 *core;               // space for the longest outline
    Material *grid_materials; // until the parts are counted, and these can follow theirs
} Builder;

// The most that a description can need.
typedef struct Needs {
    uint32_t parts, grids, vectors, core_points;
} Needs;

static void count_needs(const ShapeDef *def, bool weld, Needs *needs) {
    if (def->kind == SHAPE_COMPOUND) {
        for (uint32_t i = 0; i < def->count; i++)
            count_needs(&def->children[i].def, weld, needs);
    } else if (def->kind == SHAPE_TILES) {
        needs->grids++;
    } else if (def->kind == SHAPE_POLYGON || def->kind == SHAPE_CHAIN) {
        // With holes, n corners can make nearly 2n triangles.
        uint32_t pieces = weld ? 2 * def->count : def->count;
        needs->parts += pieces;
        needs->vectors += 2 * 3 * pieces;
        needs->core_points = def->count > needs->core_points ? def->count : needs->core_points;
    } else {
        needs->parts++;
        needs->vectors += 2 * 4;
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

static bool add_ring(void *context, const Vec2 *ring, uint32_t count, Error *error) {
    Builder *builder = context;
    return decompose(builder->heap, ring, count, weld_distance(ring, count), add_piece, builder,
                     error);
}

// Adds nothing, and succeeds, if welding leaves no area.
static bool add_outline(Builder *builder, const ShapeDef *def, bool weld, Error *error) {
    const Vec2 *core = builder->core;
    bool *needs_welding = &builder->summary.needs_welding;
    uint32_t count = outline_of_def(def, weld, builder->core);
    if (def->kind != SHAPE_POLYGON || outline_is_convex(core, count)) {
        *needs_welding |= def->kind == SHAPE_POLYGON && outline_has_near_repeat(core, count);
        add_part(builder, core, count, def->radius);
        return true;
    }
    if (def->radius > 0)
        return error_set(error, ERROR_INVALID, "radius: only a convex polygon may have one");
    if (weld)
        return weld_outline(builder->heap, def->points, def->count, add_ring, builder, error);
    return outline_check(builder->heap, def->points, def->count, error) &&
           (weld_find_repeat(builder->heap, core, count, needs_welding) ||
            error_out_of_memory(error)) &&
           decompose(builder->heap, core, count, 0, add_piece, builder, error);
}

// Welding can spoil a sound polygon that is thinner than the weld distance, which is then taken
// exactly as it was given.
static bool add_welded_outline(Builder *builder, const ShapeDef *def, Error *error) {
    PartIndex before = *builder->index;
    bool welded = add_outline(builder, def, true, error);
    if (welded ? builder->index->part_count > before.part_count : error_is_out_of_memory(error))
        return welded;
    *builder->index = before;
    Error exact;
    if (add_outline(builder, def, false, &exact))
        return true;
    if (welded || error_is_out_of_memory(&exact))
        *error = exact;
    return false;
}

static bool add_parts(Builder *builder, const ShapeDef *def, Error *error) {
    const PartIndex *index = builder->index;
    uint32_t first = index->part_count;
    if (def->kind == SHAPE_CHAIN)
        add_chain(builder, def);
    else if (builder->weld ? !add_welded_outline(builder, def, error)
                           : !add_outline(builder, def, false, error))
        return false;
    if (index->part_count == first)
        return error_set(error, ERROR_INVALID, "polygon: has no area to speak of");
    double sum = 0;
    for (uint32_t i = first; i < index->part_count; i++)
        sum += index->parts[i].tolerance_scale;
    builder->summary.tolerance_scale =
        real_min(builder->summary.tolerance_scale, sum / (index->part_count - first));
    return true;
}

static Material material_within(Material outer, Material own) {
    return (Material){own.density.given ? own.density : outer.density,
                      own.friction.given ? own.friction : outer.friction,
                      own.restitution.given ? own.restitution : outer.restitution};
}

// Gives the material to the parts and grids that were added since `before`.
static void assign_material(Builder *builder, const PartIndex *before, Material material) {
    const PartIndex *index = builder->index;
    for (uint32_t i = before->part_count; i < index->part_count; i++)
        index->materials->of_item[i] = material_within(material, index->materials->of_item[i]);
    for (uint32_t i = before->grid_count; i < index->grid_count; i++)
        builder->grid_materials[i] = material_within(material, builder->grid_materials[i]);
}

static bool add_def(Builder *builder, const ShapeDef *def, Pose pose, Error *error) {
    PartIndex *index = builder->index;
    builder->pose = pose;
    if (def->kind == SHAPE_TILES) {
        builder->summary.tolerance_scale =
            real_min(builder->summary.tolerance_scale, tolerance_scale_of_rectangle(def->size));
        return tile_grid_init(builder->heap, &index->grids[index->grid_count++], def, pose) ||
               error_out_of_memory(error);
    }
    if (def->kind != SHAPE_COMPOUND)
        return add_parts(builder, def, error);
    for (uint32_t i = 0; i < def->count; i++) {
        const ShapeChild *child = &def->children[i];
        PartIndex before = *index;
        if (!add_def(builder, &child->def, pose_within(pose, pose_of(child->offset, child->angle)),
                     error))
            return error_prefix(error, "compound[%u].", i);
        if (builder->grid_materials)
            assign_material(builder, &before, child->material);
    }
    return true;
}

static bool allocate(Builder *builder, const ShapeDef *def, bool has_materials) {
    Needs needs = {.core_points = 4};
    count_needs(def, builder->weld, &needs);
    PartIndex *index = builder->index =
        heap_alloc(builder->heap, 1,
                   sizeof *index + needs.parts * sizeof(Part) + needs.grids * sizeof(TileGrid) +
                       needs.vectors * sizeof(Vec2));
    builder->core = heap_alloc(builder->heap, needs.core_points, sizeof(Vec2));
    if (!index || !builder->core)
        return false;
    index->parts = (Part *)(index + 1);
    index->grids = (TileGrid *)(index->parts + needs.parts);
    index->vectors = (Vec2 *)(index->grids + needs.grids);
    if (!has_materials)
        return true;
    index->materials = heap_alloc(
        builder->heap, 1, sizeof(PartMaterials) + (needs.parts + needs.grids) * sizeof(Material));
    if (index->materials)
        builder->grid_materials = index->materials->of_item + needs.parts;
    return index->materials;
}

static void sum_materials(const Builder *builder) {
    const PartIndex *index = builder->index;
    PartMaterials *materials = index->materials;
    for (uint32_t item = 0; item < index->part_count + index->grid_count; item++) {
        Measures measures = MEASURES_NONE;
        if (item < index->part_count) {
            measures.mass = part_mass(&index->parts[item]);
        } else {
            materials->of_item[item] = builder->grid_materials[item - index->part_count];
            tile_grid_measure(&index->grids[item - index->part_count], &measures);
        }
        const Material *own = &materials->of_item[item];
        Mass *sum = own->density.given ? &materials->at_own_density : &materials->at_unit_density;
        *sum = mass_add(*sum, mass_scale(measures.mass, optional_or(own->density, 1)));
        materials->any_bouncy |= own->restitution.value > 0;
    }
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

PartIndex *part_index_create(Heap *heap, const ShapeDef *def, uint32_t features,
                             IndexSummary *summary, Error *error) {
    Builder builder = {
        .heap = heap, .weld = features & SHAPE_IS_WELDED, .summary.tolerance_scale = INFINITY};
    bool built = allocate(&builder, def, features & SHAPE_HAS_MATERIALS)
                     ? add_def(&builder, def, POSE_ORIGIN, error) &&
                           (build_tree(heap, builder.index) || error_out_of_memory(error))
                     : error_out_of_memory(error);
    heap_free(builder.core);
    if (!built) {
        part_index_destroy(builder.index);
        return NULL;
    }
    if (builder.grid_materials)
        sum_materials(&builder);
    *summary = builder.summary;
    return builder.index;
}

void part_index_destroy(PartIndex *index) {
    if (!index)
        return;
    for (uint32_t i = 0; i < index->grid_count; i++)
        tile_grid_free(&index->grids[i]);
    box_tree_free(&index->tree);
    heap_free(index->materials);
    heap_free(index);
}

TileGrid *part_index_grid(const PartIndex *index) {
    assert(index->grid_count == 1);
    return index->grids;
}

void part_index_measure(const PartIndex *index, Measures *measures) {
    for (uint32_t i = 0; i < index->part_count; i++)
        measures_add(measures, &index->parts[i]);
    for (uint32_t i = 0; i < index->grid_count; i++)
        tile_grid_measure(&index->grids[i], measures);
}

// The item of the tree that holds the part with this number.
static uint32_t item_of(const PartIndex *index, uint32_t number) {
    for (uint32_t i = index->grid_count; i-- > 0;)
        if (number >= index->grids[i].first_number)
            return index->part_count + i;
    return number;
}

const Part *part_index_part(const PartIndex *index, uint32_t number, PartStore *store) {
    if (number < index->part_count)
        return &index->parts[number];
    return index->grid_count == 0
               ? NULL
               : tile_grid_part(&index->grids[item_of(index, number) - index->part_count], number,
                                store);
}

Mass part_index_mass(const PartIndex *index, double density) {
    return mass_add(index->materials->at_own_density,
                    mass_scale(index->materials->at_unit_density, density));
}

const Material *part_index_material(const PartIndex *index, uint32_t number) {
    assert(number < index->part_count || index->grid_count > 0);
    return &index->materials->of_item[item_of(index, number)];
}

bool part_index_has_bouncy_part(const PartIndex *index) {
    return index->materials->any_bouncy;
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
