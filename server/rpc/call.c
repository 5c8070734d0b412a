#include "rpc/call.h"

#include <assert.h>

void call_free_message(Call *call) {
    if (call->zone.chunk_list.head)
        msgpack_zone_destroy(&call->zone);
    heap_free(call->zone_charge);
    heap_free(call->encoded);
    call->zone = (msgpack_zone){0};
    call->zone_charge = call->encoded = NULL;
}

void call_free(Call *call) {
    call_free_message(call);
    output_free(&call->text);
    output_free(&call->gathered);
    charge_end(&call->charge);
    rights_release(call->rights);
    heap_free(call);
}

PacketBuilder *call_result(Call *call) {
    if (!call->has_result)
        call->result = builder_result(call->reply_space, &call->id);
    call->has_result = true;
    return &call->result;
}

Output *call_key(Call *call, const char *key) {
    return builder_key(call_result(call), key);
}

Room *call_find_room(Call *call) {
    Room *room = call->strand ? call->strand->room : NULL;
    if (!room)
        error_write(&call->error, ERROR_NOT_FOUND, "room: there is no room \"%s\"",
                    call->room_name.text);
    return room;
}

void *call_start_job(Call *call, const JobKind *kind) {
    assert(!call->job);
    call->job_state = heap_alloc(&call->shard->core->heap, 1, kind->state_bytes);
    if (!call->job_state) {
        (void)error_out_of_memory(&call->error);
        return NULL;
    }
    call->job = kind;
    atomic_fetch_add(&call->shard->core->job_count, 1);
    return call->job_state;
}

bool call_refuse_as_left(Call *call) {
    return error_set(&call->error, ERROR_UNAVAILABLE, "stopped, because the client is leaving");
}

bool call_stop_as_left(Call *call) {
    call->was_stopped = true;
    return call_refuse_as_left(call);
}
