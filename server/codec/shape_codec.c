#include "codec/shape_codec.h"

#include "codec/tile_codec.h"
#include "geometry/shapes/shape_def.h"

// Builds a ShapeDef. What it means is for shape_create to check; this only keeps a small message
// from asking for a great deal of memory.
typedef struct ShapeReader {
    Heap *heap;
    Error *error;
    ARRAY(void *) blocks;
    size_t tiles;
} ShapeReader;

static void *allocate_scratch(ShapeReader *reader, size_t count, size_t item_bytes) {
    void *block = heap_alloc(reader->heap, count, item_bytes);
    if (block && array_push(reader->heap, &reader->blocks, block))
        return block;
    heap_free(block);
    (void)error_out_of_memory(reader->error);
    return NULL;
}

static bool read_rect(ShapeReader *reader, const Value *value, ShapeDef *def) {
    double numbers[4];
    if (!value_reals(value, RANGE_COORDINATE, numbers, 4, reader->error))
        return false;
    Vec2 *corner = allocate_scratch(reader, 1, sizeof *corner);
    if (!corner)
        return false;
    *corner = (Vec2){numbers[0], numbers[1]};
    def->points = corner;
    def->count = 1;
    def->size = (Vec2){numbers[2], numbers[3]};
    return true;
}

static bool read_points(ShapeReader *reader, const Value *value, ShapeDef *def) {
    List list;
    if (!value_list(value, &list, reader->error))
        return false;
    if ((def->kind == SHAPE_SEGMENT || def->kind == SHAPE_CAPSULE) && list.count != 2)
        return value_fail(reader->error, "must be 2 points, not %u", list.count);
    Vec2 *points = allocate_scratch(reader, list.count, sizeof *points);
    if (!points)
        return false;
    for (uint32_t i = 0; i < list.count; i++)
        if (!value_vec(&list.items[i], RANGE_COORDINATE, &points[i], reader->error))
            return error_in_item(reader->error, i);
    def->points = points;
    def->count = list.count;
    return true;
}

static bool read_tiles(ShapeReader *reader, const Value *value, ShapeDef *def) {
    List rows;
    if (!value_list(value, &rows, reader->error))
        return false;
    size_t columns = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        Bytes text;
        if (!value_text(&rows.items[i], &text, reader->error))
            return error_in_item(reader->error, i);
        size_t width = tiles_of_text(text, NULL);
        columns = width > columns ? width : columns;
    }
    reader->tiles += columns * rows.count;
    if (reader->tiles > LIMIT_SHAPE_TILES)
        return error_set(reader->error, ERROR_LIMIT, ": more than %d tiles", LIMIT_SHAPE_TILES);
    char *tiles = allocate_scratch(reader, rows.count, columns);
    if (!tiles)
        return false;
    memset(tiles, '.', columns * rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        tiles_of_text((Bytes){rows.items[i].via.str.ptr, rows.items[i].via.str.size},
                      tiles + i * columns);
    def->tiles = tiles;
    def->count = rows.count;
    def->columns = (uint32_t)columns;
    return true;
}

static void read_optional(Args *args, const char *key, Range range, OptionalReal *number) {
    number->given = args_real(args, key, range, &number->value);
}

static void read_material(Args *args, Material *material) {
    read_optional(args, "density", RANGE(LIMIT_DENSITY_MIN, LIMIT_DENSITY_MAX), &material->density);
    read_optional(args, "friction", RANGE_COEFFICIENT, &material->friction);
    read_optional(args, "restitution", RANGE_COEFFICIENT, &material->restitution);
}

static bool read_def(ShapeReader *reader, Args *args, ShapeDef *def);

static bool read_children(ShapeReader *reader, const Value *value, ShapeDef *def) {
    List list;
    if (!value_list(value, &list, reader->error))
        return false;
    if (list.count > LIMIT_SHAPE_PARTS)
        return error_set(reader->error, ERROR_LIMIT, ": more than %d parts", LIMIT_SHAPE_PARTS);
    ShapeChild *children = allocate_scratch(reader, list.count, sizeof *children);
    if (!children)
        return false;
    for (uint32_t i = 0; i < list.count; i++) {
        Args args = args_open(&list.items[i], reader->error);
        args_vec(&args, "offset", &children[i].offset);
        args_real(&args, "angle", RANGE_COORDINATE, &children[i].angle);
        read_material(&args, &children[i].material);
        if (!read_def(reader, &args, &children[i].def))
            return error_in_item(reader->error, i);
    }
    def->children = children;
    def->count = list.count;
    return true;
}

// The value under the kind's own key.
static bool read_body(ShapeReader *reader, const Value *value, ShapeDef *def) {
    switch (def->kind) {
    case SHAPE_CIRCLE:
        return value_real(value, RANGE_COORDINATE, &def->radius, reader->error);
    case SHAPE_BOX:
        return value_vec(value, RANGE_COORDINATE, &def->size, reader->error);
    case SHAPE_RECT:
        return read_rect(reader, value, def);
    case SHAPE_TILES:
        return read_tiles(reader, value, def);
    case SHAPE_COMPOUND:
        return read_children(reader, value, def);
    default:
        return read_points(reader, value, def);
    }
}

static void read_options(Args *args, ShapeDef *def) {
    if (def->kind == SHAPE_CAPSULE) {
        args_require(args, "radius");
        args_real(args, "radius", RANGE_COORDINATE, &def->radius);
    } else if (def->kind == SHAPE_BOX || def->kind == SHAPE_RECT || def->kind == SHAPE_POLYGON) {
        args_real(args, "radius", RANGE_COORDINATE, &def->radius);
    } else if (def->kind == SHAPE_CHAIN) {
        args_bool(args, "loop", &def->loop);
    } else if (def->kind == SHAPE_TILES) {
        args_require(args, "size");
        args_vec(args, "size", &def->size);
    }
}

