#include "geometry/shapes/shape_def.h"

#include "base/hash.h"
#include "base/limits.h"
#include "geometry/shapes/part.h"

// An extent is a difference of coordinates, so one at the very limit may round to just past it.
#define EXTENT_SLACK 0x1p-30

// What the limits count, over a whole shape.
typedef struct Tally {
    uint64_t points, tiles, parts;
    uint32_t features;
} Tally;

const char *shape_kind_name(ShapeKind kind) {
    static const char *const names[] = {"circle",  "box",   "rect",  "segment", "capsule",
                                        "polygon", "chain", "tiles", "compound"};
    return names[kind];
}

static uint32_t point_count(const ShapeDef *def) {
    switch (def->kind) {
    case SHAPE_RECT:
        return 1;
    case SHAPE_SEGMENT:
    case SHAPE_CAPSULE:
        return 2;
    case SHAPE_POLYGON:
    case SHAPE_CHAIN:
        return def->count;
    default:
        return 0;
    }
}

static bool extent_in_range(double extent) {
    return extent >= LIMIT_EXTENT_MIN * (1 - EXTENT_SLACK) &&
           extent <= LIMIT_EXTENT_MAX * (1 + EXTENT_SLACK);
}

bool shape_extent_check(ShapeKind kind, double extent, Error *error) {
    return extent_in_range(extent) ||
           error_set(error, ERROR_INVALID, "%s: its extent must be from %g to %g, not %g",
                     shape_kind_name(kind), LIMIT_EXTENT_MIN, LIMIT_EXTENT_MAX, extent);
}

static bool check_radius(const char *field, double radius, Error *error) {
    return extent_in_range(2 * radius) ||
           error_set(error, ERROR_INVALID,
                     "%s: the radius must be from %g to %g (half the extent), not %g", field,
                     LIMIT_EXTENT_MIN / 2, LIMIT_EXTENT_MAX / 2, radius);
}

static bool check_size(const char *field, Vec2 size, Error *error) {
    return (extent_in_range(size.x) && extent_in_range(size.y)) ||
           error_set(error, ERROR_INVALID,
                     "%s: width and height must each be an extent from %g to %g, not %g and %g",
                     field, LIMIT_EXTENT_MIN, LIMIT_EXTENT_MAX, size.x, size.y);
}

static bool point_in_range(Vec2 point) {
    return fabs(point.x) <= LIMIT_COORDINATE && fabs(point.y) <= LIMIT_COORDINATE;
}

static bool check_points(const ShapeDef *def, Error *error) {
    for (uint32_t i = 0; i < point_count(def); i++)
        if (!point_in_range(def->points[i]))
            return error_set(error, ERROR_INVALID, "%s[%u]: coordinates must be within %g of 0",
                             shape_kind_name(def->kind), i, LIMIT_COORDINATE);
    return true;
}

static bool check_span(const ShapeDef *def, double radius, Error *error) {
    if (!check_points(def, error))
        return false;
    double span = box_extent(points_bounds(def->points, def->count));
    if (span == 0 && radius == 0)
        return error_set(error, ERROR_INVALID, "%s: has no %s, because its points are all the same",
                         shape_kind_name(def->kind),
                         def->kind == SHAPE_POLYGON ? "area" : "length");
    return shape_extent_check(def->kind, span + 2 * radius, error);
}

static bool check_ends(const ShapeDef *def, double radius, Error *error) {
    if (def->count != 2)
        return error_set(error, ERROR_INVALID, "%s: needs 2 points, not %u",
                         shape_kind_name(def->kind), def->count);
    return check_span(def, radius, error);
}

static bool check_outline(const ShapeDef *def, uint32_t least, Tally *tally, Error *error) {
    const char *name = shape_kind_name(def->kind);
    if (def->count < least)
        return error_set(error, ERROR_INVALID, "%s: needs at least %u points, not %u", name, least,
                         def->count);
    tally->points += def->count;
    if (tally->points > LIMIT_SHAPE_POINTS)
        return error_set(error, ERROR_LIMIT, "%s: a shape may have at most %d points", name,
                         LIMIT_SHAPE_POINTS);
    return check_span(def, 0, error);
}

