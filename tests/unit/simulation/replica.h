// What the events of one view add up to. It requires of each that it follows from those before.
#pragma once

#include "codec/sprite_codec.h"
#include "room/views/view_spec.h"
#include "simulation/common.h"

enum {
    LABEL_COUNT = 2, // none, and "x"
    MOTION_NUMBERS = 6,
};

// What a subscriber asked for.
typedef struct Wish {
    Topic topic;
    int label;
    bool is_packed, is_local;
    bool lacks_changes; // its `phases` leave out begins or ends
    IdSet ids;          // 0 for all
    char filter[128];   // the arguments that say what is in view, as JSON with a comma before each
} Wish;

typedef struct Likeness {
    double motion[MOTION_NUMBERS];        // as in a packed record
    uint64_t digests[SPRITE_FIELD_COUNT]; // of the other fields; 0 for false, or left out
} Likeness;

typedef struct Mirror {
    bool is_open; // its subscribe has been answered
    Wish wish;
    bool has_picture, has_lagged;
    uint64_t tick; // of the last event

    IdSet present;
    Likeness sprites[ID_BOUND];

    IdSet touching[ID_BOUND];
    uint64_t first_tick, changes_sum; // the begins and ends after that tick

    bool is_paused;
    size_t timers_fired; // as in the room's chronicle
} Mirror;

// `is_renewing` says that a subscribe which would replace it has been sent.
void mirror_take_event(Mirror *mirror, Topic topic, const Value *event, bool is_renewing);
// Takes `sprites`, as an event or sprite.get has it.
void mirror_take_sprites(Mirror *mirror, const Value *body);
// The name of a field in which the two differ, or NULL. A packed view has single precision.
const char *likeness_difference(const Likeness *a, const Likeness *b, bool is_packed);
