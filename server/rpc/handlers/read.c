// The methods that are reads of the simulation.
#include "rpc/handlers/handlers.h"
#include "rpc/shares.h"
#include "sim/reads/table.h"

static QueryOverlay *past_of_room(void *context, uint64_t tick, Error *error) {
    Room *room = context;
    return history_overlay(&room->history, sim_world(room->sim), tick, &room->cache, error);
}

bool handle_read(Call *call) {
    int64_t work_left = share_query_work(call);
    Read read = {.args = &call->args,
                 .heap = &call->shard->core->heap,
                 .result = call_result(call),
                 .past = past_of_room,
                 .context = call->room,
                 .work_left = &work_left};
    if (call->room) {
        read.world = sim_world(call->room->sim);
        read.game = sim_game(call->room->sim);
        read.tick = sim_now(call->room->sim);
    }
    return read_find(call->method_name)(&read);
}
