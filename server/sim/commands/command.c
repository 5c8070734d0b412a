// Each kind of command is a table of its arguments, from which it is read, written and narrowed by
// `allow`. Reading checks only what needs no room. What depends on a room's state is checked when
// the command runs, which for a waiting call or a timer may be much later.
#include "sim/commands/command.h"

#include "sim/commands/command_fields.h"

#include <assert.h>

#define SLOWEST_TIMER_HZ 1e-6

static const Field set_rows[] = {{"sprites", &field_sprites, 0, RANGE_NONE}};
static const Field joint_rows[] = {{"joints", &field_joints, 0, RANGE_NONE}};
static const Field remove_rows[] = {{"ids", &field_ids, 0, RANGE_NONE}};
static const Field room_rows[] = {
    {"gravity", &field_vec, offsetof(Command, gravity), RANGE_COORDINATE},
    {"substeps", &field_u32, offsetof(Command, substeps), RANGE(1, LIMIT_SUBSTEPS)},
    {"data", &field_game_value, offsetof(Command, data), RANGE(0, LIMIT_ROOM_DATA_BYTES)},
    {"seed", &field_whole, offsetof(Command, seed), RANGE(-WHOLE_MAX, WHOLE_MAX)},
};
static const Field move_rows[] = {
    {"packed", &field_moves, 0, RANGE_NONE},
    {"teleport", &field_flag, offsetof(Command, teleport), RANGE_NONE},
};
static const Field push_rows[] = {
    {"id", &field_u32, offsetof(Command, id), RANGE_ID},
    {"impulse", &field_vec, offsetof(Command, impulse), RANGE_FORCE},
    {"force", &field_vec, offsetof(Command, force), RANGE_FORCE},
    {"torque", &field_real, offsetof(Command, torque), RANGE_FORCE},
    {"point", &field_vec, offsetof(Command, point), RANGE_COORDINATE},
};
static const Field walk_rows[] = {
    {"id", &field_u32, offsetof(Command, id), RANGE_ID},
    {"by", &field_vec, offsetof(Command, by), RANGE_COORDINATE},
    {"drop", &field_flag, offsetof(Command, drop), RANGE_NONE},
};
static const Field tile_rows[] = {
    {"id", &field_u32, offsetof(Command, id), RANGE_ID},
    {"cells", &field_cells, offsetof(Command, cells), RANGE_NONE},
};
static const Field timer_rows[] = {
    {"name", &field_name, 0, RANGE_NONE},
    {"every", &field_u32_or_none, offsetof(Command, every), RANGE(1, UINT32_MAX)},
    {"hz", &field_real, offsetof(Command, hz), RANGE(SLOWEST_TIMER_HZ, LIMIT_RATE_MAX)},
    {"times", &field_u32_or_none, offsetof(Command, times), RANGE(1, UINT32_MAX)},
    {"delay", &field_u32_or_none, offsetof(Command, delay), RANGE(1, UINT32_MAX)},
};
static const Field clear_rows[] = {
    {"order", &field_whole, offsetof(Command, cleared_order), RANGE(-WHOLE_MAX, WHOLE_MAX)},
};
static const Field script_rows[] = {
    {"source", &field_source, offsetof(Command, source), RANGE_NONE}};
static const Field input_rows[] = {
    {"player", &field_whole, offsetof(Command, player), RANGE_PLAYER},
    {"name", &field_name, 0, RANGE_NONE},
    {"args", &field_game_value, offsetof(Command, data), RANGE(0, LIMIT_INPUT_BYTES)},
};
static const Field emit_rows[] = {
    {"name", &field_name, 0, RANGE_NONE},
    {"data", &field_game_value, offsetof(Command, data), RANGE(0, LIMIT_ROOM_DATA_BYTES)},
    {"to", &field_whole, offsetof(Command, player), RANGE_PLAYER},
};
static const Field ran_out_rows[] = {{"index", &field_u32, offsetof(Command, index), RANGE_BITS}};

static const char *const late_names[] = {"next", NULL};

