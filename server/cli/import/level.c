#include "cli/import/level.h"

#include "cli/lookup.h"
#include "codec/shape_codec.h"
#include "rpc/json/json.h"

#include <stdarg.h>

enum {
    MAX_CELLS = 1 << 26,
    USUAL_MESSAGE_BYTES = 64 << 20, // the default of --max-message
    DATA_MAX_DEPTH = 24,            // a call wraps it in more levels, and a message may have 32
};

void level_note(Level *level, const ItemLabel *label, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (label && label->level.size > 0)
        output_format(&level->notes, "level \"%s\": ", bytes_excerpt(label->level).text);
    if (label)
        output_format(&level->notes, "layer \"%s\": ", bytes_excerpt(label->layer).text);
    output_format(&level->notes, "%s\n", text);
}

bool level_count_cells(Level *level, uint64_t columns, uint64_t rows, Error *error) {
    level->cells_read += columns * rows;
    return level->cells_read <= MAX_CELLS ||
           error_set(error, ERROR_LIMIT, "the chosen layers have over %d cells", MAX_CELLS);
}

// The most that a client's encoding of it can take. One that is nested too deep never fits.
static size_t encoded_bytes(const Value *value, int depth) {
    size_t total = 3;
    if (depth > DATA_MAX_DEPTH)
        return LIMIT_DATA_BYTES + 1;
    switch (value->type) {
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
        return value->via.str.size +
               (value->via.str.size < 32 && value->type == MSGPACK_OBJECT_STR ? 1 : 3);
    case MSGPACK_OBJECT_ARRAY:
        for (uint32_t i = 0; i < value->via.array.size; i++)
            total += encoded_bytes(&value->via.array.ptr[i], depth + 1);
        return total;
    case MSGPACK_OBJECT_MAP:
        for (uint32_t i = 0; i < value->via.map.size; i++)
            total += encoded_bytes(&value->via.map.ptr[i].key, depth + 1) +
                     encoded_bytes(&value->via.map.ptr[i].val, depth + 1);
        return total;
    case MSGPACK_OBJECT_NIL:
    case MSGPACK_OBJECT_BOOLEAN:
        return 1;
    default:
        return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 < 128 ? 1 : 9;
    }
}

static Value data_of(const ItemLabel *label, Value properties, ValuePool *pool) {
    Value data = pool_map(pool, 6);
    if (label->is_object) {
        map_append(&data, "name", value_of_text(label->name));
        map_append(&data, "class", value_of_text(label->class));
        map_append(&data, "properties", properties);
    }
    if (label->id.type != MSGPACK_OBJECT_NIL)
        map_append(&data, "object", label->id);
    map_append(&data, "layer", value_of_text(label->layer));
    if (label->level.size > 0)
        map_append(&data, "level", value_of_text(label->level));
    return data;
}

// Keeps the properties that fit in a sprite's data, in their order, and notes each of the others.
static bool fit_data(Level *level, const ItemLabel *label, uint64_t id, Value *data, Error *error) {
    ValuePool *pool = &level->scratch;
    msgpack_object_map all = label->is_object ? label->properties.via.map : (msgpack_object_map){0};
    Value kept = pool_map(pool, all.size);
    *data = data_of(label, kept, pool);
    size_t used = encoded_bytes(data, 0);
    if (used > LIMIT_DATA_BYTES)
        return error_set(error, ERROR_LIMIT, "its names take over the %d bytes of a sprite's data",
                         LIMIT_DATA_BYTES);
    for (uint32_t i = 0; i < all.size; i++) {
        Bytes key = text_or_empty(&all.ptr[i].key);
        size_t more = encoded_bytes(&all.ptr[i].key, 2) + encoded_bytes(&all.ptr[i].val, 2);
        if (used + more > LIMIT_DATA_BYTES) {
            level_note(level, label,
                       "sprite %llu: the property \"%s\" is left out, as it does not fit in the "
                       "%d bytes of a sprite's data",
                       (unsigned long long)id, bytes_excerpt(key).text, LIMIT_DATA_BYTES);
            continue;
        }
        used += more;
        map_assign(&kept, key, all.ptr[i].val);
    }
    *data = data_of(label, kept, pool);
    return true;
}

static const char *list_name(const Level *level) {
    return level->wants_points ? "points" : "sprites";
}

static bool write_item(Level *level, const Value *item, Error *error) {
    if (level->written == LIMIT_SPRITES)
        return error_set(error, ERROR_LIMIT, "there are over %d %s", LIMIT_SPRITES,
                         list_name(level));
    if (level->written++ == 0)
        output_format(&level->json, "{\"%s\": [\n", list_name(level));
    else
        output_format(&level->json, ",\n");
    json_write(&level->json, item);
    level->scratch.failed |= level->json.failed || level->notes.failed;
    return pool_check(&level->scratch, error);
}

