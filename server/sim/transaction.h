// Undoing changes to all of a Sim: the world, the schedule, the game's state and the notices.
// Savepoints nest.
#pragma once

#include "sim/state.h"

typedef struct SimSavepoint {
    Savepoint world;
    ScheduleSavepoint schedule;
    GameState game;
    size_t notices;
    uint32_t messages;
} SimSavepoint;

SimSavepoint transaction_begin(const Sim *sim);
// Rolls back unless `succeeded`, and returns that. An outer savepoint can still undo the changes.
bool transaction_end(Sim *sim, SimSavepoint *savepoint, bool succeeded);
// Makes all changes permanent. No savepoint may be open.
void transaction_commit(Sim *sim);