static bool check_tiles(const ShapeDef *def, Tally *tally, Error *error) {
    if (def->count == 0 || def->columns == 0)
        return error_set(error, ERROR_INVALID, "tiles: needs at least one row and one column");
    tally->tiles += (uint64_t)def->count * def->columns;
    if (tally->tiles > LIMIT_SHAPE_TILES)
        return error_set(error, ERROR_LIMIT, "tiles: a shape may have at most %d tiles",
                         LIMIT_SHAPE_TILES);
    double extent = real_max(def->columns * def->size.x, def->count * def->size.y);
    return check_size("size", def->size, error) && shape_extent_check(def->kind, extent, error);
}

// Takes a box, a rect or a polygon that is valid but for its radius.
static bool check_rounding(const ShapeDef *def, Tally *tally, Error *error) {
    if (def->radius == 0)
        return true;
    tally->features |= SHAPE_HAS_ROUNDING;
    Box core = def->kind == SHAPE_POLYGON ? points_bounds(def->points, def->count)
                                          : (Box){.max = def->size};
    return check_radius("radius", def->radius, error) &&
           shape_extent_check(def->kind, box_extent(core) + 2 * def->radius, error);
}

static bool check_def(const ShapeDef *def, int depth, Tally *tally, Error *error);

static bool check_child(const ShapeChild *child, int depth, Tally *tally, Error *error) {
    if (!point_in_range(child->offset))
        return error_set(error, ERROR_INVALID, "offset: coordinates must be within %g of 0",
                         LIMIT_COORDINATE);
    if (!(fabs(child->angle) <= LIMIT_COORDINATE))
        return error_set(error, ERROR_INVALID, "angle: must be within %g of 0", LIMIT_COORDINATE);
    tally->features |= material_is_given(&child->material) ? SHAPE_HAS_MATERIALS : 0;
    return check_def(&child->def, depth, tally, error);
}

static bool check_compound(const ShapeDef *def, int depth, Tally *tally, Error *error) {
    if (def->count == 0)
        return error_set(error, ERROR_INVALID, "compound: needs at least one part");
    if (depth >= LIMIT_SHAPE_DEPTH)
        return error_set(error, ERROR_LIMIT, "compound: may be nested at most %d deep",
                         LIMIT_SHAPE_DEPTH);
    for (uint32_t i = 0; i < def->count; i++) {
        tally->parts += def->children[i].def.kind != SHAPE_COMPOUND;
        if (tally->parts > LIMIT_SHAPE_PARTS)
            return error_set(error, ERROR_LIMIT, "compound: a shape may have at most %d parts",
                             LIMIT_SHAPE_PARTS);
        if (!check_child(&def->children[i], depth + 1, tally, error))
            return error_prefix(error, "compound[%u].", i);
    }
    return true;
}

static bool check_def(const ShapeDef *def, int depth, Tally *tally, Error *error) {
    switch (def->kind) {
    case SHAPE_CIRCLE:
        return check_radius("circle", def->radius, error);
    case SHAPE_BOX:
    case SHAPE_RECT:
        return check_size(shape_kind_name(def->kind), def->size, error) &&
               check_points(def, error) && check_rounding(def, tally, error);
    case SHAPE_SEGMENT:
        return check_ends(def, 0, error);
    case SHAPE_CAPSULE:
        return check_radius("radius", def->radius, error) && check_ends(def, def->radius, error);
    case SHAPE_POLYGON:
        return check_outline(def, 3, tally, error) && check_rounding(def, tally, error);
    case SHAPE_CHAIN:
        return check_outline(def, 2, tally, error);
    case SHAPE_TILES:
        return check_tiles(def, tally, error);
    case SHAPE_COMPOUND:
        return check_compound(def, depth, tally, error);
    }
    return error_set(error, ERROR_INVALID, "kind: %d is no kind of shape", (int)def->kind);
}

bool shape_def_check(const ShapeDef *def, uint32_t *features, Error *error) {
    Tally tally = {0};
    bool valid = check_def(def, 0, &tally, error);
    *features = tally.features;
    return valid;
}

// The size of the one array that a description points to.
static size_t array_bytes(const ShapeDef *def) {
    if (def->kind == SHAPE_COMPOUND)
        return def->count * sizeof(ShapeChild);
    if (def->kind == SHAPE_TILES)
        return def->tiles ? (size_t)def->count * def->columns : 0;
    return point_count(def) * sizeof(Vec2);
}

