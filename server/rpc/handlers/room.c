#include "room/storage/recorder.h"
#include "rpc/handlers/handlers.h"
#include "rpc/offload.h"

#include <stdlib.h>

typedef struct DiskWait {
    Errand errand;
    Landmark landmark;
    bool is_closing;
} DiskWait;

static JobStatus run_disk_wait(Call *call, void *state) {
    const DiskWait *wait = state;
    const Receipt *receipt = &wait->errand.receipt;
    if (wait->errand.is_away)
        return JOB_WAITING;
    bool failed = receipt->failure.code != ERROR_NONE;
    // A room that has closed cannot be told as refused.
    if (failed && !wait->is_closing) {
        error_write(&call->error, ERROR_UNAVAILABLE, "the recording has failed: %s",
                    receipt->failure.message);
        return JOB_FAILED;
    }
    output_uint(call_key(call, "tick"), wait->landmark.tick);
    output_hash(call_key(call, "hash"), wait->landmark.hash);
    output_string(call_key(call, "recording"), receipt->recording.text);
    if (failed)
        output_string(call_key(call, "recording_error"), receipt->failure.message);
    return JOB_DONE;
}

// NULL, with the call's error set, if memory runs out.
static Receipt *wait_for_disk(Call *call, bool is_closing) {
    static const JobKind kind = {run_disk_wait, NULL, sizeof(DiskWait), true};
    DiskWait *wait = call_start_job(call, &kind);
    if (!wait)
        return NULL;
    wait->landmark = (Landmark){sim_now(call->room->sim), sim_hash(call->room->sim)};
    wait->is_closing = is_closing;
    return errand_await_receipt(&wait->errand, call);
}

bool handle_room_sync(Call *call) {
    if (!args_close(&call->args))
        return false;
    if (!call->room->recorder)
        return error_set(&call->error, ERROR_STATE, "room: it is not recorded%s",
                         call->shard->venue.archive ? "" : ", as this server has no --data");
    Receipt *receipt = wait_for_disk(call, false);
    if (receipt)
        recorder_sync(call->room->recorder, receipt);
    return receipt != NULL;
}

bool handle_room_close(Call *call) {
    if (!args_close(&call->args))
        return false;
    if (call->room->recorder) {
        Receipt *receipt = wait_for_disk(call, true);
        if (!receipt)
            return false;
        recorder_close(call->room->recorder, receipt);
    } else {
        answer_tick(call);
    }
    shard_close_room(call->shard, call->room);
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
        Draft map = draft_map(out);
        clock_state_add(&states[i], &map);
        draft_close(&map);
    }
}

bool handle_room_list(Call *call) {
    if (!args_close(&call->args))
        return false;
    const Shard *shard = call->shard;
    for (size_t i = 0; i < shard->venue.rooms.count; i++) {
        ClockState state = room_clock_state(shard->venue.rooms.items[i]);
        if (rights_cover_room(call->rights, state.room.text))
            output_raw(&call->gathered, &state, sizeof state);
    }
    if (call->gathered.failed)
        return error_out_of_memory(&call->error);
    if (shard->index + 1 == shard->hub->settings.shard_count)
        write_rooms(call_key(call, "rooms"), (void *)call->gathered.bytes,
                    call->gathered.size / sizeof(ClockState));
    return true;
}
