#include "room/storage/recorder.h"

#include "sim/snapshot/snapshot.h"

#include <assert.h>
#include <stdio.h>

// Half of the second that a crash may lose. The other half is for the disk.
#define HOLD_NS (NS_PER_SECOND / 2)
#define RETRY_NS (30 * (int64_t)NS_PER_SECOND)

enum {
    LOG_FULL_BYTES = 256 << 10,
    // Checkpoints bound the work of recovery. A tick that changes the world counts as this many
    // that do not.
    BUSY_TICK_WEIGHT = 64,
    CHECKPOINT_LOG_BYTES = 4 << 20, // or twice the last snapshot, if that is more
    // A crowd's ticks take as long to replay as they did to run, so work brings a checkpoint too:
    CHECKPOINT_WORK_NS = NS_PER_SECOND,
    CHECKPOINT_WORK_RATIO = 20, // or this many times the last snapshot's, if that is more
};

struct Recorder {
    Room *room;
    RecordingStore *store;
    RecordingWriter *writer;
    Error failure;    // one met on the room's thread; the writer keeps the disk's
    int64_t retry_ns; // 0 until a failure is noticed

    Log log;
    StateId state_id; // the state after the last entry
    int64_t due_ns;   // 0 while the log is empty

    uint64_t world_hash;
    uint64_t tick_weight, log_bytes; // since the last snapshot
    int64_t work_ns;                 // the same
    uint64_t snapshot_bytes;
    int64_t snapshot_ns;
    uint64_t file_bytes; // before compression, and without the opening
};

static int64_t now_ns(const Recorder *recorder) {
    return host_now_ns(recorder->store->host);
}

static StateId present(const Recorder *recorder) {
    return (StateId){sim_now(recorder->room->sim), sim_hash(recorder->room->sim)};
}

const RecordingName *recorder_file(const Recorder *recorder) {
    return &recorder->writer->name;
}

const Error *recorder_failure(const Recorder *recorder) {
    if (recorder->failure.code != ERROR_NONE)
        return &recorder->failure;
    return recorder->writer->failed ? &recorder->writer->failure : NULL;
}

static void write_block(Recorder *recorder, BlockKind kind, Output *contents) {
    Error error;
    recorder->file_bytes += kind == BLOCK_OPENING ? 0 : contents->size;
    if (recorder_failure(recorder)) {
        output_free(contents);
    } else if (!writer_write(recorder->writer, recorder->store, kind, recorder->state_id, contents,
                             &error)) {
        recorder->failure = error;
        store_report_failure(recorder->store, recorder->writer->name.text, &error);
    }
}

void recorder_submit_log(Recorder *recorder) {
    if (recorder->due_ns == 0)
        return;
    recorder->due_ns = 0;
    recorder->log_bytes += recorder->log.out.size;
    recorder->log.run = 0;
    write_block(recorder, BLOCK_LOG, &recorder->log.out);
}

// Appends the room's state, which later entries will count from.
static void take_snapshot(Recorder *recorder, Output *out) {
    int64_t start_ns = now_ns(recorder);
    snapshot_write(out, recorder->room->sim);
    recorder->snapshot_ns = now_ns(recorder) - start_ns;
    recorder->work_ns = 0;
    recorder->state_id = present(recorder);
    recorder->snapshot_bytes = out->size;
    recorder->tick_weight = recorder->log_bytes = 0;
}

