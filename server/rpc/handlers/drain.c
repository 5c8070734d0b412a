#include "rpc/handlers/handlers.h"

bool handle_server_drain(Call *call) {
    if (!args_close(&call->args))
        return false;
    ServerCore *core = call->shard->core;
    core_drain(core, call->method->name);
    output_uint(call_key(call, "open_rooms"), atomic_load(&core->room_count));
    return true;
}
