#include "recording/replay.h"

#include "sim/snapshot/snapshot.h"

#include <inttypes.h>

bool replay_open(Replay *replay, Bytes file, Heap *heap, Backend backend, Error *error) {
    *replay = (Replay){.heap = heap, .backend = backend};
    return entry_reader_open(&replay->reader, file, heap, error);
}

void replay_free(Replay *replay) {
    entry_reader_free(&replay->reader);
    sim_destroy(replay->sim);
    replay->sim = NULL;
}

bool entry_check_state(const Entry *entry, const Sim *sim, Error *error) {
    if (entry->tick == sim_now(sim) && entry->hash == sim_hash(sim))
        return true;
    return error_set(error, ERROR_DAMAGED,
                     "%s %" PRIu64 " has hash %016" PRIx64 ", but the simulation gives %016" PRIx64,
                     entry->kind == ENTRY_SEAL ? "the seal at tick" : "tick", entry->tick,
                     entry->hash, sim_hash(sim));
}

static bool load_state(Replay *replay, const Entry *entry, Error *error) {
    Sim *sim = snapshot_read(entry->snapshot, replay->heap, replay->backend, error);
    if (!sim)
        return error_prefix(error, "in the block at byte %zu: ", replay->reader.block.offset);
    sim_destroy(replay->sim);
    replay->sim = sim;
    sim_set_hooks(sim, (SimHooks){.cpu_clock = replay->cpu_clock,
                                  .is_replay = true,
                                  .traces_script = replay->traces_script});
    if (sim_now(sim) != entry->tick)
        return error_set(error, ERROR_DAMAGED, "the block at byte %zu names the wrong tick",
                         replay->reader.block.offset);
    if (entry->kind == ENTRY_OPENING && sim_rules(sim)->number != replay->reader.scanner.rules)
        return error_set(error, ERROR_DAMAGED, "its header names rules %u, but it opens under %u",
                         replay->reader.scanner.rules, sim_rules(sim)->number);
    return (entry->kind == ENTRY_OPENING && replay->trusts_opening) ||
           allow_scheduled(replay->allow, sim, error);
}

// Equal states give equal bytes, and those cover the waiting calls, which the hash does not.
static bool check_checkpoint(Replay *replay, const Entry *entry, Error *error) {
    Output own = {.heap = replay->heap};
    snapshot_write(&own, replay->sim);
    bool written = !own.failed;
    bool same = written && bytes_same(output_bytes(&own), entry->snapshot);
    output_free(&own);
    if (!written)
        return error_out_of_memory(error);
    if (same && entry->tick == sim_now(replay->sim))
        return true;
    replay->bad_tick = sim_now(replay->sim);
    return error_set(error, ERROR_DAMAGED,
                     "the checkpoint at byte %zu is not the state that the simulation reaches",
                     replay->reader.block.offset);
}

static bool apply_call(Replay *replay, Command *command, Error *error) {
    if (!allow_command(replay->allow, command, error))
        return false;
    if (sim_apply(replay->sim, command, NULL, error))
        return true;
    error_prepend(error, "the room refuses its %s: ", command_method(command->kind));
    return error_mark_damaged(error);
}

static bool run_tick(Replay *replay, const Entry *entry, Error *error) {
    if (!sim_tick(replay->sim, error)) {
        error_prepend(error, "tick %" PRIu64 " cannot happen: ", entry->tick);
        return error_mark_damaged(error);
    }
    replay->ticks++;
    return entry_check_state(entry, replay->sim, error);
}

bool replay_read(Replay *replay, Entry *entry, Error *error) {
    replay->bad_tick = replay->sim ? sim_now(replay->sim) + 1 : 0;
    return entry_read(&replay->reader, entry, error);
}

bool replay_apply(Replay *replay, const Entry *entry, Error *error) {
    switch (entry->kind) {
    case ENTRY_OPENING:
        replay->bad_tick = entry->tick;
        return load_state(replay, entry, error);
    case ENTRY_CALL:
        return apply_call(replay, entry->command, error);
    case ENTRY_TICK:
        return run_tick(replay, entry, error);
    case ENTRY_CHECKPOINT:
        return check_checkpoint(replay, entry, error);
    case ENTRY_RESTORE:
        return allow_method(replay->allow, "room.restore", error) &&
               load_state(replay, entry, error);
    case ENTRY_SEAL:
        return entry_check_state(entry, replay->sim, error);
    default:
        return true;
    }
}

