// The methods that are reads of the simulation.
#include "room/walls/sight.h"
#include "rpc/handlers/handlers.h"
#include "rpc/shares.h"
#include "sim/reads/table.h"

static QueryOverlay *past_of_room(void *context, uint64_t tick, Error *error) {
    Room *room = context;
    return history_overlay(&room->history, sim_world(room->sim), tick, &room->cache, error);
}

static bool is_in_sight(const void *sight, uint32_t id) {
    return sight_holds(sight, id);
}

bool handle_read(Call *call) {
    int64_t work_left = share_query_work(call);
    Read read = {.args = &call->args,
                 .heap = &call->shard->core->heap,
                 .result = call_result(call),
                 .past = past_of_room,
                 .context = call->room,
                 .work_left = &work_left};
    Sight sight;
    if (call->room) {
        sight = sight_of(call->room, rights_wall(call->rights));
        read.shows = sight.wall ? is_in_sight : NULL;
        read.sight = &sight;
        read.world = sim_world(call->room->sim);
        read.game = sim_game(call->room->sim);
        read.tick = sim_now(call->room->sim);
    }
    return read_find(call->method_name)(&read);
}
