#include "room/views/call_log.h"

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

void call_log_write(Output *out, const CallLog *log, CallLogPosition from) {
    assert(!log->has_gap && from.count <= log->count);
    output_array(out, log->count - from.count);
    if (from.count < log->count)
        output_raw(out, log->calls.bytes + from.bytes, log->calls.size - from.bytes);
}
