#include "rpc/session/call_decode.h"

#include "rpc/methods.h"

enum {
    ZONE_SLACK_BYTES = 64,
    UNCHARGED_ZONE_BYTES = 4096,
    // Each takes about a millisecond.
    LARGE_VALUE_COUNT = 100000,
    LARGE_TEXT_BYTES = 64 << 10,
};

void framing_error_write(Error *error, LedgeFramingStatus status, size_t max_bytes,
                         const char *note) {
    const char *text = ledge_framing_status_text(status);
    if (status == LEDGE_FRAMING_TOO_LARGE)
        error_write(error, ERROR_LIMIT, "message: %s; the limit is %zu bytes%s", text, max_bytes,
                    note);
    else if (status == LEDGE_FRAMING_TOO_DEEP)
        error_write(error, ERROR_LIMIT, "message: %s; the limit is %d", text, LEDGE_MAX_DEPTH);
    else
        error_write(error, status == LEDGE_FRAMING_MALFORMED ? ERROR_INVALID : ERROR_LIMIT,
                    "message: %s", text);
}

static bool note_value_count(void *call, const LedgeMessage *message) {
    ((Call *)call)->value_count = message->value_count;
    return false;
}

// The message is whole, so the framer has nothing to hold.
static bool count_values(Call *call, size_t max_bytes) {
    LedgeFramer framer = {.max_bytes = max_bytes, .handle = note_value_count, .context = call};
    LedgeFramingStatus status = ledge_framer_feed(&framer, call->encoded, call->encoded_size);
    ledge_framer_reset(&framer);
    if (status != LEDGE_FRAMING_STOPPED)
        framing_error_write(&call->error, status, max_bytes, "");
    return status == LEDGE_FRAMING_STOPPED;
}

// A value that the protocol cannot hold sets the call's error, and is no failure.
static bool convert_text(Call *call, size_t max_bytes) {
    Output msgpack = {.heap = call->gathered.heap};
    Error error;
    bool is_read = call->read_text(&call->text, &msgpack, &call->error, &error);
    output_free(&call->text);
    call->encoded = (char *)msgpack.bytes;
    call->encoded_size = msgpack.size;
    charge_set(&call->charge, call->charge.account, sizeof *call + msgpack.size);
    if (is_read)
        return count_values(call, max_bytes);
    call->error = error;
    error_prepend(&call->error, "message: ");
    return false;
}

static bool unpack(Call *call, size_t zone_bytes, Value *value) {
    // msgpack-c allocates by itself, so a block that is never touched stands for it in the heap.
    if (zone_bytes > UNCHARGED_ZONE_BYTES) {
        call->zone_charge = heap_resize(call->gathered.heap, NULL, 1, zone_bytes);
        if (!call->zone_charge)
            return false;
    }
    return msgpack_zone_init(&call->zone, zone_bytes) &&
           msgpack_unpack(call->encoded, call->encoded_size, NULL, &call->zone, value) ==
               MSGPACK_UNPACK_SUCCESS;
}

// The length of an array's or a map's header, or 0 for any other value.
static size_t container_header_bytes(uint8_t first) {
    if (first >= 0x80 && first <= 0x9f)
        return 1;
    if (first == 0xdc || first == 0xde)
        return 3;
    return first == 0xdd || first == 0xdf ? 5 : 0;
}

// Reads the first values that are no containers, which takes no memory. The rest stay nil.
static void unpack_leading(Call *call, Value *values, size_t count) {
    for (size_t offset = 0, found = 0; found < count && offset < call->encoded_size;) {
        size_t header_bytes = container_header_bytes((uint8_t)call->encoded[offset]);
        offset += header_bytes;
        if (header_bytes == 0 && msgpack_unpack(call->encoded, call->encoded_size, &offset,
                                                &call->zone, &values[found++]) <= 0)
            return;
    }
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

// Reads just enough of a call to refuse it. If `room` comes first, as clients put it, the refusal
// keeps its place among that room's answers.
static bool read_head(Call *call) {
    Value leading[5] = {0}; // the envelope's two or three, then a key and its value
    unpack_leading(call, leading, COUNT_OF(leading));
    bool is_request = is_number(&leading[1]);
    Value envelope = {MSGPACK_OBJECT_ARRAY, .via.array = {is_request ? 4 : 3, leading}};
    const Value *key = read_envelope(call, &envelope, &call->error);
    if (!key)
        return false;
    call->method = method_find(call->method_name);
    Bytes text;
    if (call->method && method_takes_room(call->method) && value_text(key, &text, &(Error){0}) &&
        bytes_equal(text, "room"))
        room_name_read(key + 1, &call->room_name, &(Error){0});
    return true;
}

static bool decode(Call *call, size_t max_bytes) {
    if (call->read_text && !convert_text(call, max_bytes))
        return false;
    size_t zone_bytes = call->value_count * sizeof(Value) + ZONE_SLACK_BYTES;
    size_t bytes = call->charge.bytes + zone_bytes;
    // Small calls are always read, so that a token over its share gets answers that say so.
    if (zone_bytes <= UNCHARGED_ZONE_BYTES)
        charge_set(&call->charge, call->charge.account, bytes);
    else if (!charge_try(&call->charge, call->charge.account, bytes, &call->error))
        return read_head(call);
    Value value;
    if (!unpack(call, zone_bytes, &value))
        return error_out_of_memory(&call->error);
    const Value *params = read_envelope(call, &value, &call->error);
    if (params)
        read_call(call, params);
    return params != NULL;
}

void call_decode(Call *call, size_t max_bytes) {
    call->is_malformed = !decode(call, max_bytes);
}

bool call_is_large(const Call *call) {
    return call->value_count > LARGE_VALUE_COUNT || call->text.size > LARGE_TEXT_BYTES;
}

Call *call_create(Heap *heap, void *bytes, size_t size, size_t value_count, Account *account) {
    Call *call = heap_resize(heap, NULL, 1, sizeof *call);
    if (!call) {
        heap_free(bytes);
        return NULL;
    }
    *call = (Call){.gathered.heap = heap,
                   .encoded = bytes,
                   .encoded_size = size,
                   .value_count = value_count,
                   .charge.kind = CHARGE_CALL};
    STAILQ_INIT(&call->followers);
    charge_set(&call->charge, account, sizeof *call + size);
    return call;
}

Call *call_create_from_text(Heap *heap, Output *text, TextReader *read_text, Account *account) {
    Call *call = call_create(heap, NULL, 0, 0, account);
    if (!call)
        return NULL;
    call->read_text = read_text;
    call->text = *text;
    *text = (Output){.heap = text->heap};
    charge_set(&call->charge, account, sizeof *call + call->text.size);
    return call;
}
