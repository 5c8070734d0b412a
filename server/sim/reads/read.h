// The methods that read a room's state, and the results of commands. Clients and scripts share
// them, so both get the same answers.
#pragma once

#include "codec/args.h"
#include "codec/map_builder.h"
#include "dynamics/walker/walker.h"
#include "sim/game/game_state.h"
#include "world/query/query.h"

typedef struct Read {
    World *world; // NULL for `collide`, which needs no room
    const GameState *game;
    uint64_t tick;
    Args *args; // has the error
    Heap *heap;
    MapBuilder *result;
    // Gives the world at a past tick, or NULL with the error set. If this is NULL, `tick` is an
    // unknown key.
    QueryOverlay *(*past)(void *context, uint64_t tick, Error *error);
    void *context;
    // Whether sprite.get and joint.get may tell of that sprite. If this is NULL, they may of all.
    bool (*shows)(const void *sight, uint32_t id);
    const void *sight;
    int64_t *work_left; // as in QueryFilter
} Read;

// Takes the arguments and closes them, then adds its keys to the result.
typedef bool ReadFunction(Read *read);

// get.c
ReadFunction read_sprite_get, read_joint_get, read_room_get;

// query.c
ReadFunction read_query_ray, read_query_rays, read_query_point, read_query_overlap,
    read_query_sweep, read_collide;
// Adds what a sprite.walk did.
void walk_write(MapBuilder *result, const World *world, const Walk *walk);