typedef struct CommandSpec {
    const char *method;
    FieldTable table;
    uint8_t required_rows; // the table's first ones
    bool may_wait;         // for a tick, or in a timer
    uint8_t since_rules;
} CommandSpec;

static const CommandSpec specs[COMMAND_KIND_COUNT] = {
    {"sprite.set", {set_rows, COUNT_OF(set_rows)}, 1, true, 1},
    {"sprite.remove", {remove_rows, COUNT_OF(remove_rows)}, 1, true, 1},
    {"sprite.move", {move_rows, COUNT_OF(move_rows)}, 1, true, 1},
    {"sprite.push", {push_rows, COUNT_OF(push_rows)}, 1, true, 1},
    {"sprite.walk", {walk_rows, COUNT_OF(walk_rows)}, 1, true, 1},
    {"tiles.set", {tile_rows, COUNT_OF(tile_rows)}, 2, true, 2},
    {"joint.set", {joint_rows, COUNT_OF(joint_rows)}, 1, true, 1},
    {"joint.remove", {remove_rows, COUNT_OF(remove_rows)}, 1, true, 1},
    {"room.set", {room_rows, COUNT_OF(room_rows)}, 0, true, 1},
    {"timer.set", {timer_rows, COUNT_OF(timer_rows)}, 1, false, 1},
    {"timer.remove", {timer_rows, 1}, 1, false, 1},
    {"waiting.clear", {clear_rows, COUNT_OF(clear_rows)}, 0, false, 2},
    {"script.set", {script_rows, COUNT_OF(script_rows)}, 1, false, 2},
    {"input.send", {input_rows, COUNT_OF(input_rows)}, 2, true, 2},
    {"player.join", {input_rows, 1}, 1, true, 2},
    {"player.leave", {input_rows, 1}, 1, true, 2},
    {"room.emit", {emit_rows, COUNT_OF(emit_rows)}, 1, false, 1},
    {"input.ran_out", {ran_out_rows, COUNT_OF(ran_out_rows)}, 1, false, 2},
};

const char *command_method(CommandKind kind) {
    assert(kind < COMMAND_KIND_COUNT);
    return specs[kind].method;
}

bool command_kind_of(Bytes method, CommandKind *kind) {
    for (*kind = 0; *kind < COMMAND_KIND_COUNT; ++*kind)
        if (bytes_equal(method, specs[*kind].method))
            return true;
    return false;
}

const FieldTable *command_table(CommandKind kind) {
    return &specs[kind].table;
}

FieldSet command_required_fields(CommandKind kind) {
    return FIELD_BIT(specs[kind].required_rows) - 1;
}

bool command_may_wait(CommandKind kind) {
    return specs[kind].may_wait;
}

bool command_has_player(CommandKind kind) {
    return kind >= COMMAND_INPUT_SEND && kind <= COMMAND_PLAYER_LEAVE;
}

bool command_has(const Command *command, const char *argument) {
    int row = fields_find(command_table(command->kind), bytes_of(argument));
    assert(row >= 0);
    return command->fields & FIELD_BIT(row);
}

bool command_check_rules(const Command *command, const Rules *rules, Error *error) {
    if (rules->number == RULES_NEWEST)
        return true;
    for (size_t i = 0; i < command->sprites.count; i++) {
        const SpritePatch *patch = &command->sprites.items[i];
        if (!sprite_check_rules(&patch->sprite, patch->fields, rules, error))
            return error_in_item(error, i) || error_in_field(error, "sprites");
    }
    for (size_t i = 0; i < command->joints.count; i++)
        if (!joint_check_rules(&command->joints.items[i].joint, rules, error))
            return error_in_item(error, i) || error_in_field(error, "joints");
    for (size_t i = 0; i < command->calls.count; i++)
        if (!command_check_rules(command->calls.items[i], rules, error))
            return error_in_item(error, i) || error_in_field(error, "calls");
    return rules_require(rules, specs[command->kind].since_rules, specs[command->kind].method,
                         error) &&
           (command->kind != COMMAND_ROOM_SET ||
            ((!command->data || rules_require(rules, 2, "data", error)) &&
             (!command_has(command, "seed") || rules_require(rules, 2, "seed", error)))) &&
           (command->substeps == 0 || rules_require(rules, 2, "substeps", error)) &&
           (command->delay == 0 || rules_require(rules, 2, "delay", error));
}

