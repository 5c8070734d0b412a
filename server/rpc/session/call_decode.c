#include "rpc/session/call_decode.h"

#include "rpc/methods.h"

enum {
    ZONE_SLACK_BYTES = 64,
    UNCHARGED_ZONE_BYTES = 4096,
};

static bool unpack(Call *call, Heap *heap, const LedgeMessage *encoded, Value *value) {
    size_t zone_bytes = encoded->value_count * sizeof(Value) + ZONE_SLACK_BYTES;
    call->cost_bytes = sizeof *call + encoded->size + zone_bytes;
    // msgpack-c allocates by itself, so a block that is never touched stands for it in the heap.
    if (zone_bytes > UNCHARGED_ZONE_BYTES) {
        call->zone_charge = heap_resize(heap, NULL, 1, zone_bytes);
        if (!call->zone_charge)
            return false;
    }
    return msgpack_zone_init(&call->zone, zone_bytes) &&
           msgpack_unpack(call->encoded, encoded->size, NULL, &call->zone, value) ==
               MSGPACK_UNPACK_SUCCESS;
}

static bool is_number(const Value *value) {
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
           value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
           value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
}

// Gives the params, or NULL if this is no call.
static const Value *read_envelope(Call *call, const Value *encoded, Error *error) {
    const Value *items = encoded->via.array.ptr;
    call->wants_reply = encoded->via.array.size == 4;
    const Value *method = &items[call->wants_reply ? 2 : 1];
    double type = call->wants_reply ? MESSAGE_REQUEST : MESSAGE_NOTIFICATION;
    if (!value_real(&items[0], (Range){type, type}, &type, error) ||
        (call->wants_reply && !is_number(&items[1])) ||
        !value_bytes(method, &call->method_name, error)) {
        error_write(error, ERROR_INVALID,
                    "message: must be [0, id, method, [args]] or [2, method, [args]]");
        return NULL;
    }
    call->id = items[1];
    return method + 1;
}

static bool open_args(Call *call, const Value *params) {
    List list = {0};
    if ((params->type != MSGPACK_OBJECT_NIL && !value_list(params, &list, &call->error)) ||
        list.count > 1)
        return error_set(&call->error, ERROR_INVALID, "params: must be [args] or []");
    bool has_args = list.count == 1 && list.items[0].type != MSGPACK_OBJECT_NIL;
    call->args = args_open(has_args ? list.items : NULL, &call->error);
    return !call->args.failed || error_prefix(&call->error, "args");
}

static bool take_room(Call *call) {
    const Value *room = args_take(&call->args, "room");
    if (!room)
        return args_fail(&call->args, ERROR_INVALID, "room", "is required");
    return args_check(&call->args, "room", room_name_read(room, &call->room_name, &call->error));
}

// An unknown method's room is read too, so that its refusal keeps its place among the answers.
static void read_call(Call *call, const Value *params) {
    call->method = method_find(call->method_name);
    if (open_args(call, params) && (!call->method || method_takes_room(call->method)))
        take_room(call);
    if (!call->method)
        error_write(&call->error, ERROR_UNKNOWN_METHOD, "unknown method \"%s\"",
                    bytes_excerpt(call->method_name).text);
}

Call *call_decode(Heap *heap, const LedgeMessage *encoded, Error *error) {
    Call *call = heap_resize(heap, NULL, 1, sizeof *call);
    char *copy = call ? heap_resize(heap, NULL, 1, encoded->size) : NULL;
    if (!copy) {
        heap_free(call);
        (void)error_out_of_memory(error);
        return NULL;
    }
    *call = (Call){.gathered.heap = heap, .encoded = copy};
    STAILQ_INIT(&call->followers);
    memcpy(call->encoded, encoded->bytes, encoded->size);
    Value value;
    bool unpacked = unpack(call, heap, encoded, &value) || error_out_of_memory(error);
    const Value *params = unpacked ? read_envelope(call, &value, error) : NULL;
    if (!params) {
        call_free(call);
        return NULL;
    }
    read_call(call, params);
    return call;
}
