// What a Sim holds. Only sim/ looks inside.
#pragma once

#include "base/map.h"
#include "sim/game/game_state.h"
#include "sim/game/pending_events.h"
#include "sim/hooks.h"
#include "sim/notice.h"
#include "sim/schedule.h"

// How far the running tick has come.
typedef enum TickStage {
    STAGE_BETWEEN_TICKS,
    STAGE_EVENTS,
    STAGE_DUE_CALLS,
    STAGE_TIMERS, // and the tick handler
} TickStage;

// The work that scripts have done in the running tick.
typedef struct ScriptWork {
    int64_t by_handlers; // other than inputs
    int64_t by_inputs;
    Map by_player;       // of due inputs; the key is the player plus one
    uint32_t due_inputs; // how many have been run
    Map ran_out;         // the due inputs that a recording says were dropped; the key is index + 1
} ScriptWork;

typedef struct Sim {
    Heap *heap;
    SimHooks hooks;

    // State.
    World *world;
    uint64_t now;
    Schedule schedule;
    GameState game;
    PendingEvents events;

    TickStage stage;
    NoticeArray notices;
    uint32_t messages; // since the last tick began
    ScriptWork work;
    Output call_result; // of a script's last call
} Sim;