static bool read_timed_method(const Value *value, CommandKind *kind, Error *error) {
    Bytes method;
    if (!value_text(value, &method, error))
        return error_in_item(error, 0);
    return (command_kind_of(method, kind) && specs[*kind].may_wait) ||
           value_fail(error,
                      "a timer may hold only calls that change sprites, joints or gravity, "
                      "not \"%s\"",
                      bytes_excerpt(method).text);
}

// Reads [method, args]. As in a request, the map may be wrapped in an array.
static Command *read_timed_call(const Value *value, const uint64_t *player, const char *room,
                                Heap *heap, Error *error) {
    List pair;
    if (!value_list(value, &pair, error) || pair.count != 2) {
        (void)value_fail(error, "must be [method, args]");
        return NULL;
    }
    CommandKind kind;
    if (!read_timed_method(&pair.items[0], &kind, error))
        return NULL;
    const Value *map = &pair.items[1];
    if (map->type == MSGPACK_OBJECT_ARRAY && map->via.array.size == 1)
        map = map->via.array.ptr;

    Args args = args_open(map, error);
    Bytes named;
    if (args_text(&args, "room", &named) && !(room && bytes_equal(named, room)))
        args_fail(&args, ERROR_INVALID, "room", "a timer acts only on its own room");
    if (args_has(&args, "at"))
        args_fail(&args, ERROR_INVALID, "at", "a timer's calls run when it fires");
    return command_read_as(player, kind, &args, room, heap);
}

static bool read_timed_calls(Command *timer, List list, const uint64_t *player, const char *room,
                             Heap *heap, Error *error) {
    if (list.count > LIMIT_WAITING_CALLS)
        return error_set(error, ERROR_LIMIT, ": more than %d", LIMIT_WAITING_CALLS);
    if (!array_reserve(heap, &timer->calls, list.count))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < list.count; i++) {
        Command *call = read_timed_call(&list.items[i], player, room, heap, error);
        if (!call)
            return error_in_item(error, i);
        timer->calls.items[timer->calls.count++] = call;
    }
    return true;
}

// A timer with a delay and no period fires once.
static bool has_valid_period(const Command *timer) {
    if (timer->every > 0 || timer->hz > 0)
        return timer->every == 0 || timer->hz == 0;
    return timer->delay > 0 && timer->times <= 1;
}

static bool read_arguments(Command *command, Args *args, const uint64_t *player, const char *room,
                           Heap *heap) {
    const CommandSpec *spec = &specs[command->kind];
    bool is_own = player && command_has_player(command->kind); // its first row is `player`
    if (is_own)
        command->player = (int64_t)*player;
    for (uint32_t row = is_own; row < spec->required_rows; row++)
        args_require(args, spec->table.rows[row].name);
    FieldSet given = fields_read(&spec->table, args, heap, command) | (is_own ? FIELD_BIT(0) : 0);
    command->fields = fields_present(&spec->table, command, given);
    if (spec->may_wait) {
        command->waits = args_u64(args, "at", RANGE_TICK, &command->at);
        args_whole(args, "order", RANGE(-WHOLE_MAX, WHOLE_MAX), &command->order);
        command->may_be_late = args_choice(args, "late", late_names, &(int){0});
    }
    List calls;
    if (command->kind == COMMAND_TIMER_SET && args_list(args, "calls", &calls))
        args_check(args, "calls",
                   read_timed_calls(command, calls, player, room, heap, args->error));
    if (!args_close(args))
        return false;

    if (command->order != 0 && !command->waits)
        return args_fail(args, ERROR_INVALID, "order", "means nothing without at");
    if (command->may_be_late && !command->waits)
        return args_fail(args, ERROR_INVALID, "late", "means nothing without at");
    if (command->kind == COMMAND_TIMER_SET && !has_valid_period(command))
        return args_fail(args, ERROR_INVALID, "every", "give either every or hz");
    if (is_own && (uint64_t)command->player != *player)
        return args_fail(args, ERROR_DENIED, "player", "the token is for another player");
    if (player && command->waits)
        command->order = (int64_t)*player;
    return true;
}

