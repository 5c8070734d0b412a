// room.create: empty, from a snapshot, or from a recording, which takes a while.
#include "recording/verify.h"
#include "room/playback.h"
#include "room/storage/recorder.h"
#include "rpc/handlers/handlers.h"
#include "rpc/handlers/recording_source.h"
#include "rpc/offload.h"
#include "rpc/shard/member.h"

static const double DEFAULT_RATE = 60;

typedef struct Plan {
    bool paused, record, play, ephemeral;
    uint32_t history_ticks;
    const Rules *rules; // NULL unless the call names them
} Plan;

// It takes over the simulation and the playback, which may be NULL, after a failure too.
static bool open_room(Call *call, const Plan *plan, Sim *sim, Playback *playback) {
    Member *owner = plan->ephemeral ? member_open(call) : NULL;
    if (plan->ephemeral && !owner) {
        sim_destroy(sim);
        playback_destroy(playback);
        return false;
    }
    Room *room =
        core_open_room(call->shard->core, call->strand, sim, plan->history_ticks, &call->error);
    if (!room) {
        playback_destroy(playback);
        return false;
    }
    room->playback = playback;
    room->is_ephemeral = plan->ephemeral;
    if (plan->record && !recorder_start(room)) {
        core_close_room(call->shard->core, call->strand);
        return error_out_of_memory(&call->error);
    }
    if (owner)
        owner->owns_room = true;
    if (!plan->paused)
        room_resume(room);
    if (playback) {
        Bytes file = output_bytes(&playback->file);
        recording_write_epochs(call_key(call, "epochs"), file);
        Error damage;
        if (!recording_check_blocks(file, &damage))
            output_string(call_key(call, "damage"), damage.message);
    }
    return answer_clock_state(call, room);
}

typedef struct Fork {
    Offload offload;
    Plan plan;
    RecordingSource source;
    uint64_t epoch, tick;
    bool has_tick, has_begun, has_arrived;
    Replay replay;
    SeekTarget destination;
} Fork;

static bool load(Call *call, void *state) {
    return source_load(&((Fork *)state)->source, call) || error_in_field(&call->error, "recording");
}

static bool begin_replay(Call *call, Fork *fork) {
    ServerCore *core = call->shard->core;
    RecordingSource *source = &fork->source;
    Error *error = &call->error;
    // A playback outlasts the message that brought it.
    if (fork->plan.play && !source->is_named) {
        source->file.heap = &call->strand->heap;
        output_raw(&source->file, source->bytes.start, source->bytes.size);
        if (source->file.failed)
            return error_out_of_memory(error);
        source->bytes = output_bytes(&source->file);
    }
    Replay *replay = &fork->replay;
    if (!replay_open(replay, source->bytes, &call->strand->heap, core->settings.backend, error))
        return false;
    replay->cpu_clock = core->host.thread_cpu_ns;
    if (fork->plan.play && !fork->has_tick) {
        fork->has_arrived = true;
        return replay_step(replay, &(Entry){0}, error);
    }
    // An upload is simulated from its start, so that its checkpoints are checked, not trusted.
    return replay_find(replay, fork->epoch, fork->has_tick ? fork->tick : TICK_AT_END,
                       &fork->destination, error) &&
           (!source->is_named || replay_skip(replay, &fork->destination, error));
}

static bool replay_some(Call *call, Fork *fork) {
    int64_t end_ns = offload_slice_end_ns(call);
    Entry entry = {.kind = ENTRY_OPENING};
    if (!fork->has_begun && !begin_replay(call, fork))
        return false;
    fork->has_begun = true;
    while (!fork->has_arrived) {
        fork->has_arrived = replay_reached(&fork->replay, &fork->destination, &entry);
        if (fork->has_arrived || host_now_ns(&call->shard->core->host) >= end_ns)
            break;
        if (fork->replay.ticks > LIMIT_VERIFY_TICKS)
            return error_set(&call->error, ERROR_LIMIT, "more than %d ticks", LIMIT_VERIFY_TICKS);
        if (!replay_step(&fork->replay, &entry, &call->error))
            return false;
    }
    return true;
}

static bool replay_slice(Call *call, Fork *fork) {
    return replay_some(call, fork) ||
           (call->error.code != ERROR_INVALID && error_prefix(&call->error, "recording: "));
}

static bool open_fork(Call *call, Fork *fork) {
    if (!allow_scheduled(rights_allow(call->rights), fork->replay.sim, &call->error))
        return false;
    if (fork->plan.rules && !sim_carry_forward(fork->replay.sim, fork->plan.rules, &call->error))
        return false;
    Playback *playback = NULL;
    if (fork->plan.play &&
        !(playback = playback_create(&fork->source.file, &fork->replay, fork->destination.epoch)))
        return error_out_of_memory(&call->error);
    Sim *sim = NULL;
    SWAP(sim, fork->replay.sim);
    return open_room(call, &fork->plan, sim, playback);
}

static JobStatus run_fork(Call *call, void *state) {
    Fork *fork = state;
    if (fork->offload.is_pending)
        return JOB_WAITING;
    if (fork->offload.failed)
        return JOB_FAILED;
    // A room that has taken the name meanwhile must not share its strand with slices of replay.
    if (!core_name_is_free(call->strand, &call->error) ||
        (fork->has_begun && !offload_is_wanted(call)) || !replay_slice(call, fork))
        return JOB_FAILED;
    if (!fork->has_arrived)
        return JOB_BUSY;
    return open_fork(call, fork) ? JOB_DONE : JOB_FAILED;
}

