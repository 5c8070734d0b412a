#include "sim/commands/command_fields.h"

#include "codec/game_value.h"
#include "sim/commands/types.h"

_Static_assert(sizeof(PackedMove) == 16, "moves are copied as they lie in a message");

static bool read_bounded_list(const Value *value, uint32_t limit, List *list, Error *error) {
    return value_list(value, list, error) &&
           (list->count <= limit || error_set(error, ERROR_LIMIT, ": more than %u", limit));
}

static bool read_patch(const FieldReader *reader, const Value *value, const FieldTable *table,
                       void *record, FieldSet *fields) {
    Args args = args_open(value, reader->error);
    args_require(&args, "id");
    *fields = fields_read(table, &args, reader->heap, record);
    return args_close(&args);
}

static bool read_sprites(const FieldReader *reader, const Value *value, void *record) {
    Command *command = record;
    List list;
    if (!read_bounded_list(value, LIMIT_SPRITES, &list, reader->error))
        return false;
    if (!array_reserve(reader->heap, &command->sprites, list.count))
        return error_out_of_memory(reader->error);
    for (uint32_t i = 0; i < list.count; i++) {
        SpritePatch *patch = &command->sprites.items[command->sprites.count++];
        *patch = (SpritePatch){0};
        if (!read_patch(reader, &list.items[i], &sprite_table, &patch->sprite, &patch->fields))
            return error_in_item(reader->error, i);
        patch->fields &= ~SPRITE_RESULT_FIELDS;
    }
    return true;
}

static void write_sprites(Output *out, const void *record) {
    const Command *command = record;
    output_array(out, command->sprites.count);
    for (size_t i = 0; i < command->sprites.count; i++) {
        const SpritePatch *patch = &command->sprites.items[i];
        fields_write(out, &sprite_table, &patch->sprite, patch->fields);
    }
}

const FieldType field_sprites = {.read = read_sprites, .write = write_sprites};

static bool read_joints(const FieldReader *reader, const Value *value, void *record) {
    Command *command = record;
    List list;
    if (!read_bounded_list(value, LIMIT_JOINTS, &list, reader->error))
        return false;
    if (!array_reserve(reader->heap, &command->joints, list.count))
        return error_out_of_memory(reader->error);
    for (uint32_t i = 0; i < list.count; i++) {
        JointPatch *patch = &command->joints.items[command->joints.count++];
        *patch = (JointPatch){0};
        if (!read_patch(reader, &list.items[i], &joint_table, &patch->joint, &patch->fields))
            return error_in_item(reader->error, i);
        patch->fields &= ~JOINT_RESULT_FIELDS;
    }
    return true;
}

static void write_joints(Output *out, const void *record) {
    const Command *command = record;
    output_array(out, command->joints.count);
    for (size_t i = 0; i < command->joints.count; i++) {
        const JointPatch *patch = &command->joints.items[i];
        fields_write(out, &joint_table, &patch->joint, patch->fields);
    }
}

const FieldType field_joints = {.read = read_joints, .write = write_joints};

static bool check_move(PackedMove *move, Error *error) {
    // Adding 0 turns -0 into 0.
    *move = (PackedMove){move->id, move->x + 0.0F, move->y + 0.0F, move->angle + 0.0F};
    return (range_check(RANGE_ID, move->id, error) || error_in_field(error, "id")) &&
           (range_check(RANGE_COORDINATE, move->x, error) || error_in_field(error, "x")) &&
           (range_check(RANGE_COORDINATE, move->y, error) || error_in_field(error, "y")) &&
           (range_check(RANGE_COORDINATE, move->angle, error) || error_in_field(error, "angle"));
}

