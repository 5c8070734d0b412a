// All of a room that decides what happens in it: a world, the tick number, timers and waiting
// calls, and the game's script, data and players. It changes only through sim_apply and sim_tick,
// each of which is all or nothing.
#pragma once

#include "dynamics/walker/walker.h"
#include "sim/game/game_state.h"
#include "sim/hooks.h"
#include "sim/notice.h"
#include "sim/schedule.h"

typedef struct Sim Sim;

// Starts at tick 0. This and sim_copy return NULL if memory runs out.
Sim *sim_create(Heap *heap, WorldSettings settings, Backend backend);
// The copy must stay on the same thread, since it shares shapes, data, commands and the script.
// Of the hooks it keeps only the clock.
Sim *sim_copy(Sim *sim, Heap *heap);
// Takes NULL.
void sim_destroy(Sim *sim);
// Moves the whole state to `rules`, which replaces the world that sim_world returns. Its own rules
// are a no-op, and older ones are ERROR_STATE. A failure changes nothing.
bool sim_carry_forward(Sim *sim, const Rules *rules, Error *error);

void sim_set_hooks(Sim *sim, SimHooks hooks);

// The world, for reads and queries only.
World *sim_world(const Sim *sim);
const Rules *sim_rules(const Sim *sim);
const GameState *sim_game(const Sim *sim);
const Schedule *sim_schedule(const Sim *sim);
// The last finished tick.
uint64_t sim_now(const Sim *sim);
// Covers all of the state but the waiting calls. Takes constant time.
uint64_t sim_hash(const Sim *sim);
size_t sim_waiting_count(const Sim *sim);
size_t sim_timer_count(const Sim *sim);

// Applies a command now, or keeps it if it waits; all or nothing. A sprite.walk that runs now fills
// in `walk`, unless that is NULL.
bool sim_apply(Sim *sim, Command *command, Walk *walk, Error *error);

// Runs the handlers, due calls and timers, then steps the world. A failure is ERROR_LIMIT and
// changes nothing. After a success, world/query/report.h and sim_notices tell what happened.
bool sim_tick(Sim *sim, Error *error);

// The notices of the last tick or call, in the order in which they happened. One that failed leaves
// only prints.
const NoticeArray *sim_notices(const Sim *sim);