bool replay_step(Replay *replay, Entry *entry, Error *error) {
    return replay_read(replay, entry, error) && replay_apply(replay, entry, error);
}

// One epoch, as far as it has been scanned.
typedef struct Epoch {
    SeekTarget destination;
    uint64_t first_tick;
} Epoch;

static bool starts_epoch(const Block *block) {
    return block->kind == BLOCK_OPENING || block->kind == BLOCK_RESTORE;
}

bool replay_find(const Replay *replay, uint64_t wanted_epoch, uint64_t tick,
                 SeekTarget *destination, Error *error) {
    Scanner scanner;
    if (!scanner_open(&scanner, replay->reader.scanner.file, error))
        return false;
    Epoch epoch = {0};
    uint64_t epoch_count = 0;
    bool found = false;
    Block block;
    do {
        Scanner bookmark = scanner;
        if (!scanner_next(&scanner, &block, error))
            return found;
        if (starts_epoch(&block))
            epoch = (Epoch){{tick, epoch_count++, block.offset, bookmark}, block.tick};
        // A checkpoint at the tick itself may hold calls that came after it.
        else if (block.kind == BLOCK_CHECKPOINT && block.tick < tick)
            epoch.destination.checkpoint = bookmark;
        bool has_tick = tick == TICK_AT_END || (epoch.first_tick <= tick && tick <= block.tick);
        if (has_tick && (wanted_epoch == ANY_EPOCH || wanted_epoch == epoch.destination.epoch)) {
            *destination = epoch.destination;
            found = true;
        }
    } while (scanner_has_more(&scanner) && block.kind != BLOCK_SEAL);
    if (!found && wanted_epoch != ANY_EPOCH)
        return error_set(error, ERROR_INVALID,
                         "epoch: the recording has no epoch %" PRIu64 " with tick %" PRIu64,
                         wanted_epoch, tick);
    return found || error_set(error, ERROR_INVALID,
                              "tick: the recording has no tick %" PRIu64 "; it ends with %" PRIu64
                              " to %" PRIu64,
                              tick, epoch.first_tick, block.tick);
}

// Takes the blocks of one epoch, and gives its first and last tick.
static bool scan_epoch(Scanner *scanner, uint64_t ticks[2]) {
    Block block;
    if (!scanner_has_more(scanner) || !scanner_next(scanner, &block, &(Error){0}) ||
        !starts_epoch(&block))
        return false;
    ticks[0] = ticks[1] = block.tick;
    for (Scanner ahead = *scanner; scanner_has_more(&ahead); *scanner = ahead) {
        if (!scanner_next(&ahead, &block, &(Error){0}) || starts_epoch(&block) ||
            block.kind == BLOCK_SEAL)
            break;
        ticks[1] = block.tick;
    }
    return true;
}

void recording_write_epochs(Output *out, Bytes file) {
    Scanner start;
    uint64_t ticks[2];
    size_t count = 0;
    if (scanner_open(&start, file, &(Error){0}))
        for (Scanner scanner = start; scan_epoch(&scanner, ticks);)
            count++;
    output_array(out, count);
    for (size_t i = 0; i < count && scan_epoch(&start, ticks); i++) {
        output_array(out, 2);
        output_uint(out, ticks[0]);
        output_uint(out, ticks[1]);
    }
}

bool recording_check_blocks(Bytes file, Error *error) {
    Scanner scanner;
    bool is_sound = scanner_open(&scanner, file, error);
    for (Block block = {0}; is_sound && scanner_has_more(&scanner) && block.kind != BLOCK_SEAL;)
        is_sound = scanner_next(&scanner, &block, error);
    return is_sound;
}

bool replay_skip(Replay *replay, const SeekTarget *destination, Error *error) {
    Entry entry;
    entry_reader_jump(&replay->reader, &destination->checkpoint);
    return entry_read(&replay->reader, &entry, error) && load_state(replay, &entry, error);
}

bool replay_reached(const Replay *replay, const SeekTarget *destination, const Entry *entry) {
    if (destination->tick == TICK_AT_END)
        return entry->kind == ENTRY_END;
    return replay->sim && replay->reader.block.offset >= destination->epoch_offset &&
           sim_now(replay->sim) == destination->tick;
}
