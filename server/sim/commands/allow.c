#include "sim/commands/allow.h"

#include "sim/state.h"

#include <inttypes.h>

enum {
    METHOD_MAX_BYTES = 31,
    ENTRIES_MAX = 1024,
};

typedef struct Entry {
    char method[METHOD_MAX_BYTES + 1];
    bool every_id;
    U32Array ids;
    FieldSet fields;
} Entry;

struct Allow {
    size_t count;
    Entry entries[];
};

// The names that `fields` may hold: a sprite's or a joint's, or else the call's own arguments.
static const FieldTable *narrowing_table(CommandKind kind) {
    if (kind == COMMAND_SPRITE_SET)
        return &sprite_table;
    return kind == COMMAND_JOINT_SET ? &joint_table : command_table(kind);
}

static bool read_fields(List names, CommandKind kind, FieldSet *fields, Error *error) {
    // The arguments that a call cannot do without are always allowed.
    *fields = command_required_fields(kind);
    for (uint32_t i = 0; i < names.count; i++) {
        Bytes name;
        if (!value_text(&names.items[i], &name, error))
            return error_in_item(error, i);
        int row = fields_find(narrowing_table(kind), name);
        if (row < 0)
            return error_set(error, ERROR_INVALID, "[%u]: %s has no field \"%s\"", i,
                             command_method(kind), bytes_excerpt(name).text);
        *fields |= FIELD_BIT(row);
    }
    return true;
}

static bool refuse_name(Bytes name, Error *error) {
    return value_fail(error, "\"%s\" is no method", bytes_excerpt(name).text);
}

static bool read_method(const Value *value, Entry *entry, Error *error) {
    Bytes method;
    if (!value_text(value, &method, error))
        return false;
    if (method.size > METHOD_MAX_BYTES || memchr(method.start, 0, method.size))
        return refuse_name(method, error);
    memcpy(entry->method, method.start, method.size);
    return true;
}

static bool read_entry(const Value *value, Heap *heap, Entry *entry, Error *error) {
    entry->every_id = true;
    entry->fields = ~(FieldSet)0;
    if (value_is_text(value))
        return read_method(value, entry, error);

    Args args = args_open(value, error);
    args_require(&args, "method");
    const Value *method = args_take(&args, "method");
    if (method)
        args_check(&args, "method", read_method(method, entry, error));
    entry->every_id = !args_ids(&args, "ids", heap, &entry->ids);
    List names;
    bool has_fields = args_list(&args, "fields", &names);
    if (!args_close(&args))
        return false;

    CommandKind kind;
    bool is_command = command_kind_of(bytes_of(entry->method), &kind);
    if (!entry->every_id &&
        (!is_command || (kind > COMMAND_JOINT_REMOVE && !command_has_player(kind))))
        return args_fail(&args, ERROR_INVALID, "ids", "narrow only changes to sprites and joints");
    if (has_fields && !is_command)
        return args_fail(&args, ERROR_INVALID, "fields", "narrow only calls that change a room");
    return !has_fields ||
           args_check(&args, "fields", read_fields(names, kind, &entry->fields, error));
}

Allow *allow_read(const Value *list, Heap *heap, Error *error) {
    List entries;
    if (!value_list(list, &entries, error))
        return NULL;
    if (entries.count > ENTRIES_MAX) {
        error_write(error, ERROR_LIMIT, ": more than %d entries", ENTRIES_MAX);
        return NULL;
    }
    Allow *allow = heap_alloc(heap, 1, sizeof(Allow) + entries.count * sizeof(Entry));
    if (!allow) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    allow->count = entries.count;
    for (uint32_t i = 0; i < entries.count; i++) {
        if (!read_entry(&entries.items[i], heap, &allow->entries[i], error)) {
            error_add_index(error, i);
            allow_destroy(allow);
            return NULL;
        }
    }
    return allow;
}

void allow_destroy(Allow *allow) {
    for (size_t i = 0; allow && i < allow->count; i++)
        array_free(&allow->entries[i].ids);
    heap_free(allow);
}