static bool read_moves(const FieldReader *reader, const Value *value, void *record) {
    Command *command = record;
    Bytes packed;
    if (!value_bytes(value, &packed, reader->error))
        return false;
    if (packed.size % sizeof(PackedMove) != 0)
        return value_fail(reader->error, "%zu bytes are no whole number of %zu-byte records",
                          packed.size, sizeof(PackedMove));
    size_t count = packed.size / sizeof(PackedMove);
    if (count > LIMIT_SPRITES)
        return error_set(reader->error, ERROR_LIMIT, ": more than %d records", LIMIT_SPRITES);
    if (!array_reserve(reader->heap, &command->moves, count))
        return error_out_of_memory(reader->error);
    command->moves.count = count;
    for (size_t i = 0; i < count; i++) {
        memcpy(&command->moves.items[i], packed.start + i * sizeof(PackedMove), sizeof(PackedMove));
        if (!check_move(&command->moves.items[i], reader->error))
            return error_in_item(reader->error, i);
    }
    return true;
}

static void write_moves(Output *out, const void *record) {
    const Command *command = record;
    output_bin(out, (Bytes){(const char *)command->moves.items,
                            command->moves.count * sizeof(PackedMove)});
}

const FieldType field_moves = {.read = read_moves, .write = write_moves};

static bool read_cells(const FieldReader *reader, const Value *value, void *field) {
    return cells_read(value, reader->heap, field, reader->error);
}

static void write_cells(Output *out, const void *field) {
    cells_write(out, field);
}

const FieldType field_cells = {.read = read_cells, .write = write_cells};

static bool read_ids(const FieldReader *reader, const Value *value, void *record) {
    return value_ids(value, reader->heap, &((Command *)record)->ids, reader->error);
}

static void write_ids(Output *out, const void *record) {
    output_ids(out, &((const Command *)record)->ids);
}

const FieldType field_ids = {.read = read_ids, .write = write_ids};

static bool read_name(const FieldReader *reader, const Value *value, void *record) {
    Bytes name;
    if (!value_text(value, &name, reader->error))
        return false;
    if (name.size == 0 || name.size > TIMER_NAME_MAX_BYTES || memchr(name.start, 0, name.size))
        return value_fail(reader->error, "must be 1 to %d bytes of text", TIMER_NAME_MAX_BYTES);
    char **kept = &((Command *)record)->name;
    *kept = heap_alloc(reader->heap, name.size + 1, 1);
    if (!*kept)
        return error_out_of_memory(reader->error);
    memcpy(*kept, name.start, name.size);
    return true;
}

static void write_name(Output *out, const void *record) {
    output_string(out, ((const Command *)record)->name);
}

const FieldType field_name = {.read = read_name, .write = write_name};

// `false` is written back, unlike an optional field's, because it is what removes a script.
static bool read_source(const FieldReader *reader, const Value *value, void *field) {
    Bytes text;
    if (value_is_false(value))
        return true;
    if (!value_text(value, &text, reader->error))
        return false;
    if (text.size > LIMIT_SCRIPT_BYTES)
        return error_set(reader->error, ERROR_LIMIT, ": more than %d bytes", LIMIT_SCRIPT_BYTES);
    *(Blob **)field = blob_create(reader->heap, text.start, text.size);
    return *(Blob **)field || error_out_of_memory(reader->error);
}

static void write_source(Output *out, const void *field) {
    const Blob *source = *(Blob *const *)field;
    if (source)
        output_text(out, blob_bytes(source));
    else
        output_bool(out, false);
}

const FieldType field_source = {.read = read_source, .write = write_source};

static bool read_game_value(const FieldReader *reader, const Value *value, void *field) {
    *(Blob **)field = game_value_read(value, WHOLE_FLOATS_TO_INTEGERS, (size_t)reader->range.high,
                                      reader->heap, reader->error);
    return *(Blob **)field != NULL;
}

static void write_game_value(Output *out, const void *field) {
    const Blob *value = *(Blob *const *)field;
    output_raw(out, value->bytes, value->size);
}

const FieldType field_game_value = {.read = read_game_value, .write = write_game_value};

static bool read_whole(const FieldReader *reader, const Value *value, void *field) {
    return value_whole(value, reader->range, field, reader->error);
}

static void write_whole(Output *out, const void *field) {
    output_int(out, *(const int64_t *)field);
}

const FieldType field_whole = {.read = read_whole, .write = write_whole};
