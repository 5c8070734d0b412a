// One row of the method table: where a call goes, who may make it, and what handles it.
#pragma once

#include <stdbool.h>

typedef struct Call Call;

typedef enum Target {
    TARGET_SESSION,     // the client's own session, and then any shard
    TARGET_SERVER,      // any shard
    TARGET_EVERY_SHARD, // each in turn, the last of which answers
    TARGET_ROOM_NAME,   // the shard of a room that need not exist
    TARGET_ROOM,
} Target;

// What a token must give. For a method that takes a room, it must name that room too.
typedef enum Right {
    RIGHT_NONE,
    RIGHT_WATCH,   // any valid token
    RIGHT_ALLOWED, // its `allow` names the method
    RIGHT_PLAYER,  // the same, or it is a player's
    RIGHT_SECRET,  // no JWT will do
} Right;

typedef enum Effect {
    READS,
    ACTS, // on a room, the server or the client's own session
} Effect;

// Reads and closes the call's arguments, then writes its result or starts a job. False, with the
// call's error set, if it refuses.
typedef bool Handler(Call *call);

typedef struct Method {
    const char *name;
    Target target;
    Right right;
    Effect effect;
    Handler *handle;
} Method;

static inline bool method_takes_room(const Method *method) {
    return method->target == TARGET_ROOM_NAME || method->target == TARGET_ROOM;
}
