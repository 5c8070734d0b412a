#include "sim/snapshot/game_section.h"

#include "codec/game_value.h"
#include "sim/commands/command_fields.h"

void game_section_write(Output *out, const Sim *sim) {
    const GameState *game = &sim->game;
    output_raw(out, &game->seed, sizeof game->seed);
    output_raw(out, &game->ids_issued, sizeof game->ids_issued);
    output_array(out, 4);
    if (game->script)
        output_text(out, script_source(game->script));
    else
        output_bool(out, false);
    game_write_data(out, game);
    game_write_players(out, game);

    size_t opened = output_open_array(out);
    size_t count = 0;
    Bytes records = output_bytes(&sim->events.records);
    output_raw(out, records.start, records.size);
    unsigned kind;
    for (Bytes value; pending_events_next(&records, &kind, &value);)
        count += 2;
    output_close(out, opened, count);
}

static bool read_script(Sim *sim, const Value *value, Error *error) {
    Blob *source = NULL;
    bool read = field_source.read(&(FieldReader){.heap = sim->heap, .error = error}, value,
                                  (void *)&source) &&
                (game_set_script(&sim->game, sim->heap, source) || error_out_of_memory(error));
    blob_release(source);
    return read;
}

static bool read_data(Sim *sim, const Value *value, Error *error) {
    Blob *data = game_value_read(value, WHOLE_FLOATS_KEPT, LIMIT_ROOM_DATA_BYTES, sim->heap, error);
    game_set_data(&sim->game, data);
    blob_release(data);
    return data != NULL;
}

static bool read_ascending(List list, int64_t *players, Error *error) {
    for (uint32_t i = 0; i < list.count; i++)
        if (!value_whole(&list.items[i], RANGE(i > 0 ? (double)players[i - 1] + 1 : 0, WHOLE_MAX),
                         &players[i], error))
            return error_in_item(error, i);
    return true;
}

static bool read_players(Sim *sim, const Value *value, Error *error) {
    List list;
    if (!value_list(value, &list, error))
        return false;
    if (list.count > LIMIT_PLAYERS)
        return value_fail(error, "more than %d", LIMIT_PLAYERS);
    int64_t *players = heap_alloc(sim->heap, list.count, sizeof *players);
    if (!players)
        return error_out_of_memory(error);
    bool read = read_ascending(list, players, error) &&
                (game_set_players(&sim->game, sim->heap, (uint64_t *)players, list.count) ||
                 error_out_of_memory(error));
    heap_free(players);
    return read;
}

// A contact or a joint only ever reaches the script, so any map will do.
static bool copy_event(const Value *event, Output *out, Error *error) {
    uint32_t kind;
    uint32_t id;
    if (!value_u32(&event[0], RANGE(0, EVENT_STILL_CRUSHED), &kind, error))
        return false;
    output_uint(out, kind);
    if (kind == HANDLER_CONTACT || kind == HANDLER_BROKEN) {
        output_value(out, &event[1]);
        return event[1].type == MSGPACK_OBJECT_MAP || value_fail(error, "must be a map");
    }
    if (!value_u32(&event[1], RANGE_ID, &id, error))
        return false;
    output_uint(out, id);
    return true;
}

static bool read_events(Sim *sim, const Value *value, Error *error) {
    List list;
    if (!value_list(value, &list, error))
        return false;
    if (list.count % 2 != 0 || (list.count > 0 && !sim->game.script))
        return value_fail(error, "must be pairs, for a script");
    Output records = {.heap = sim->heap};
    bool read = true;
    for (uint32_t i = 0; read && i < list.count; i += 2)
        read = copy_event(&list.items[i], &records, error) || error_in_item(error, i / 2);
    if (read &&
        (records.failed || !pending_events_load(&sim->events, sim->heap, output_bytes(&records))))
        read = error_out_of_memory(error);
    output_free(&records);
    return read;
}

bool game_section_read(Sim *sim, Cursor *cursor, RecordReader *records, Error *error) {
    CURSOR_READ(cursor, sim->game.seed);
    CURSOR_READ(cursor, sim->game.ids_issued);
    List record;
    if (!rules_require(world_settings(sim->world).rules, 2, "script", error) ||
        !record_read(records, cursor, &record, error))
        return false;
    if (record.count != 4)
        return error_set(error, ERROR_DAMAGED, "script: its record is incomplete");
    return (read_script(sim, &record.items[0], error) || error_in_field(error, "script")) &&
           (read_data(sim, &record.items[1], error) || error_in_field(error, "data")) &&
           (read_players(sim, &record.items[2], error) || error_in_field(error, "players")) &&
           (read_events(sim, &record.items[3], error) || error_in_field(error, "events"));
}
