// A simulation's state in the protocol's own terms, for people and their tools to read. Only a
// snapshot holds all that is needed to go on from it.
#pragma once

#include "codec/map_builder.h"
#include "sim/sim.h"

// Adds `rate`, `gravity`, `substeps`, `sleep`, `seed` and `ids_issued`.
void describe_settings(MapBuilder *state, const Sim *sim);
// Adds `sprites` and `joints`.
void describe_world(MapBuilder *state, World *world);
// Adds `touching`: the pairs of ids that are in contact.
void describe_touching(MapBuilder *state, const World *world);
// Adds `timers` and `waiting`.
void describe_schedule(MapBuilder *state, Sim *sim);

// Timers are in the order of their names. Each is the arguments that set it, with `started`, the
// tick after which that was, and `fired`, how many times it has so far.
const char *sim_timer_name(const Sim *sim, size_t index);
void describe_timer(Output *out, const Sim *sim, size_t index);
// Writes [[method, args], ...], in the order in which they will run.
void describe_waiting(Output *out, Sim *sim);