// False if memory runs out, with the old file still in use.
static bool start_file(Recorder *recorder) {
    RecordingStore *store = recorder->store;
    Room *room = recorder->room;
    RecordingWriter *old = recorder->writer;
    Ending ending = old && recorder_failure(recorder) ? ENDING_BROKEN : ENDING_CONTINUED;
    Opening opening = {.history = room->history.depth, .is_ephemeral = room->is_ephemeral};
    snprintf(opening.room, sizeof opening.room, "%s", room->name.text);
    if (old && ending == ENDING_CONTINUED)
        snprintf(opening.previous, sizeof opening.previous, "%s", old->name.text);

    Output contents = {.heap = store->heap};
    opening_write(&contents, &opening);
    take_snapshot(recorder, &contents);
    RecordingName name = recording_name(&room->name, ++store->last_serial);
    RecordingWriter *writer =
        contents.failed ? NULL : writer_open(store, &name, sim_rules(room->sim)->number, NULL);
    if (!writer) {
        output_free(&contents);
        return false;
    }
    recorder->writer = writer;
    recorder->failure.code = ERROR_NONE;
    recorder->retry_ns = 0;
    recorder->file_bytes = 0;
    write_block(recorder, BLOCK_OPENING, &contents);
    if (old)
        writer_close(old, store, ending, writer, NULL);
    return true;
}

// If memory runs out the checkpoint is skipped, which loses nothing: the log goes on.
static void checkpoint(Recorder *recorder) {
    recorder_submit_log(recorder);
    if (recorder->file_bytes + recorder->snapshot_bytes > recorder->store->settings.segment_bytes) {
        start_file(recorder);
        return;
    }
    Output contents = {.heap = recorder->store->heap};
    take_snapshot(recorder, &contents);
    if (!contents.failed)
        write_block(recorder, BLOCK_CHECKPOINT, &contents);
    output_free(&contents);
}

// Whether the change that has just been made should be logged. A failed recorder logs nothing, and
// now and then tries a new file, whose opening snapshot includes that change.
static bool is_working(Recorder *recorder) {
    if (!recorder)
        return false;
    if (!recorder_failure(recorder))
        return true;
    recorder_submit_log(recorder);
    int64_t now = now_ns(recorder);
    bool retry = recorder->retry_ns != 0 && now >= recorder->retry_ns;
    if (retry || recorder->retry_ns == 0)
        recorder->retry_ns = now + RETRY_NS;
    if (retry)
        start_file(recorder);
    return false;
}

static void note_entry(Recorder *recorder, StateId state_id, int64_t work_ns) {
    const StoreSettings *settings = &recorder->store->settings;
    recorder->work_ns += work_ns;
    recorder->state_id = state_id;
    if (recorder->due_ns == 0)
        recorder->due_ns = now_ns(recorder) + HOLD_NS;
    if (recorder->log.out.size >= LOG_FULL_BYTES || recorder->log.out.failed)
        recorder_submit_log(recorder);
    bool many_ticks = recorder->tick_weight >= settings->checkpoint_ticks * BUSY_TICK_WEIGHT;
    bool many_calls = recorder->log_bytes >= CHECKPOINT_LOG_BYTES &&
                      recorder->log_bytes >= 2 * recorder->snapshot_bytes;
    bool much_work = recorder->work_ns >= CHECKPOINT_WORK_NS &&
                     recorder->work_ns >= CHECKPOINT_WORK_RATIO * recorder->snapshot_ns;
    bool file_full = recorder->log_bytes > 0 && recorder->file_bytes > settings->segment_bytes;
    if ((many_ticks || many_calls || much_work || file_full) && !recorder_failure(recorder))
        checkpoint(recorder);
}

void recorder_add_call(Recorder *recorder, const Command *command, int64_t work_ns) {
    if (!is_working(recorder))
        return;
    log_add_call(&recorder->log, command);
    note_entry(recorder, present(recorder), work_ns);
}

// A replay cannot tell by itself which due inputs ran out of work, so the recording says so.
static void add_dropped_inputs(Recorder *recorder) {
    const NoticeArray *notices = sim_notices(recorder->room->sim);
    for (size_t i = 0; i < notices->count; i++) {
        Command ran_out;
        if (notices->items[i].error.out_of_work)
            log_add_call(&recorder->log, command_input_ran_out(&ran_out, notices->items[i].index));
    }
}