static bool check_pos(Vec2 pos, Error *error) {
    return (fabs(pos.x) <= LIMIT_COORDINATE && fabs(pos.y) <= LIMIT_COORDINATE) ||
           error_set(error, ERROR_INVALID, "it lies over %g from the origin", LIMIT_COORDINATE);
}

static bool check_shape(const Value *value, const ValuePool *pool, Error *error) {
    Shape *shape = pool_check(pool, error) ? shape_read(value, pool->heap, error) : NULL;
    if (shape)
        shape_release(shape);
    return shape != NULL;
}

static bool write_sprite(Level *level, const ItemLabel *label, Vec2 pos, double degrees,
                         Value shape, Error *error) {
    ValuePool *pool = &level->scratch;
    uint64_t id = level->first_id + level->written;
    if (id > UINT32_MAX)
        return error_set(error, ERROR_LIMIT, "the ids pass %u", UINT32_MAX);
    Value data;
    if (!check_pos(pos, error) || !check_shape(&shape, pool, error) ||
        !fit_data(level, label, id, &data, error))
        return false;
    Value sprite = pool_map(pool, 7);
    map_append(&sprite, "id", value_of_count(id));
    map_append(&sprite, "type", value_of_text(bytes_of("static")));
    map_append(&sprite, "pos", pool_vec(pool, pos));
    if (degrees != 0)
        map_append(&sprite, "angle", value_of_real(degrees / 180 * PI));
    if (label->role == ROLE_SENSOR)
        map_append(&sprite, "sensor", value_of_bool(true));
    if (label->role == ROLE_LEDGE)
        map_append(&sprite, "one_way", pool_vec(pool, (Vec2){0, -1}));
    map_append(&sprite, "data", data);
    map_append(&sprite, "shape", shape);
    return write_item(level, &sprite, error);
}

bool level_add_sprite(Level *level, const ItemLabel *label, Vec2 pos, Value shape, Error *error) {
    bool added = level->wants_points || write_sprite(level, label, pos, 0, shape, error);
    pool_reset(&level->scratch);
    return added;
}

bool level_add_point(Level *level, const ItemLabel *label, Vec2 pos, Error *error) {
    level->points_left_out += !level->wants_points;
    Value point = pool_map(&level->scratch, 2);
    map_append(&point, "pos", pool_vec(&level->scratch, pos));
    map_append(&point, "data", data_of(label, label->properties, &level->scratch));
    bool added =
        !level->wants_points || (check_pos(pos, error) && write_item(level, &point, error));
    pool_reset(&level->scratch);
    return added;
}

static bool write_figures(Level *level, const ItemLabel *label, Vec2 pos, double angle,
                          const Figure *figures, size_t count, Error *error) {
    ValuePool *pool = &level->scratch;
    Value parts = pool_list(pool, count);
    for (size_t i = 0; i < count; i++) {
        Vec2 offset;
        Value part = figure_shape(&figures[i], pool, &offset);
        if (count == 1)
            return write_sprite(level, label, affine_apply(affine_of_pose(pos, angle), offset),
                                angle, part, error);
        if (!vec_is_zero(offset))
            map_append(&part, "offset", pool_vec(pool, offset));
        list_append(&parts, part);
    }
    Value compound = pool_map(pool, 1);
    map_append(&compound, "compound", parts);
    return write_sprite(level, label, pos, angle, compound, error);
}

bool level_add_figures(Level *level, const ItemLabel *label, Vec2 pos, double angle,
                       const Figure *figures, size_t count, Error *error) {
    bool added =
        level->wants_points || write_figures(level, label, pos, angle, figures, count, error);
    pool_reset(&level->scratch);
    return added;
}

bool level_add_figure(Level *level, const ItemLabel *label, Vec2 pos, double angle,
                      const Figure *figure, Error *error) {
    if (!figure_is_point(figure))
        return level_add_figures(level, label, pos, angle, figure, 1, error);
    return level_add_point(level, label,
                           affine_apply(affine_of_pose(pos, angle), figure_point(figure)), error);
}

bool level_finish(Level *level, Error *error) {
    if (level->points_left_out > 0)
        level_note(level, NULL, "points are no sprites: --points prints the %zu in these layers",
                   level->points_left_out);
    if (level->json.size > USUAL_MESSAGE_BYTES)
        level_note(level, NULL, "this may be too much for one message: send it in several calls");
    if (level->written == 0) {
        level_note(level, NULL, "these layers have no %s", list_name(level));
        output_format(&level->json, "{\"%s\": [", list_name(level));
    }
    output_format(&level->json, "\n]}\n");
    return !(level->json.failed || level->notes.failed) || error_out_of_memory(error);
}

void level_free(Level *level) {
    output_free(&level->json);
    output_free(&level->notes);
    arena_free(&level->scratch.arena);
}
