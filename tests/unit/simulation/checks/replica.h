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
typedef struct ViewRequest {
    Topic topic;
    int label;
    bool is_packed, is_local;
    bool lacks_changes; // its `phases` leave out begins or ends
    IdSet ids;          // 0 for all
    char filter[128];   // the arguments that say what is in view, as JSON with a comma before each
} ViewRequest;

typedef struct SpriteState {
    double motion[MOTION_NUMBERS];        // as in a packed record
    uint64_t digests[SPRITE_FIELD_COUNT]; // of the other fields; 0 for false, or left out
} SpriteState;

typedef struct Replica {
    bool is_open; // its subscribe has been answered
    ViewRequest view_request;
    bool has_picture, has_lagged;
    uint64_t tick; // of the last event

    IdSet present;
    SpriteState sprites[ID_BOUND];

    IdSet touching[ID_BOUND];
    uint64_t first_tick, changes_sum; // the begins and ends after that tick

    bool is_paused;
    size_t timers_fired; // as in the room's room_log
} Replica;

// `is_renewing` says that a subscribe which would replace it has been sent.
void replica_take_event(Replica *replica, Topic topic, const Value *event, bool is_renewing);
// Takes `sprites`, as an event or sprite.get has it.
void replica_take_sprites(Replica *replica, const Value *body);
// The name of a field in which the two differ, or NULL. A packed view has single precision.
const char *sprite_state_difference(const SpriteState *a, const SpriteState *b, bool is_packed);
