// The methods that are commands of the simulation.
#include "rpc/handlers/handlers.h"
#include "world/broad_phase/broad_phase_query.h"

#include <assert.h>

static void write_ground(Output *out, const World *world, const Walk *walk) {
    if (walk->ground == NO_SLOT) {
        output_nil(out);
        return;
    }
    PacketBuilder ground = builder_map(out);
    output_uint(builder_key(&ground, "id"), world_id(world, walk->ground));
    output_vec(builder_key(&ground, "normal"), walk->ground_normal);
    output_vec(builder_key(&ground, "vel"), walk->ground_vel);
    builder_close(&ground);
}

static void answer_walk(Call *call, const Walk *walk) {
    const World *world = sim_world(call->room->sim);
    output_vec(call_key(call, "pos"), walk->pos);
    write_ground(call_key(call, "ground"), world, walk);
    Output *out = call_key(call, "hits");
    output_array(out, walk->hit_count);
    for (uint32_t i = 0; i < walk->hit_count; i++) {
        Slot slot = walk->hits[i].slot;
        hit_write(out, &(QueryHit){world_id(world, slot), world_shape(world, slot),
                                   world_pose(world, slot), .hit = walk->hits[i].hit});
    }
}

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
        answer_walk(call, &walk);
    command_release(command);
    return applied;
}
