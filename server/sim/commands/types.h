// How a command is stored.
#pragma once

#include "codec/joint_codec.h"
#include "codec/sprite_codec.h"
#include "codec/tile_codec.h"

// The kinds up to COMMAND_JOINT_REMOVE act on sprites or joints, which `allow` can narrow by id.
typedef enum CommandKind {
    COMMAND_SPRITE_SET,
    COMMAND_SPRITE_REMOVE,
    COMMAND_SPRITE_MOVE,
    COMMAND_SPRITE_PUSH,
    COMMAND_SPRITE_WALK,
    COMMAND_TILES_SET,
    COMMAND_JOINT_SET,
    COMMAND_JOINT_REMOVE,
    COMMAND_ROOM_SET,
    COMMAND_TIMER_SET,
    COMMAND_TIMER_REMOVE,
    COMMAND_WAITING_CLEAR,
    COMMAND_SCRIPT_SET,
    COMMAND_INPUT_SEND,
    COMMAND_PLAYER_JOIN,
    COMMAND_PLAYER_LEAVE,
    COMMAND_ROOM_EMIT,
    COMMAND_INPUT_RAN_OUT, // only in recordings; see sim/game/handlers.c
    COMMAND_KIND_COUNT,
} CommandKind;

enum {
    TIMER_NAME_MAX_BYTES = 128, // also an input's or a message's
};

// An item of sprite.set. Members that `fields` does not cover are zero.
typedef struct SpritePatch {
    FieldSet fields;
    Sprite sprite;
} SpritePatch;

typedef struct JointPatch {
    FieldSet fields;
    Joint joint;
} JointPatch;

// A record of sprite.move.
typedef struct PackedMove {
    uint32_t id;
    float x, y, angle;
} PackedMove;

// Tells whoever pays for a command when it is freed. It is no part of the state.
typedef struct CommandLease {
    void (*end)(struct CommandLease *lease);
} CommandLease;

typedef struct Command {
    size_t references;
    CommandLease *lease; // or NULL
    CommandKind kind;
    FieldSet fields;  // the rows of command_table(kind) that were given
    bool waits;       // until just before tick `at`
    bool may_be_late; // `late: "next"`, which command_set_arrival settles before it is kept
    uint64_t at;
    int64_t order;

    // Each kind uses a few of these.
    ARRAY(SpritePatch) sprites;
    ARRAY(JointPatch) joints;
    ARRAY(PackedMove) moves;
    TileCells cells;
    ARRAY(struct Command *) calls;
    U32Array ids;
    uint32_t id;
    bool teleport, drop;
    Vec2 impulse, force, point, by, gravity;
    double torque;
    char *name;
    uint32_t substeps, every, times, delay; // 0 if not given
    double hz;
    int64_t cleared_order;
    Blob *source;   // NULL removes the script
    Blob *data;     // as game_value_read gives it; also an input's `args`
    int64_t player; // also a message's `to`
    int64_t seed;
    uint32_t index;
} Command;
