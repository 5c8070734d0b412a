// The methods that are commands of the simulation.
#include "rpc/handlers/handlers.h"
#include "sim/reads/read.h"

#include <assert.h>

bool handle_command(Call *call) {
    CommandKind kind;
    bool is_command = command_kind_of(call->method_name, &kind);
    assert(is_command);
    Command *command = command_read(kind, &call->args, call->room_name.text, &call->strand->heap);
    if (!command)
        return false;
    Walk walk;
    bool applied = allow_command(rights_allow(call->rights), command, &call->error) &&
                   room_apply(call->room, command, &walk, &call->error);
    if (applied)
        answer_tick(call);
    if (applied && kind == COMMAND_SPRITE_WALK && !command->waits)
        walk_write(call_result(call), sim_world(call->room->sim), &walk);
    command_release(command);
    return applied;
}
