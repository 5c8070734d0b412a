// The methods that are commands of the simulation.
#include "rpc/handlers/handlers.h"
#include "rpc/shares.h"
#include "sim/reads/read.h"

#include <assert.h>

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
        answer_tick(call);
    if (applied && kind == COMMAND_SPRITE_WALK && !command->waits)
        walk_write(call_result(call), sim_world(call->room->sim), &walk);
    command_release(command);
    return applied;
}