static size_t aligned(size_t bytes) {
    return (bytes + 7) & ~(size_t)7;
}

size_t shape_def_bytes(const ShapeDef *def) {
    size_t bytes = aligned(array_bytes(def));
    for (uint32_t i = 0; def->kind == SHAPE_COMPOUND && i < def->count; i++)
        bytes += shape_def_bytes(&def->children[i].def);
    return bytes;
}

ShapeDef shape_def_copy(const ShapeDef *def, char **space) {
    ShapeKind kind = def->kind;
    ShapeDef copy = {.kind = kind, .loop = kind == SHAPE_CHAIN && def->loop};
    copy.count = kind == SHAPE_TILES || kind == SHAPE_COMPOUND ? def->count : point_count(def);
    if (kind == SHAPE_TILES)
        copy.columns = def->columns;
    if (kind == SHAPE_BOX || kind == SHAPE_RECT || kind == SHAPE_TILES)
        copy.size = def->size;
    if (kind <= SHAPE_POLYGON && kind != SHAPE_SEGMENT)
        copy.radius = def->radius;
    if (array_bytes(def) == 0)
        return copy;

    void *array = memcpy(*space, def->tiles, array_bytes(def));
    *space += aligned(array_bytes(def));
    copy.tiles = array;
    ShapeChild *children = array;
    for (uint32_t i = 0; kind == SHAPE_COMPOUND && i < def->count; i++)
        children[i].def = shape_def_copy(&def->children[i].def, space);
    return copy;
}

typedef struct MaterialWords {
    uint64_t words[4];
} MaterialWords;

static MaterialWords words_of(const Material *own) {
    return (MaterialWords){
        {own->density.given | own->friction.given << 1U | own->restitution.given << 2U,
         word_of_real(own->density.value), word_of_real(own->friction.value),
         word_of_real(own->restitution.value)}};
}

static bool children_equal(const ShapeChild *a, const ShapeChild *b) {
    const MaterialWords materials[] = {words_of(&a->material), words_of(&b->material)};
    return vec_equal(a->offset, b->offset) && a->angle == b->angle &&
           memcmp(&materials[0], &materials[1], sizeof materials[0]) == 0 &&
           shape_def_equal(&a->def, &b->def);
}

bool shape_def_equal(const ShapeDef *a, const ShapeDef *b) {
    if (a->kind != b->kind || a->loop != b->loop || a->count != b->count ||
        a->columns != b->columns || !vec_equal(a->size, b->size) || a->radius != b->radius)
        return false;
    if (a->kind == SHAPE_TILES)
        return !a->tiles || memcmp(a->tiles, b->tiles, array_bytes(a)) == 0;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->kind == SHAPE_COMPOUND ? !children_equal(&a->children[i], &b->children[i])
                                      : !vec_equal(a->points[i], b->points[i]))
            return false;
    return true;
}

static uint64_t hash_point(Vec2 point, uint64_t seed) {
    uint64_t words[] = {word_of_real(point.x), word_of_real(point.y)};
    return hash_words(words, seed);
}

uint64_t shape_def_hash(const ShapeDef *copy) {
    uint64_t head[] = {copy->kind, copy->loop, copy->count, copy->columns,
                       word_of_real(copy->radius)};
    uint64_t hash = hash_point(copy->size, hash_words(head, 0));
    if (copy->kind == SHAPE_TILES)
        return copy->tiles ? hash_bytes(copy->tiles, array_bytes(copy), hash) : hash;
    for (uint32_t i = 0; i < point_count(copy); i++)
        hash = hash_point(copy->points[i], hash);
    for (uint32_t i = 0; copy->kind == SHAPE_COMPOUND && i < copy->count; i++) {
        const ShapeChild *child = &copy->children[i];
        uint64_t words[] = {shape_def_hash(&child->def), word_of_real(child->angle)};
        hash = hash_point(child->offset, hash_words(words, hash));
        MaterialWords material = words_of(&child->material);
        if (material_is_given(&child->material))
            hash = hash_words(material.words, hash);
    }
    return hash;
}
