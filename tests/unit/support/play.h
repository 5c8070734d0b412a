// Calls written as JSON, with ' for ", and seeded play that uses every shape, joint and command.
#pragma once

#include "rpc/json/json.h"
#include "sim/sim.h"
#include "support/check.h"
#include "support/random.h"

// The caller frees it.
Document json(const char *format, ...) __attribute__((format(printf, 1, 2)));

// NULL if it is refused.
Command *command_from(Heap *heap, const char *method, const Document *args, Error *error);
bool try_call(Sim *sim, const char *method, const char *args, Error *error);
void must_call(Sim *sim, const char *method, const char *args);
void must_tick(Sim *sim, int ticks);

// At 60 Hz, with gravity.
Sim *new_sim(Heap *heap);
// The caller frees it.
Output snapshot_of(Sim *sim);
void assert_same_bytes(Bytes a, Bytes b);
void assert_contains(const char *text, const char *part);

typedef struct ScriptedCall {
    const char *method, *args;
} ScriptedCall;

// They build a small, busy room, and end with a NULL method.
extern const ScriptedCall PLAYGROUND[];
void build_playground(Sim *sim);

// A call that makes sense in the playground, though the room may refuse it. The caller frees it.
Document random_args(Random *random, uint64_t now, const char **method);
// The same, among script.set, inputs, players, messages and the room's data.
Document random_game_args(Random *random, uint64_t now, const char **method);
// As random_args. The caller releases it.
Command *random_command(Random *random, uint64_t now, Heap *heap);
