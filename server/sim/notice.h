// What a tick says of its timers and due calls.
#pragma once

#include "sim/commands/command.h"

typedef enum NoticeKind {
    NOTICE_TIMER,  // a timer fired
    NOTICE_FAILED, // a due call was skipped
} NoticeKind;

typedef struct Notice {
    NoticeKind kind;
    char timer[TIMER_NAME_MAX_BYTES + 1]; // the timer's name; empty for a call that waited
    const char *method;                   // of the call that failed
    Error error;
} Notice;

typedef ARRAY(Notice) NoticeArray;
