#include "rpc/handlers/handlers.h"

bool handle_server_drain(Call *call) {
    if (!args_close(&call->args))
        return false;
    Hub *hub = call->shard->hub;
    hub_drain(hub, call->method->name);
    output_uint(call_key(call, "open_rooms"), atomic_load(&hub->room_count));
    return true;
}