static void finish_fork(void *state) {
    Fork *fork = state;
    replay_free(&fork->replay);
    source_free(&fork->source);
}

static bool close_arguments(Call *call) {
    return args_close(&call->args) &&
           core_can_open_room(call->shard->core, call->strand, &call->error);
}

static bool create_from_recording(Call *call, const Plan *plan, const Value *recording) {
    static const JobKind kind = {run_fork, finish_fork, sizeof(Fork), .outlives_client = true,
                                 .is_slow = true};
    Fork *fork = call_start_job(call, &kind);
    if (!fork)
        return false;
    fork->plan = *plan;
    Args source = args_open(recording, &call->error);
    source_read(&fork->source, call, &source);
    args_check(&call->args, "recording", args_close(&source));
    fork->has_tick = args_u64(&call->args, "tick", RANGE_TICK, &fork->tick);
    fork->epoch = ANY_EPOCH;
    args_u64(&call->args, "epoch", RANGE(0, UINT32_MAX), &fork->epoch);
    if (!close_arguments(call))
        return false;
    if (fork->source.is_named)
        offload_to_disk(&fork->offload, call, load);
    return true;
}

static bool create_empty(Call *call, const Plan *plan) {
    Args *args = &call->args;
    ServerCore *core = call->shard->core;
    WorldSettings settings = {.rules = plan->rules ? plan->rules
                                                   : rules_get((uint32_t)core->settings.rules),
                              .rate = DEFAULT_RATE,
                              .sleep = true};
    args_real(args, "rate", RANGE(LIMIT_RATE_MIN, LIMIT_RATE_MAX), &settings.rate);
    args_vec(args, "gravity", &settings.gravity);
    args_bool(args, "sleep", &settings.sleep);
    bool has_substeps = args_u32(args, "substeps", RANGE(1, LIMIT_SUBSTEPS), &settings.substeps);
    if (!close_arguments(call) ||
        (has_substeps && !rules_require(settings.rules, 2, "substeps", &call->error)))
        return false;
    Sim *sim = sim_create(&call->strand->heap, settings, core->settings.backend);
    return sim ? open_room(call, plan, sim, NULL) : error_out_of_memory(&call->error);
}

// Refuses arguments that exclude one another, with a clearer error than "unknown key".
static void refuse_mixtures(Args *args) {
    static const char *const settings[] = {"rate", "gravity", "sleep", "substeps"};
    bool has_snapshot = args_has(args, "snapshot");
    bool has_recording = args_has(args, "recording");
    if (has_snapshot && has_recording)
        args_fail(args, ERROR_INVALID, "recording", "give either snapshot or recording, not both");
    for (size_t i = 0; i < COUNT_OF(settings) && (has_snapshot || has_recording); i++)
        if (args_take(args, settings[i]))
            args_fail(args, ERROR_INVALID, settings[i], "comes with the snapshot or recording");
    if (!args_has(args, "tick") && args_take(args, "epoch"))
        args_fail(args, ERROR_INVALID, "epoch", "means nothing without tick");
    if (!has_recording && args_take(args, "tick"))
        args_fail(args, ERROR_INVALID, "tick", "means nothing without recording");
}

static Plan read_plan(Call *call) {
    Args *args = &call->args;
    Plan plan = {0};
    args_bool(args, "paused", &plan.paused);
    args_bool(args, "ephemeral", &plan.ephemeral);
    args_u32(args, "history", RANGE(0, UINT32_MAX), &plan.history_ticks);
    if (plan.history_ticks > LIMIT_HISTORY_TICKS && !args->failed)
        args->failed = !error_set(args->error, ERROR_LIMIT,
                                  "history: a room keeps at most %d ticks", LIMIT_HISTORY_TICKS);
    if (args_bool(args, "play", &plan.play) && plan.play && !args_has(args, "recording"))
        args_fail(args, ERROR_INVALID, "play", "needs a recording");
    if (args_rules(args, "rules", &plan.rules) && plan.play)
        args_fail(args, ERROR_INVALID, "rules", "a playback runs under those of its recording");
    bool can_record = call->shard->core->store != NULL;
    if (!args_bool(args, "record", &plan.record))
        plan.record = can_record && !plan.play && !call->shard->core->settings.records_on_request;
    else if (plan.record && plan.play)
        args_fail(args, ERROR_INVALID, "record", "a playback is recorded already");
    else if (plan.record && !can_record)
        args_fail(args, ERROR_STATE, "record", "this server has no --data");
    return plan;
}

bool handle_room_create(Call *call) {
    Plan plan = read_plan(call);
    refuse_mixtures(&call->args);
    Bytes snapshot;
    bool has_snapshot = args_bytes(&call->args, "snapshot", &snapshot);
    const Value *recording = args_take(&call->args, "recording");
    if (recording)
        return create_from_recording(call, &plan, recording);
    if (!has_snapshot)
        return create_empty(call, &plan);
    Sim *sim = close_arguments(call) ? call_load_snapshot(call, snapshot, plan.rules) : NULL;
    return sim && open_room(call, &plan, sim, NULL);
}
