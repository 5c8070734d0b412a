#include "sim/snapshot/snapshot.h"
#include "rpc/handlers/handlers.h"
#include "rpc/shard/room_copy.h"
#include "sim/clone.h"

bool handle_room_snapshot(Call *call) {
    if (!args_close(&call->args))
        return false;
    Sim *sim = call->room->sim;
    Output snapshot = {.heap = &call->shard->core->heap};
    snapshot_write(&snapshot, sim);
    bool written = !snapshot.failed;
    if (written) {
        output_bin(call_key(call, "snapshot"), output_bytes(&snapshot));
        answer_tick(call);
        output_hash(call_key(call, "hash"), sim_hash(sim));
    }
    output_free(&snapshot);
    return written || error_out_of_memory(&call->error);
}

Sim *call_load_snapshot(Call *call, Bytes snapshot, const Rules *rules) {
    ServerCore *core = call->shard->core;
    Sim *sim = snapshot_read(snapshot, &call->strand->heap, core->settings.backend, &call->error);
    if (sim && allow_scheduled(rights_allow(call->rights), sim, &call->error) &&
        (!rules || sim_carry_forward(sim, rules, &call->error)))
        return sim;
    sim_destroy(sim);
    return NULL;
}

bool handle_room_restore(Call *call) {
    Bytes snapshot = {0};
    args_require(&call->args, "snapshot");
    args_bytes(&call->args, "snapshot", &snapshot);
    const Rules *rules = NULL;
    args_rules(&call->args, "rules", &rules);
    if (!args_close(&call->args) || !room_accepts_changes(call->room, &call->error))
        return false;
    Sim *sim = call_load_snapshot(call, snapshot, rules);
    if (!sim)
        return false;
    room_restore(call->room, sim);
    return answer_clock_state(call, call->room);
}

bool handle_copy_source(Call *call) {
    Call *copy = call->copying.partner;
    if (!copy->strand)
        return true; // it is going to be refused
    const Room *target = call->copying.holds_both ? copy->strand->room : NULL;
    if (target)
        copy->copying.clone = sim_clone(call->room->sim, target->sim);
    // A clone has all the spare capacity of its source, so a snapshot may fit where it did not.
    if (!copy->copying.clone)
        snapshot_write(&copy->gathered, call->room->sim);
    return !copy->gathered.failed || error_out_of_memory(&call->error);
}

// NULL on failure, with the call's error set.
static Sim *take_copied_state(Call *call) {
    RoomCopying *copying = &call->copying;
    if (call->gathered.size > 0)
        return call_load_snapshot(call, output_bytes(&call->gathered), NULL);
    const Sim *own = call->room->sim;
    if (!copying->partner && !(copying->clone = sim_clone(own, own))) {
        (void)error_out_of_memory(&call->error);
        return NULL;
    }
    if (!allow_scheduled(rights_allow(call->rights), copying->clone, &call->error))
        return NULL;
    Sim *clone = copying->clone;
    copying->clone = NULL;
    return clone;
}

bool handle_room_copy(Call *call) {
    if (!room_copy_read(&call->args, &(RoomName){0}) ||
        !allow_method(rights_allow(call->rights), "room.snapshot", &call->error) ||
        !room_accepts_changes(call->room, &call->error))
        return false;
    Sim *sim = take_copied_state(call);
    if (!sim)
        return false;
    room_restore(call->room, sim);
    return answer_clock_state(call, call->room);
}