bool allow_check_names(const Allow *allow, MethodTest *is_method, Error *error) {
    for (size_t i = 0; i < allow->count; i++) {
        Bytes name = bytes_of(allow->entries[i].method);
        if (!is_method(name))
            return refuse_name(name, error) || error_in_item(error, i);
    }
    return true;
}

bool allow_method(const Allow *allow, const char *method, Error *error) {
    if (!allow)
        return true;
    for (size_t i = 0; i < allow->count; i++)
        if (strcmp(allow->entries[i].method, method) == 0)
            return true;
    return error_set(error, ERROR_DENIED, "%s is not allowed", method);
}

// `id` is a sprite's, a joint's or a player, or 0 for a call that has none.
static bool allow_change(const Allow *allow, CommandKind kind, uint64_t id, FieldSet fields,
                         Error *error) {
    const char *method = command_method(kind);
    bool named = false;
    for (size_t i = 0; i < allow->count; i++) {
        const Entry *entry = &allow->entries[i];
        if (strcmp(entry->method, method) == 0 &&
            (entry->every_id || (id <= UINT32_MAX && ids_contain(&entry->ids, (uint32_t)id)))) {
            named = true;
            fields &= ~entry->fields;
        }
    }
    if (!named)
        return error_set(error, ERROR_DENIED, "%s is not allowed for id %" PRIu64, method, id);
    if (!fields)
        return true;
    const char *field = fields_name(narrowing_table(kind), fields);
    return id ? error_set(error, ERROR_DENIED, "%s of %s is not allowed for id %" PRIu64, method,
                          field, id)
              : error_set(error, ERROR_DENIED, "%s of %s is not allowed", method, field);
}

static bool allow_items(const Allow *allow, const Command *command, Error *error) {
    CommandKind kind = command->kind;
    bool allowed = true;
    for (size_t i = 0; allowed && i < command->sprites.count; i++) {
        const SpritePatch *patch = &command->sprites.items[i];
        allowed = allow_change(allow, kind, patch->sprite.id, patch->fields, error);
    }
    for (size_t i = 0; allowed && i < command->joints.count; i++) {
        const JointPatch *patch = &command->joints.items[i];
        allowed = allow_change(allow, kind, patch->joint.id, patch->fields, error);
    }
    for (size_t i = 0; allowed && i < command->moves.count; i++)
        allowed = allow_change(allow, kind, command->moves.items[i].id, command->fields, error);
    for (size_t i = 0; allowed && i < command->ids.count; i++)
        allowed = allow_change(allow, kind, command->ids.items[i], command->fields, error);
    return allowed;
}

static bool allow_timed_calls(const Allow *allow, const Command *timer, Error *error) {
    for (size_t i = 0; i < timer->calls.count; i++)
        if (!allow_command(allow, timer->calls.items[i], error))
            return error_prefix(error, "timer \"%s\": ", bytes_excerpt(bytes_of(timer->name)).text);
    return true;
}

bool allow_command(const Allow *allow, const Command *command, Error *error) {
    if (!allow || command->kind == COMMAND_INPUT_RAN_OUT)
        return true;
    if (!allow_method(allow, command_method(command->kind), error))
        return false;
    if (command->id == 0 && command->kind <= COMMAND_JOINT_REMOVE)
        return allow_items(allow, command, error);
    uint64_t id = command_has_player(command->kind) ? (uint64_t)command->player : command->id;
    return allow_change(allow, command->kind, id, command->fields, error) &&
           allow_timed_calls(allow, command, error);
}

bool allow_scheduled(const Allow *allow, const Sim *sim, Error *error) {
    const Schedule *schedule = &sim->schedule;
    for (size_t i = 0; i < schedule->timers.count; i++)
        if (!allow_timed_calls(allow, schedule->timers.items[i].set, error))
            return false;
    for (size_t i = 0; i < schedule->waiting.all.count; i++)
        if (!allow_command(allow, schedule->waiting.all.items[i].command, error))
            return error_prefix(error, "a waiting call: ");
    return true;
}
