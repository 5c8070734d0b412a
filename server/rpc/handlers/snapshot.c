#include "sim/snapshot/snapshot.h"
#include "rpc/handlers/handlers.h"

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