static bool read_def(ShapeReader *reader, Args *args, ShapeDef *def) {
    const Value *body = NULL;
    for (ShapeKind kind = 0; kind <= SHAPE_COMPOUND; kind++) {
        const Value *value = args_take(args, shape_kind_name(kind));
        if (!value)
            continue;
        if (body)
            return value_fail(reader->error, "cannot be both %s and %s", shape_kind_name(def->kind),
                              shape_kind_name(kind));
        body = value;
        def->kind = kind;
    }
    read_options(args, def);
    if (!args_close(args))
        return false;
    if (!body)
        return value_fail(reader->error, "needs one of circle, box, rect, segment, capsule, "
                                         "polygon, chain, tiles, compound");
    return args_check(args, shape_kind_name(def->kind), read_body(reader, body, def));
}

Shape *shape_read(const Value *value, Heap *heap, Error *error) {
    ShapeReader reader = {.heap = heap, .error = error};
    ShapeDef def = {0};
    Args args = args_open(value, error);
    Shape *shape = read_def(&reader, &args, &def) ? shape_create(heap, &def, error) : NULL;
    for (size_t i = 0; i < reader.blocks.count; i++)
        heap_free(reader.blocks.items[i]);
    array_free(&reader.blocks);
    return shape;
}

Shape *args_shape(Args *args, const char *key, Heap *heap) {
    const Value *value = args_take(args, key);
    if (!value)
        return NULL;
    Shape *shape = shape_read(value, heap, args->error);
    args_check(args, key, shape != NULL);
    return shape;
}

static void write_def(Output *out, const ShapeDef *def, const TileChunks *chunks,
                      uint32_t extra_pairs);

static void write_optional(Output *out, const char *key, OptionalReal number) {
    if (!number.given)
        return;
    output_string(out, key);
    output_real(out, number.value);
}

static void write_child(Output *out, const ShapeChild *child) {
    const Material *own = &child->material;
    bool shifted = !vec_is_zero(child->offset);
    bool turned = child->angle != 0;
    write_def(out, &child->def, NULL,
              (uint32_t)shifted + turned + own->density.given + own->friction.given +
                  own->restitution.given);
    if (shifted) {
        output_string(out, "offset");
        output_vec(out, child->offset);
    }
    write_optional(out, "angle", (OptionalReal){child->angle, turned});
    write_optional(out, "density", own->density);
    write_optional(out, "friction", own->friction);
    write_optional(out, "restitution", own->restitution);
}

static void write_items(Output *out, const ShapeDef *def) {
    output_array(out, def->count);
    for (size_t i = 0; i < def->count; i++) {
        if (def->kind == SHAPE_TILES)
            output_text(out, (Bytes){def->tiles + i * def->columns, def->columns});
        else if (def->kind == SHAPE_COMPOUND)
            write_child(out, &def->children[i]);
        else
            output_vec(out, def->points[i]);
    }
}

static void write_rows(Output *out, const ShapeDef *def, const TileChunks *chunks) {
    char *tiles = heap_alloc(out->heap, def->columns, 1);
    out->failed |= !tiles;
    output_array(out, def->count);
    for (uint32_t row = 0; tiles && row < def->count; row++) {
        tile_chunks_read_row(chunks, row, tiles);
        output_text(out, (Bytes){tiles, def->columns});
    }
    heap_free(tiles);
}

static void write_body(Output *out, const ShapeDef *def) {
    if (def->kind == SHAPE_CIRCLE) {
        output_real(out, def->radius);
    } else if (def->kind == SHAPE_BOX) {
        output_vec(out, def->size);
    } else if (def->kind == SHAPE_RECT) {
        output_array(out, 4);
        output_real(out, def->points[0].x);
        output_real(out, def->points[0].y);
        output_real(out, def->size.x);
        output_real(out, def->size.y);
    } else {
        write_items(out, def);
    }
}

static void write_def(Output *out, const ShapeDef *def, const TileChunks *chunks,
                      uint32_t extra_pairs) {
    bool has_radius = def->kind != SHAPE_CIRCLE && def->radius > 0;
    bool has_option = has_radius || def->kind == SHAPE_TILES || def->loop;
    output_map(out, 1 + has_option + extra_pairs);
    output_string(out, shape_kind_name(def->kind));
    if (chunks)
        write_rows(out, def, chunks);
    else
        write_body(out, def);
    if (has_radius) {
        output_string(out, "radius");
        output_real(out, def->radius);
    } else if (def->kind == SHAPE_TILES) {
        output_string(out, "size");
        output_vec(out, def->size);
    } else if (def->loop) {
        output_string(out, "loop");
        output_bool(out, true);
    }
}

void shape_write(Output *out, const Shape *shape) {
    write_def(out, &shape->def, shape->def.kind == SHAPE_TILES ? shape_tile_chunks(shape) : NULL,
              0);
}

const char *shape_rules_2_field(const Shape *shape) {
    if (shape->features & SHAPE_HAS_ROUNDING)
        return "shape (a radius on a box or polygon)";
    if (shape->features & SHAPE_HAS_MATERIALS)
        return "shape (a part with its own material)";
    if (shape_is_edited(shape))
        return "shape (an edited tile map)";
    return shape->features & SHAPE_IS_WELDED ? "shape (a polygon that touches itself)" : NULL;
}
