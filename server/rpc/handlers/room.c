#include "room/storage/recorder.h"
#include "rpc/handlers/handlers.h"
#include "rpc/offload.h"

#include <stdlib.h>

typedef struct DiskWait {
    Offload offload;
    StateId state_id;
    bool is_closing;
} DiskWait;

static JobStatus run_disk_wait(Call *call, void *state) {
    const DiskWait *wait = state;
    const WriteAck *ack = &wait->offload.ack;
    if (wait->offload.is_pending)
        return JOB_WAITING;
    bool failed = ack->failure.code != ERROR_NONE;
    // room.close has taken effect, so it must not be answered with an error.
    if (failed && !wait->is_closing) {
        error_write(&call->error, ERROR_UNAVAILABLE, "the recording has failed: %s",
                    ack->failure.message);
        return JOB_FAILED;
    }
    output_uint(call_key(call, "tick"), wait->state_id.tick);
    output_hash(call_key(call, "hash"), rights_wall(call->rights) ? 0 : wait->state_id.hash);
    output_string(call_key(call, "recording"), ack->recording.text);
    if (failed)
        output_string(call_key(call, "recording_error"), ack->failure.message);
    return JOB_DONE;
}

// NULL, with the call's error set, if memory runs out.
static WriteAck *wait_for_disk(Call *call, bool is_closing) {
    static const JobKind kind = {run_disk_wait, NULL, sizeof(DiskWait), .outlives_client = true};
    DiskWait *wait = call_start_job(call, &kind);
    if (!wait)
        return NULL;
    wait->state_id = (StateId){sim_now(call->room->sim), sim_hash(call->room->sim)};
    wait->is_closing = is_closing;
    return offload_await_ack(&wait->offload, call);
}

bool handle_room_sync(Call *call) {
    if (!args_close(&call->args))
        return false;
    if (!call->room->recorder)
        return error_set(&call->error, ERROR_STATE, "room: it is not recorded%s",
                         call->shard->core->store ? "" : ", as this server has no --data");
    WriteAck *ack = wait_for_disk(call, false);
    if (ack)
        recorder_sync(call->room->recorder, ack);
    return ack != NULL;
}

bool handle_room_close(Call *call) {
    if (!args_close(&call->args))
        return false;
    if (call->room->recorder) {
        WriteAck *ack = wait_for_disk(call, true);
        if (!ack)
            return false;
        recorder_close(call->room->recorder, ack);
    } else {
        answer_tick(call);
    }
    core_close_room(call->shard->core, call->strand);
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const ClockState *)a)->room.text, ((const ClockState *)b)->room.text);
}

static void write_rooms(Output *out, ClockState *states, size_t count) {
    if (count > 0)
        qsort(states, count, sizeof *states, compare_names);
    output_array(out, count);
    for (size_t i = 0; i < count; i++) {
        PacketBuilder map = builder_map(out);
        clock_state_add(&states[i], &map);
        builder_close(&map);
    }
}

bool handle_room_list(Call *call) {
    if (!args_close(&call->args))
        return false;
    const Shard *shard = call->shard;
    const StrandArray *strands = &shard->strands.strands;
    for (size_t i = 0; i < strands->count; i++) {
        const Strand *strand = strands->items[i];
        ClockState state;
        if (!rights_cover_room(call->rights, strand->name.text) ||
            !strand_clock_state(strand, &state))
            continue;
        if (rights_wall(call->rights))
            clock_state_conceal(&state);
        output_raw(&call->gathered, &state, sizeof state);
    }
    if (call->gathered.failed)
        return error_out_of_memory(&call->error);
    if (shard->index + 1 == shard->core->settings.shard_count)
        write_rooms(call_key(call, "rooms"), (void *)call->gathered.bytes,
                    call->gathered.size / sizeof(ClockState));
    return true;
}
