#include "cli/commands/recording_io.h"
#include "cli/subcommands.h"
#include "recording/entry.h"
#include "room/packet.h"
#include "sim/snapshot/snapshot.h"

typedef struct Settings {
    bool json;
    uint64_t max_memory_bytes;
} Settings;

static const Option OPTIONS[] = {
    {"json", OPTION_FLAG, offsetof(Settings, json), NULL, NULL, "print one line of JSON", 0, 0},
    MEMORY_OPTION(Settings, max_memory_bytes),
    {0},
};

typedef struct Tally {
    uint64_t entries[ENTRY_END + 1];
    uint64_t calls[COMMAND_KIND_COUNT];
    uint64_t last_tick, last_hash;
    const Rules *restored_rules; // of the last restore; NULL if there is none, or it is damaged
} Tally;

static bool describe_opening(PacketBuilder *report, const EntryReader *reader, const Entry *entry,
                             Tally *tally, Error *error) {
    output_string(builder_key(report, "room"), reader->opening.room);
    if (reader->opening.previous[0])
        output_string(builder_key(report, "continues"), reader->opening.previous);
    Sim *sim = snapshot_read(entry->snapshot, report->out->heap, BACKEND_PLAIN, error);
    if (!sim)
        return false;
    const World *world = sim_world(sim);
    output_real(builder_key(report, "rate"), world_settings(world).rate);
    output_uint(builder_key(report, "start_tick"), sim_now(sim));
    output_hash(builder_key(report, "start_hash"), sim_hash(sim));
    output_uint(builder_key(report, "start_sprites"), world_sprite_count(world));
    output_uint(builder_key(report, "start_joints"), world_joint_count(world));
    tally->last_hash = sim_hash(sim);
    sim_destroy(sim);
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

static ExitStatus inspect(const Settings *settings, const char *path, EntryReader *reader,
                          Output *out) {
    PacketBuilder report = builder_map(out);
    output_uint(builder_key(&report, "format"), RECORDING_FORMAT);
    output_uint(builder_key(&report, "rules"), reader->scanner.rules);
    output_uint(builder_key(&report, "bytes"), reader->scanner.file.size);
    Tally tally = {0};
    Error error;
    bool sound = read_entries(&report, reader, &tally, &error);
    if (!sound && error.code != ERROR_DAMAGED)
        return report_file_error(path, &error);
    if (tally.entries[ENTRY_OPENING] > 0)
        describe_tally(&report, &tally);
    if (tally.restored_rules && tally.restored_rules->number != reader->scanner.rules)
        output_uint(builder_key(&report, "last_rules"), tally.restored_rules->number);
    output_string(builder_key(&report, "ending"), ending_name(reader->ending));
    if (!sound)
        output_string(builder_key(&report, "damage"), error.message);
    builder_close(&report);
    if (!print_report(out, settings->json, &error))
        return report_file_error(path, &error);
    return sound ? EXIT_OK : EXIT_CHECK_FAILED;
}

static ExitStatus run_inspect(void *context, Operands operands) {
    const Settings *settings = context;
    const char *path = operands.items[0];
    Heap heap = {.limit_bytes = settings->max_memory_bytes};
    Output file = {.heap = &heap};
    Output out = {.heap = &heap};
    EntryReader reader = {0};
    Error error;
    ExitStatus status = recording_load(path, &file, &error) &&
                                entry_reader_open(&reader, output_bytes(&file), &heap, &error)
                            ? inspect(settings, path, &reader, &out)
                            : report_file_error(path, &error);
    entry_reader_free(&reader);
    output_free(&out);
    output_free(&file);
    return status;
}

const Subcommand INSPECT_SUBCOMMAND = {
    .name = "inspect",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Say what a recording holds, without simulating it.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_inspect,
};
