#include "cli/commands/recording_io.h"
#include "cli/subcommands.h"
#include "recording/entry.h"
#include "room/packet.h"
#include "rpc/json/json.h"
#include "sim/describe.h"
#include "sim/snapshot/snapshot.h"

typedef struct Settings {
    bool json, no_state;
    uint64_t max_memory_bytes;
} Settings;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Settings, json), NULL, NULL, "print one line of JSON", 0, 0},
    {"no-state", OPTION_FLAG, offsetof(Settings, no_state), NULL, NULL,
     "leave out the state that it opens with", 0, 0},
    MEMORY_OPTION(Settings, max_memory_bytes),
    {0},
};

typedef struct Tally {
    uint64_t entries[ENTRY_END + 1];
    uint64_t calls[COMMAND_KIND_COUNT];
    uint64_t last_tick, last_hash;
    const Rules *restored_rules; // of the last restore; NULL if there is none, or it is damaged
    Sim *opening;                // NULL until it is loaded
} Tally;

static void describe_start(PacketBuilder *report, const Sim *sim) {
    const World *world = sim_world(sim);
    output_real(builder_key(report, "rate"), world_settings(world).rate);
    output_uint(builder_key(report, "start_tick"), sim_now(sim));
    output_hash(builder_key(report, "start_hash"), sim_hash(sim));
    output_uint(builder_key(report, "start_sprites"), world_sprite_count(world));
    output_uint(builder_key(report, "start_joints"), world_joint_count(world));
}

static void write_state(Output *out, Sim *sim) {
    MapBuilder state = builder_map(out);
    describe_settings(&state, sim);
    describe_world(&state, sim_world(sim));
    describe_touching(&state, sim_world(sim));
    describe_schedule(&state, sim);
    game_write_players(builder_key(&state, "players"), sim_game(sim));
    game_write_data(builder_key(&state, "data"), sim_game(sim));
    game_write_script(builder_key(&state, "script"), sim_game(sim));
    builder_close(&state);
}

// A line for each part, and for each item of a list of sprites, joints, pairs, timers or calls.
static void write_state_as_text(Output *text, const msgpack_object_map *state) {
    output_format(text, "opening:\n");
    for (uint32_t i = 0; i < state->size; i++) {
        const Value *value = &state->ptr[i].val;
        Bytes key = {state->ptr[i].key.via.str.ptr, state->ptr[i].key.via.str.size};
        const msgpack_object_array *list = &value->via.array;
        bool has_records =
            value->type == MSGPACK_OBJECT_ARRAY && list->size > 0 &&
            (list->ptr[0].type == MSGPACK_OBJECT_MAP || list->ptr[0].type == MSGPACK_OBJECT_ARRAY);
        output_format(text, "  %.*s:", (int)key.size, key.start);
        for (uint32_t j = 0; j < (has_records ? list->size : 1); j++) {
            output_format(text, has_records ? "\n    " : " ");
            json_write(text, has_records ? &list->ptr[j] : value);
        }
        output_format(text, "\n");
    }
}

static bool print_state_as_text(Sim *sim, Heap *heap, Error *error) {
    Output encoded = {.heap = heap};
    Output text = {.heap = heap};
    Document state = {0};
    write_state(&encoded, sim);
    bool decoded = (!encoded.failed || error_out_of_memory(error)) &&
                   document_from_msgpack(&state, output_bytes(&encoded), heap, error);
    if (decoded)
        write_state_as_text(&text, &state.value.via.map);
    document_free(&state);
    output_free(&encoded);
    return decoded && print_text(stdout, &text, error);
}

// Ends the report with the opening state, if there is one, and prints it.
static bool print(const Settings *settings, PacketBuilder *report, Sim *opening, Error *error) {
    bool shows_state = opening && !settings->no_state;
    if (shows_state && settings->json)
        write_state(builder_key(report, "opening"), opening);
    builder_close(report);
    return print_report(report->out, settings->json, error) &&
           (!shows_state || settings->json ||
            print_state_as_text(opening, report->out->heap, error));
}

static bool describe_opening(PacketBuilder *report, const EntryReader *reader, const Entry *entry,
                             Tally *tally, Error *error) {
    output_string(builder_key(report, "room"), reader->opening.room);
    if (reader->opening.previous[0])
        output_string(builder_key(report, "continues"), reader->opening.previous);
    tally->opening = snapshot_read(entry->snapshot, report->out->heap, BACKEND_PLAIN, error);
    if (!tally->opening)
        return false;
    describe_start(report, tally->opening);
    tally->last_hash = sim_hash(tally->opening);
    return true;
}