Command *command_read(CommandKind kind, Args *args, const char *room, Heap *heap) {
    return command_read_as(NULL, kind, args, room, heap);
}

Command *command_read_as(const uint64_t *player, CommandKind kind, Args *args, const char *room,
                         Heap *heap) {
    if (args->failed)
        return NULL;
    Command *command = heap_alloc(heap, 1, sizeof *command);
    if (!command) {
        args->failed = !error_out_of_memory(args->error);
        return NULL;
    }
    command->references = 1;
    command->kind = kind;
    if (read_arguments(command, args, player, room, heap))
        return command;
    command_release(command);
    return NULL;
}

void command_set_arrival(Command *command, uint64_t now) {
    assert(command->references == 1);
    if (command->may_be_late && command->at <= now)
        command->at = now + 1;
}

const Command *command_input_ran_out(Command *command, uint32_t index) {
    *command = (Command){.kind = COMMAND_INPUT_RAN_OUT, .fields = FIELD_BIT(0), .index = index};
    return command;
}

Command *command_retain(Command *command) {
    assert(command->references > 0);
    command->references++;
    return command;
}

void command_release(Command *command) {
    if (!command || --command->references > 0)
        return;
    for (size_t i = 0; i < command->sprites.count; i++) {
        shape_release(command->sprites.items[i].sprite.traits.shape);
        blob_release(command->sprites.items[i].sprite.traits.data);
    }
    for (size_t i = 0; i < command->calls.count; i++)
        command_release(command->calls.items[i]);
    array_free(&command->sprites);
    array_free(&command->joints);
    array_free(&command->moves);
    array_free(&command->cells);
    array_free(&command->calls);
    array_free(&command->ids);
    blob_release(command->source);
    blob_release(command->data);
    heap_free(command->name);
    if (command->lease)
        command->lease->end(command->lease);
    heap_free(command);
}

static void write_timed_calls(Output *out, const Command *timer) {
    output_array(out, timer->calls.count);
    for (size_t i = 0; i < timer->calls.count; i++) {
        output_array(out, 2);
        output_string(out, command_method(timer->calls.items[i]->kind));
        command_write(out, timer->calls.items[i]);
    }
}

void command_write_with(Output *out, const Command *command, size_t extra_pairs) {
    bool has_order = command->order != 0;
    bool has_calls = command->calls.count > 0;
    output_map(out, fields_count(command->fields) + command->waits + has_order + has_calls +
                        extra_pairs);
    fields_write_pairs(out, command_table(command->kind), command, command->fields);
    if (command->waits) {
        output_string(out, "at");
        output_uint(out, command->at);
    }
    if (has_order) {
        output_string(out, "order");
        output_int(out, command->order);
    }
    if (has_calls) {
        output_string(out, "calls");
        write_timed_calls(out, command);
    }
}

void command_write(Output *out, const Command *command) {
    command_write_with(out, command, 0);
}

Command *command_load(List record, Heap *heap, Error *error) {
    assert(record.count >= 3);
    const Value *items = record.items;
    Bytes method;
    List wrapped;
    CommandKind kind;
    if (!value_bytes(&items[1], &method, error) || !command_kind_of(method, &kind) ||
        !value_list(&items[2], &wrapped, error) || wrapped.count != 1) {
        error_write(error, ERROR_DAMAGED, "not a call that changes a room");
        return NULL;
    }
    Args args = args_open(wrapped.items, error);
    Command *command = command_read(kind, &args, NULL, heap);
    args_check(&args, specs[kind].method, command != NULL);
    return command;
}

void command_store(Output *out, const Command *command) {
    enum {
        NOTIFICATION = 2
    };
    output_array(out, 3);
    output_uint(out, NOTIFICATION);
    output_string(out, command_method(command->kind));
    output_array(out, 1);
    command_write(out, command);
}
