#include "recording/verify.h"

#include "codec/game_value.h"
#include "recording/state_difference.h"
#include "sim/snapshot/snapshot.h"

#include <inttypes.h>

void verify_options_read(VerifyOptions *options, Args *args, MethodTest *is_method, Heap *heap) {
    *options = (VerifyOptions){.max_ticks = LIMIT_VERIFY_TICKS};
    options->has_start_hash = args_hash(args, "start_hash", &options->start_hash);
    options->has_end_hash = args_hash(args, "end_hash", &options->end_hash);
    options->wants_contacts = args_ids(args, "contacts", heap, &options->contacts);
    options->has_max_ticks = args_u64(args, "max_ticks", RANGE_TICK, &options->max_ticks);
    if (options->max_ticks > LIMIT_VERIFY_TICKS)
        args_fail(args, ERROR_LIMIT, "max_ticks", "a verification runs at most 10000000");
    Bytes snapshot;
    if (args_bytes(args, "start_snapshot", &snapshot)) {
        options->start_snapshot = blob_create(heap, snapshot.start, snapshot.size);
        args_check(args, "start_snapshot",
                   options->start_snapshot || error_out_of_memory(args->error));
        options->start_rules = snapshot_rules(snapshot);
    }
    args_rules(args, "start_rules", &options->start_rules);
    const Value *allow = args_take(args, "allow");
    if (allow) {
        options->allow = allow_read(allow, heap, args->error);
        // A misspelt name would otherwise fail every honest recording.
        args_check(args, "allow",
                   options->allow && allow_check_names(options->allow, is_method, args->error));
    }
}

void verify_options_free(VerifyOptions *options) {
    blob_release(options->start_snapshot);
    allow_destroy(options->allow);
    array_free(&options->contacts);
    *options = (VerifyOptions){0};
}

// Read from the blocks, because the simulation may have stopped long before the end.
static bool ends_in_clean_close(Bytes file) {
    Scanner scanner;
    Block block = {0};
    Error ignored;
    bool sound = scanner_open(&scanner, file, &ignored);
    while (sound && block.kind != BLOCK_SEAL)
        sound = scanner_next(&scanner, &block, &ignored);
    Ending ending;
    uint64_t hash;
    return sound && !scanner_has_more(&scanner) && seal_read(&block, &ending, &hash, &ignored) &&
           ending == ENDING_CLOSED;
}

static void finish(Verification *verification, bool ok) {
    Verdict *verdict = &verification->verdict;
    const Replay *replay = &verification->replay;
    verification->finished = true;
    verdict->ok = ok;
    verdict->complete = ends_in_clean_close(replay->reader.scanner.file);
    verdict->ticks = replay->ticks;
    verdict->first_bad_tick = replay->bad_tick;
    if (replay->sim) {
        verdict->hash = sim_hash(replay->sim);
        game_set_data(&verification->game, sim_game(replay->sim)->data.blob);
    }
    // The verdict may be kept for a while, and the rest is of no more use.
    replay_free(&verification->replay);
}

void verification_start(Verification *verification, Bytes file, const VerifyOptions *options,
                        Heap *heap, Backend backend) {
    *verification = (Verification){.options = options, .begins = begin_log_make(heap)};
    verification->begins.every_id = false;
    verification->begins.ids = options->contacts; // borrowed
    bool opened =
        replay_open(&verification->replay, file, heap, backend, &verification->verdict.reason);
    verification->replay.allow = options->allow;
    verification->replay.trusts_opening = options->start_snapshot != NULL;
    verification->replay.cpu_clock = options->cpu_clock;
    if (!opened)
        finish(verification, false);
}

void verification_free(Verification *verification) {
    replay_free(&verification->replay);
    output_free(&verification->begins.contacts);
    game_free(&verification->game);
}

static bool check_hash(Replay *replay, const char *name, uint64_t wanted, Error *error) {
    if (sim_hash(replay->sim) == wanted)
        return true;
    replay->bad_tick = sim_now(replay->sim);
    return error_set(error, ERROR_DAMAGED, "%s: it is %016" PRIx64 ", not %016" PRIx64, name,
                     sim_hash(replay->sim), wanted);
}

// A cheat can build another state with the same hash, but not one with the same bytes.
static bool check_opening(Replay *replay, Bytes snapshot, const Blob *wanted, Error *error) {
    if (bytes_same(snapshot, blob_bytes(wanted)))
        return true;
    replay->bad_tick = sim_now(replay->sim);
    Sim *sim = snapshot_read(blob_bytes(wanted), replay->heap, replay->backend, error);
    if (!sim && error_is_out_of_memory(error))
        return false;
    if (!sim) {
        // A verdict and no refusal, as in release 1.
        error->code = ERROR_DAMAGED;
        return error_prefix(error, "start_snapshot: it opens with another state: the one that "
                                   "was asked for cannot be loaded: ");
    }
    Output details = {.heap = replay->heap};
    MapBuilder report = builder_map(&details);
    state_difference_report((Sim *const[]){replay->sim, sim}, &report, error);
    bool is_explained = !details.failed;
    output_free(&details);
    sim_destroy(sim);
    return is_explained ? error_prefix(error, "start_snapshot: it opens with another state: ")
                        : error_out_of_memory(error);
}