static bool read_entries(PacketBuilder *report, EntryReader *reader, Tally *tally, Error *error) {
    for (Entry entry = {.kind = ENTRY_OPENING}; entry.kind != ENTRY_END;) {
        if (!entry_read(reader, &entry, error) ||
            (entry.kind == ENTRY_OPENING &&
             !describe_opening(report, reader, &entry, tally, error)))
            return false;
        tally->entries[entry.kind]++;
        tally->last_tick = entry.tick;
        if (entry.kind == ENTRY_CALL)
            tally->calls[entry.command->kind]++;
        if (entry.kind == ENTRY_RESTORE)
            tally->restored_rules = snapshot_rules(entry.snapshot);
        if (entry.kind == ENTRY_TICK || entry.kind == ENTRY_SEAL)
            tally->last_hash = entry.hash;
    }
    return true;
}

static void describe_tally(PacketBuilder *report, const Tally *tally) {
    output_uint(builder_key(report, "ticks"), tally->entries[ENTRY_TICK]);
    output_uint(builder_key(report, "last_tick"), tally->last_tick);
    output_hash(builder_key(report, "last_hash"), tally->last_hash);
    output_uint(builder_key(report, "checkpoints"), tally->entries[ENTRY_CHECKPOINT]);
    output_uint(builder_key(report, "restores"), tally->entries[ENTRY_RESTORE]);
    PacketBuilder calls = builder_map(builder_key(report, "calls"));
    for (CommandKind kind = 0; kind < COMMAND_KIND_COUNT; kind++)
        if (tally->calls[kind] > 0)
            output_uint(builder_key(&calls, command_method(kind)), tally->calls[kind]);
    builder_close(&calls);
}

static ExitStatus inspect_entries(const Settings *settings, const char *path, EntryReader *reader,
                                  Tally *tally, Output *out) {
    PacketBuilder report = builder_map(out);
    output_uint(builder_key(&report, "format"), RECORDING_FORMAT);
    output_uint(builder_key(&report, "rules"), reader->scanner.rules);
    output_uint(builder_key(&report, "bytes"), reader->scanner.file.size);
    Error error;
    bool sound = read_entries(&report, reader, tally, &error);
    if (!sound && error.code != ERROR_DAMAGED)
        return report_file_error(path, &error);
    if (tally->entries[ENTRY_OPENING] > 0)
        describe_tally(&report, tally);
    if (tally->restored_rules && tally->restored_rules->number != reader->scanner.rules)
        output_uint(builder_key(&report, "last_rules"), tally->restored_rules->number);
    output_string(builder_key(&report, "ending"), ending_name(reader->ending));
    if (!sound)
        output_string(builder_key(&report, "damage"), error.message);
    if (!print(settings, &report, tally->opening, &error))
        return report_file_error(path, &error);
    return sound ? EXIT_OK : EXIT_CHECK_FAILED;
}

static ExitStatus inspect_recording(const Settings *settings, const char *path, Bytes file,
                                    Output *out) {
    EntryReader reader = {0};
    Tally tally = {0};
    Error error;
    ExitStatus status = entry_reader_open(&reader, file, out->heap, &error)
                            ? inspect_entries(settings, path, &reader, &tally, out)
                            : report_file_error(path, &error);
    sim_destroy(tally.opening);
    entry_reader_free(&reader);
    return status;
}

static ExitStatus inspect_snapshot(const Settings *settings, const char *path, Bytes file,
                                   Output *out) {
    Error error;
    Sim *sim = snapshot_read(file, out->heap, BACKEND_PLAIN, &error);
    if (!sim)
        return report_file_error(path, &error);
    PacketBuilder report = builder_map(out);
    output_bool(builder_key(&report, "snapshot"), true);
    output_uint(builder_key(&report, "rules"), sim_rules(sim)->number);
    output_uint(builder_key(&report, "bytes"), file.size);
    describe_start(&report, sim);
    bool printed = print(settings, &report, sim, &error);
    sim_destroy(sim);
    return printed ? EXIT_OK : report_file_error(path, &error);
}

static ExitStatus run_inspect(void *context, Operands operands) {
    const Settings *settings = context;
    const char *path = operands.items[0];
    Heap heap = {.limit_bytes = settings->max_memory_bytes};
    Output file = {.heap = &heap};
    Output out = {.heap = &heap};
    FileKind kind;
    Error error;
    ExitStatus status;
    if (!state_file_load(path, &file, &kind, &error))
        status = report_file_error(path, &error);
    else if (kind == FILE_SNAPSHOT)
        status = inspect_snapshot(settings, path, output_bytes(&file), &out);
    else
        status = inspect_recording(settings, path, output_bytes(&file), &out);
    output_free(&out);
    output_free(&file);
    return status;
}

const Subcommand INSPECT_SUBCOMMAND = {
    .name = "inspect",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Say what a recording or a snapshot holds, without simulating it.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_inspect,
};
