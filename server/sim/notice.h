// What a tick or a call has to tell subscribers, beside what it changed.
#pragma once

#include "codec/map_builder.h"
#include "sim/commands/command.h"

typedef enum NoticeKind {
    NOTICE_TIMER,   // a timer fired
    NOTICE_FAILED,  // a due call was skipped, or a handler was undone
    NOTICE_MESSAGE, // room.emit
    NOTICE_PRINT,
    NOTICE_PLAYER, // one joined or left
    NOTICE_CALL,   // a script made a call that changes the room; only if the hooks ask for these
} NoticeKind;

typedef struct Notice {
    NoticeKind kind;
    char timer[TIMER_NAME_MAX_BYTES + 1]; // the timer's name; empty for a call that waited

    const char *method;  // of the call that failed, or "script"
    const char *handler; // that failed, if the method is "script"
    Error error;         // `out_of_work` is set for an input that was dropped
    uint32_t index;      // of a message within its tick, or of a dropped input among the due ones

    bool has_player, is_present;
    uint64_t player; // who joined or left, or whose input or handler failed

    Command *command; // of a message or a call; retained
    Blob *text;       // retained
} Notice;

typedef ARRAY(Notice) NoticeArray;

// Adds the fields that its event has in the protocol.
void notice_add_fields(MapBuilder *map, const Notice *notice);
// Writes a map of those, with the event's name as `event`.
void notice_write(Output *out, const Notice *notice);

// Retains what the notice refers to. Fails only if memory runs out.
bool notices_add(NoticeArray *notices, Heap *heap, const Notice *notice, Error *error);
// Drops those after the first `count`, but for prints, which are what explains a failure.
void notices_roll_back(NoticeArray *notices, size_t count);
void notices_clear(NoticeArray *notices);
