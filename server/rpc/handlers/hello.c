#include "ledge_framing.h"
#include "recording/verify.h"
#include "rpc/handlers/handlers.h"
#include "rpc/methods.h"
#include "rpc/shares.h"
#include "sim/prediction.h"

typedef struct Limit {
    const char *name;
    double value;
} Limit;

static void write_limits(Output *out, const CoreSettings *settings) {
    const Limit limits[] = {
        {"coordinate", LIMIT_COORDINATE},
        {"extent_min", LIMIT_EXTENT_MIN},
        {"extent_max", LIMIT_EXTENT_MAX},
        {"density_min", LIMIT_DENSITY_MIN},
        {"density_max", LIMIT_DENSITY_MAX},
        {"coefficient", LIMIT_COEFFICIENT},
        {"force", LIMIT_FORCE},
        {"rate_min", LIMIT_RATE_MIN},
        {"rate_max", LIMIT_RATE_MAX},
        {"scale_min", TICK_CLOCK_SCALE_MIN},
        {"scale_max", TICK_CLOCK_SCALE_MAX},
        {"data_bytes", LIMIT_DATA_BYTES},
        {"script_bytes", LIMIT_SCRIPT_BYTES},
        {"room_data_bytes", LIMIT_ROOM_DATA_BYTES},
        {"input_bytes", LIMIT_INPUT_BYTES},
        {"players", LIMIT_PLAYERS},
        {"shape_points", LIMIT_SHAPE_POINTS},
        {"shape_tiles", LIMIT_SHAPE_TILES},
        {"shape_parts", LIMIT_SHAPE_PARTS},
        {"shape_depth", LIMIT_SHAPE_DEPTH},
        {"sprites", LIMIT_SPRITES},
        {"joints", LIMIT_JOINTS},
        {"touching_pairs", LIMIT_TOUCHING_PAIRS},
        {"near_pairs", LIMIT_NEAR_PAIRS},
        {"part_pairs", LIMIT_MANIFOLDS},
        {"history_ticks", LIMIT_HISTORY_TICKS},
        {"timers", LIMIT_TIMERS},
        {"waiting_calls", LIMIT_WAITING_CALLS},
        {"message_bytes", (double)settings->max_message_bytes},
        {"message_depth", LEDGE_MAX_DEPTH},
        {"step_ticks", LIMIT_STEP_TICKS},
        {"prediction_ticks", LIMIT_PREDICTION_TICKS},
        {"verification_ticks", LIMIT_VERIFY_TICKS},
        {"verification_bytes", LIMIT_VERIFY_BYTES},
        {"rooms", (double)settings->max_rooms},
        {"connections", (double)settings->max_connections},
        {"views", (double)settings->max_views},
        {"lag_bytes", (double)settings->lag_bytes},
        {"queue_bytes", (double)settings->max_queue_bytes},
        {"memory_bytes", (double)settings->max_memory_bytes},
        {"room_memory_bytes", (double)settings->max_room_bytes},
        {"token_memory_bytes", (double)settings->max_token_bytes},
        {"token_connections", (double)share_of_connections(settings)},
        {"token_waiting_calls", LIMIT_TOKEN_WAITING_CALLS},
        {"token_timers", LIMIT_TOKEN_TIMERS},
    };
    output_map(out, COUNT_OF(limits));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        output_string(out, limits[i].name);
        if (limits[i].value == floor(limits[i].value) && limits[i].value <= WHOLE_MAX)
            output_uint(out, (uint64_t)limits[i].value);
        else
            output_real(out, limits[i].value);
    }
}

// The session has read the arguments already.
bool handle_hello(Call *call) {
    output_string(call_key(call, "server"), "ledge");
    output_string(call_key(call, "version"), LEDGE_VERSION);
    output_uint(call_key(call, "protocol"), PROTOCOL_VERSION);
    output_uint(call_key(call, "rules"), call->shard->core->settings.rules);
    write_limits(call_key(call, "limits"), &call->shard->core->settings);
    Output *out = call_key(call, "methods");
    output_array(out, METHOD_COUNT);
    for (size_t i = 0; i < METHOD_COUNT; i++)
        output_string(out, METHODS[i].name);
    return true;
}
