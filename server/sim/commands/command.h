// Commands: the calls that change a room, checked and typed. Live play, timers, waiting calls and
// replay all use these. One never changes once read, and is shared by reference within a thread.
#pragma once

#include "codec/joint_codec.h"
#include "codec/sprite_codec.h"

// Those up to COMMAND_JOINT_REMOVE act on things that have ids.
typedef enum CommandKind {
    COMMAND_SPRITE_SET,
    COMMAND_SPRITE_REMOVE,
    COMMAND_SPRITE_MOVE,
    COMMAND_SPRITE_PUSH,
    COMMAND_SPRITE_WALK,
    COMMAND_JOINT_SET,
    COMMAND_JOINT_REMOVE,
    COMMAND_ROOM_SET,
    COMMAND_TIMER_SET,
    COMMAND_TIMER_REMOVE,
    COMMAND_KIND_COUNT,
} CommandKind;

enum {
    TIMER_NAME_MAX_BYTES = 128,
};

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

typedef struct Command {
    size_t references;
    CommandKind kind;
    FieldSet fields; // the rows of command_table(kind) that were given
    bool waits;      // until just before tick `at`
    uint64_t at;
    int64_t order;

    // Each kind uses a few of these.
    ARRAY(SpritePatch) sprites;
    ARRAY(JointPatch) joints;
    ARRAY(PackedMove) moves;
    ARRAY(struct Command *) calls;
    U32Array ids;
    uint32_t id;
    bool teleport, drop;
    Vec2 impulse, force, point, by, gravity;
    double torque;
    char *name;
    uint32_t substeps, every, times, delay; // 0 if not given
    double hz;
} Command;

const char *command_method(CommandKind kind);
// False if the method is not a command.
bool command_kind_of(Bytes method, CommandKind *kind);
// The arguments of a kind, apart from `at`, `order` and a timer's `calls`.
const FieldTable *command_table(CommandKind kind);
// Those of its arguments that it cannot do without.
FieldSet command_required_fields(CommandKind kind);

// Takes the rest of `args` and closes it; NULL on failure, with the error in `args`. The calls in
// a timer may name `room`, and no other. That may be NULL.
Command *command_read(CommandKind kind, Args *args, const char *room, Heap *heap);
Command *command_retain(Command *command);
// Takes NULL.
void command_release(Command *command);

// Fails with ERROR_STATE if the command, or a call in its timer, needs newer rules.
bool command_check_rules(const Command *command, const Rules *rules, Error *error);

// Whether that argument was given.
bool command_has(const Command *command, const char *argument);

// Snapshots and recordings hold a command as the notification that would make it, which is a
// record in the sense of cursor.h.
Command *command_load(List record, Heap *heap, Error *error);
void command_store(Output *out, const Command *command);

// Its arguments as a map. Calls that mean the same are written the same.
void command_write(Output *out, const Command *command);
