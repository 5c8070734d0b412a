#include "room/views/call_log.h"

#include "codec/msgpack_scan.h"

#include <assert.h>

enum {
    // A paused room can take calls for ever.
    LOG_MAX_BYTES = 4 << 20,
    KEPT_SPACE_BYTES = 16 << 10,
};

void call_log_add(CallLog *log, const Command *command) {
    // That is no method: a copy finds by itself that an input runs out of work.
    if (log->has_gap || command->kind == COMMAND_INPUT_RAN_OUT)
        return;
    output_array(&log->calls, 2);
    output_string(&log->calls, command_method(command->kind));
    command_write(&log->calls, command);
    log->count++;
    if (log->calls.failed || log->calls.size > LOG_MAX_BYTES) {
        call_log_clear(log);
        log->has_gap = true;
    }
}

void call_log_clear(CallLog *log) {
    if (log->calls.capacity > KEPT_SPACE_BYTES)
        output_free(&log->calls);
    output_rewind(&log->calls, 0);
    log->count = 0;
    log->has_gap = false;
}

CallLogPosition call_log_end(const CallLog *log) {
    return (CallLogPosition){log->calls.size, log->count};
}

static void write_packed(Output *out, Bytes calls) {
    for (const char *call = calls.start; call < calls.start + calls.size;) {
        const char *args = msgpack_skip(msgpack_scan(call, &(Value){0}));
        output_raw(out, call, (size_t)(args - call));
        call = msgpack_skip(args);
        output_bin(out, (Bytes){args, (size_t)(call - args)});
    }
}

void call_log_write(Output *out, const CallLog *log, CallLogPosition from, bool packed) {
    assert(!log->has_gap && from.count <= log->count);
    output_array(out, log->count - from.count);
    if (from.count == log->count)
        return;
    Bytes calls = {(const char *)log->calls.bytes + from.bytes, log->calls.size - from.bytes};
    if (packed)
        write_packed(out, calls);
    else
        output_raw(out, calls.start, calls.size);
}