void recorder_add_tick(Recorder *recorder, int64_t work_ns) {
    if (!is_working(recorder))
        return;
    add_dropped_inputs(recorder);
    uint64_t world = world_hash(sim_world(recorder->room->sim));
    recorder->tick_weight += world == recorder->world_hash ? 1 : BUSY_TICK_WEIGHT;
    recorder->world_hash = world;
    StateId state_id = present(recorder);
    log_add_tick(&recorder->log, state_id.hash);
    note_entry(recorder, state_id, work_ns);
}

void recorder_add_restore(Recorder *recorder) {
    if (!is_working(recorder))
        return;
    recorder_submit_log(recorder);
    Output contents = {.heap = recorder->store->heap};
    take_snapshot(recorder, &contents);
    write_block(recorder, BLOCK_RESTORE, &contents);
    if (recorder->file_bytes > recorder->store->settings.segment_bytes &&
        !recorder_failure(recorder))
        start_file(recorder);
}

static Recorder *recorder_create(Room *room) {
    RecordingStore *store = room->context->store;
    Recorder *recorder = heap_alloc(store->heap, 1, sizeof *recorder);
    if (recorder)
        *recorder = (Recorder){.room = room, .store = store, .log.out.heap = store->heap};
    return recorder;
}

static bool keep_if_started(Recorder *recorder) {
    if (!recorder->writer) {
        heap_free(recorder);
        return false;
    }
    recorder->room->recorder = recorder;
    return true;
}

bool recorder_start(Room *room) {
    assert(!room->recorder && !room->playback);
    Recorder *recorder = recorder_create(room);
    if (!recorder)
        return false;
    start_file(recorder);
    return keep_if_started(recorder);
}

bool recorder_resume(Room *room, const Reopened *reopened) {
    Recorder *recorder = recorder_create(room);
    if (!recorder)
        return false;
    const Recovered *recovered = &reopened->recovered;
    recorder->state_id = present(recorder);
    recorder->file_bytes = recovered->unpacked_bytes;
    // Checkpoint at the first change, or repeated crashes would make the log to replay ever longer.
    recorder->tick_weight = recorder->store->settings.checkpoint_ticks * BUSY_TICK_WEIGHT;
    FileEnd end = {recovered->sound_bytes, recovered->chain, recorder->state_id};
    recorder->writer =
        writer_open(recorder->store, &reopened->file, sim_rules(room->sim)->number, &end);
    return keep_if_started(recorder);
}

static void prepare_ack(const Recorder *recorder, WriteAck *ack) {
    if (ack)
        ack->failure = recorder->failure;
}

void recorder_sync(Recorder *recorder, WriteAck *ack) {
    is_working(recorder);
    recorder_submit_log(recorder);
    prepare_ack(recorder, ack);
    writer_sync(recorder->writer, recorder->store, ack);
}

static void stop(Recorder *recorder, Ending ending, WriteAck *ack) {
    prepare_ack(recorder, ack);
    writer_close(recorder->writer, recorder->store, ending, NULL, ack);
    recorder->room->recorder = NULL;
    heap_free(recorder);
}

void recorder_close(Recorder *recorder, WriteAck *ack) {
    recorder_submit_log(recorder);
    stop(recorder, recorder_failure(recorder) ? ENDING_BROKEN : ENDING_CLOSED, ack);
}

void recorder_suspend(Recorder *recorder) {
    if (!recorder)
        return;
    recorder_submit_log(recorder);
    // A failed recorder tries a new file. A working one checkpoints, to spare the next start a
    // replay.
    if (recorder_failure(recorder))
        start_file(recorder);
    else if (recorder->tick_weight > 0 && recorder->log_bytes > 0)
        checkpoint(recorder);
    stop(recorder, ENDING_OPEN, NULL);
}

int64_t recorder_due_ns(const Recorder *recorder) {
    return recorder && recorder->due_ns != 0 ? recorder->due_ns : TIME_NEVER;
}