// The hash does not cover the rules, so an upload could otherwise pick the ones that suit it.
static bool check_rules(Replay *replay, const VerifyOptions *options, Error *error) {
    const Rules *found = sim_rules(replay->sim);
    if (!options->start_rules || found == options->start_rules)
        return true;
    replay->bad_tick = sim_now(replay->sim);
    return error_set(error, ERROR_DENIED, "%s: it runs under rules %u, not %u",
                     options->start_snapshot ? "start_snapshot" : "start_rules", found->number,
                     options->start_rules->number);
}

// Going over the client's own bound is a verdict; going over the server's is a refusal.
static bool check_length(const Verification *verification, const Entry *entry, Error *error) {
    const VerifyOptions *options = verification->options;
    if (entry->kind != ENTRY_TICK || verification->replay.ticks < options->max_ticks)
        return true;
    return error_set(error, options->has_max_ticks ? ERROR_DENIED : ERROR_LIMIT,
                     "max_ticks: it runs for more than %" PRIu64, options->max_ticks);
}

static bool judge_entry(Verification *verification, const Entry *entry, Error *error) {
    const VerifyOptions *options = verification->options;
    Replay *replay = &verification->replay;
    switch (entry->kind) {
    case ENTRY_OPENING:
        return check_rules(replay, options, error) &&
               (!options->has_start_hash ||
                check_hash(replay, "start_hash", options->start_hash, error)) &&
               (!options->start_snapshot ||
                check_opening(replay, entry->snapshot, options->start_snapshot, error));
    case ENTRY_CALL:
        verification->verdict.calls[entry->command->kind]++;
        return true;
    case ENTRY_RESTORE:
        verification->verdict.restores++;
        return check_rules(replay, options, error);
    case ENTRY_TICK:
        return !options->wants_contacts ||
               begin_log_add_tick(&verification->begins, sim_world(replay->sim), entry->tick,
                                  error);
    case ENTRY_END:
        return !options->has_end_hash || check_hash(replay, "end_hash", options->end_hash, error);
    default:
        return true;
    }
}

void verification_step(Verification *verification) {
    Verdict *verdict = &verification->verdict;
    Replay *replay = &verification->replay;
    Error *error = &verdict->reason;
    Entry entry;
    bool sound = replay_read(replay, &entry, error) && check_length(verification, &entry, error) &&
                 replay_apply(replay, &entry, error);
    if (replay->sim && !verdict->has_state) {
        verdict->has_state = true;
        verdict->start_hash = sim_hash(replay->sim);
    }
    if (!sound || !judge_entry(verification, &entry, error))
        finish(verification, false);
    else if (entry.kind == ENTRY_END)
        finish(verification, true);
}

bool verdict_is_refusal(const Verdict *verdict) {
    return !verdict->ok && verdict->reason.code != ERROR_DAMAGED &&
           verdict->reason.code != ERROR_DENIED;
}

static void write_hash(Output *out, const char *key, const Verdict *verdict, uint64_t hash) {
    output_string(out, key);
    if (verdict->has_state)
        output_hash(out, hash);
    else
        output_nil(out);
}

static void write_calls(Output *out, const Verdict *verdict) {
    MapBuilder calls = builder_map(out);
    for (CommandKind kind = 0; kind < COMMAND_KIND_COUNT; kind++)
        if (verdict->calls[kind] > 0 && kind != COMMAND_INPUT_RAN_OUT)
            output_uint(builder_key(&calls, command_method(kind)), verdict->calls[kind]);
    if (verdict->restores > 0)
        output_uint(builder_key(&calls, "room.restore"), verdict->restores);
    builder_close(&calls);
}

size_t verification_write_pairs(Output *out, const Verification *verification) {
    const Verdict *verdict = &verification->verdict;
    output_string(out, "ok");
    output_bool(out, verdict->ok);
    output_string(out, "complete");
    output_bool(out, verdict->complete);
    output_string(out, "ticks");
    output_uint(out, verdict->ticks);
    write_hash(out, "start_hash", verdict, verdict->start_hash);
    write_hash(out, "hash", verdict, verdict->hash);
    output_string(out, "first_bad_tick");
    if (verdict->ok)
        output_nil(out);
    else
        output_uint(out, verdict->first_bad_tick);
    output_string(out, "reason");
    if (verdict->ok)
        output_nil(out);
    else
        output_string(out, verdict->reason.message);
    output_string(out, "data");
    game_write_data(out, &verification->game);
    output_string(out, "calls");
    write_calls(out, verdict);
    if (!verification->options->wants_contacts)
        return 9;
    output_string(out, "contacts");
    begin_log_write(out, &verification->begins);
    return 10;
}
