#include "recording/replay.h"
#include "cli/commands/recording_io.h"
#include "cli/subcommands.h"
#include "codec/contact_codec.h"
#include "net/threads/watchdog.h"
#include "room/packet.h"
#include "sim/describe.h"

#include <signal.h>

typedef struct Settings {
    uint64_t from, to, every, max_memory_bytes;
    bool no_calls, no_contacts;
    Backend backend;
} Settings;

static const Option OPTIONS[] = {
    {"from", OPTION_COUNT, offsetof(Settings, from), "TICK", NULL,
     "the first tick to print, reached from the checkpoint before it", 0, 0},
    {"to", OPTION_COUNT, offsetof(Settings, to), "TICK", "9007199254740991",
     "the last tick to print", 0, 0},
    {"every", OPTION_COUNT, offsetof(Settings, every), "N", "1",
     "print the sprites and joints at every Nth tick; 0 for never", 0, 0},
    {"no-calls", OPTION_FLAG, offsetof(Settings, no_calls), NULL, NULL, "leave out the calls", 0,
     0},
    {"no-contacts", OPTION_FLAG, offsetof(Settings, no_contacts), NULL, NULL,
     "leave out the contacts", 0, 0},
    MEMORY_OPTION(Settings, max_memory_bytes),
    BACKEND_OPTION(Settings, backend),
    {0},
};

// What is not in the lines that follow, unless a call changes it.
static void add_opening(PacketBuilder *line, Sim *sim) {
    output_uint(builder_key(line, "rules"), sim_rules(sim)->number);
    describe_settings(line, sim);
    describe_schedule(line, sim);
    describe_touching(line, sim_world(sim));
}

static void add_contacts(PacketBuilder *line, const World *world, uint64_t tick) {
    Output *out = builder_key(line, "contacts");
    size_t array = output_open_array(out);
    size_t count = 0;
    ReportReader reader = report_reader(world, REPORT_TICK);
    for (Report report; report_next(&reader, &report); count++)
        contact_write(out, world, &report, tick);
    output_close(out, array, count);
}

static void add_events(PacketBuilder *line, const NoticeArray *notices) {
    if (notices->count == 0)
        return;
    output_array(builder_key(line, "events"), notices->count);
    for (size_t i = 0; i < notices->count; i++)
        notice_write(line->out, &notices->items[i]);
}

// Adds what differs from `shown`, which it brings up to date.
static void add_game_changes(PacketBuilder *line, const GameState *game, GameState *shown) {
    if (game->script_hash != shown->script_hash)
        game_write_script(builder_key(line, "script"), game);
    if (game->data.hash != shown->data.hash)
        game_write_data(builder_key(line, "data"), game);
    if (game->players.hash != shown->players.hash)
        game_write_players(builder_key(line, "players"), game);
    game_free(shown);
    *shown = game_copy(game);
}

static bool print_entry(const Settings *settings, const Replay *replay, const Entry *entry,
                        GameState *shown, Output *out, Error *error) {
    static const char *const type_names[ENTRY_END + 1] = {[ENTRY_OPENING] = "opening",
                                                          [ENTRY_CALL] = "call",
                                                          [ENTRY_TICK] = "tick",
                                                          [ENTRY_RESTORE] = "restore",
                                                          [ENTRY_SEAL] = "seal"};
    if (!type_names[entry->kind] || (entry->kind == ENTRY_CALL && settings->no_calls))
        return true;
    output_rewind(out, 0);
    PacketBuilder line = builder_map(out);
    output_string(builder_key(&line, "type"), type_names[entry->kind]);
    output_uint(builder_key(&line, "tick"), entry->tick);
    output_hash(builder_key(&line, "hash"), sim_hash(replay->sim));
    if (entry->kind == ENTRY_CALL) {
        output_string(builder_key(&line, "method"), command_method(entry->command->kind));
        command_write(builder_key(&line, "args"), entry->command);
    } else if (entry->kind == ENTRY_SEAL) {
        output_string(builder_key(&line, "ending"), ending_name(replay->reader.ending));
    } else {
        if (entry->kind != ENTRY_TICK)
            add_opening(&line, replay->sim);
        else if (!settings->no_contacts)
            add_contacts(&line, sim_world(replay->sim), entry->tick);
        if (settings->every > 0 &&
            (entry->kind != ENTRY_TICK || entry->tick % settings->every == 0))
            describe_world(&line, sim_world(replay->sim));
    }
    if (entry->kind == ENTRY_CALL || entry->kind == ENTRY_TICK)
        add_events(&line, sim_notices(replay->sim));
    add_game_changes(&line, sim_game(replay->sim), shown);
    builder_close(&line);
    return print_report(out, true, error);
}

// Sets where printing starts, and skips as much as it can of what comes before.
static bool seek(Replay *replay, uint64_t tick, SeekTarget *start, Error *error) {
    *start = (SeekTarget){0};
    if (tick == 0)
        return true;
    if (!replay_find(replay, ANY_EPOCH, tick, start, error))
        return false;
    // The block that starts an epoch is left to be read, since it may be the first to print.
    if (start->checkpoint.offset != start->epoch_offset)
        return replay_skip(replay, start, error);
    entry_reader_jump(&replay->reader, &start->checkpoint);
    return true;
}

static bool print_range(const Settings *settings, Replay *replay, GameState *shown, Output *out,
                        Error *error) {
    replay->cpu_clock = thread_cpu_ns;
    replay->traces_script = true;
    SeekTarget start;
    if (!seek(replay, settings->from, &start, error))
        return false;
    bool has_begun = false;
    for (Entry entry;;) {
        if (!replay_read(replay, &entry, error))
            return false;
        if (entry.kind == ENTRY_END || entry.tick > settings->to)
            return true;
        has_begun = has_begun || entry.tick >= start.tick;
        if (!replay_apply(replay, &entry, error) ||
            (has_begun && !print_entry(settings, replay, &entry, shown, out, error)))
            return false;
    }
}

static ExitStatus run_replay(void *context, Operands operands) {
    const Settings *settings = context;
    if (settings->from > settings->to)
        return report_error(EXIT_BAD_USAGE, "--from is after --to");
    exit_quietly_on(SIGPIPE); // as when piped into `head`
    const char *path = operands.items[0];
    Heap heap = {.limit_bytes = settings->max_memory_bytes};
    Output file = {.heap = &heap};
    Output out = {.heap = &heap};
    Replay replay = {0};
    GameState shown = {0};
    Error error;
    bool printed = recording_load(path, &file, &error) &&
                   replay_open(&replay, output_bytes(&file), &heap, settings->backend, &error) &&
                   print_range(settings, &replay, &shown, &out, &error);
    game_free(&shown);
    replay_free(&replay);
    output_free(&out);
    output_free(&file);
    return printed ? EXIT_OK : report_file_error(path, &error);
}

const Subcommand REPLAY_SUBCOMMAND = {
    .name = "replay",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print a recording's calls, contacts, events and states as JSON Lines.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_replay,
};
