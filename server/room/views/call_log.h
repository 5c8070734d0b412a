// The calls that have reached a room from outside since its last tick, for the topic `log`. They
// are encoded once for the room. A view that began in between skips those that its snapshot has.
#pragma once

#include "sim/commands/command.h"

typedef struct CallLogPosition {
    size_t bytes, count;
} CallLogPosition;

// (CallLog){.calls.heap = heap} is empty.
typedef struct CallLog {
    Output calls; // [method, args], one after another
    size_t count;
    bool has_gap; // some did not fit, so its views need a full picture
} CallLog;

void call_log_add(CallLog *log, const Command *command);
void call_log_clear(CallLog *log);
CallLogPosition call_log_end(const CallLog *log);
// Writes the calls from that position on, as an array. If `packed`, each one's arguments are a bin.
void call_log_write(Output *out, const CallLog *log, CallLogPosition from, bool packed);
