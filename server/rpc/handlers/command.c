// The methods that are commands of the simulation.
#include "room/walls/sight.h"
#include "rpc/handlers/handlers.h"
#include "rpc/shares.h"
#include "sim/reads/read.h"

#include <assert.h>

static void answer_walk(Call *call, Walk *walk) {
    Sight sight = sight_of(call->room, rights_wall(call->rights));
    if (!sight_holds_slot(&sight, walk->ground))
        walk->ground = NO_SLOT;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < walk->hit_count; i++)
        if (sight_holds_slot(&sight, walk->hits[i].slot))
            walk->hits[kept++] = walk->hits[i];
    walk->hit_count = kept;
    walk_write(call_result(call), sim_world(call->room->sim), walk);
}

bool handle_command(Call *call) {
    CommandKind kind;
    bool is_command = command_kind_of(call->method_name, &kind);
    assert(is_command);
    Command *command = share_read_command(call, kind);
    if (!command)
        return false;
    Walk walk;
    bool applied = room_apply(call->room, command, &walk, &call->error);
    if (applied)
        answer_command(call, command);
    else if (rights_wall(call->rights))
        error_conceal(&call->error);
    if (applied && kind == COMMAND_SPRITE_WALK && !command->waits)
        answer_walk(call, &walk);
    command_release(command);
    return applied;
}
