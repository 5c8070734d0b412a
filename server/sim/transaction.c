#include "sim/transaction.h"

SimSavepoint transaction_begin(const Sim *sim) {
    return (SimSavepoint){world_savepoint(sim->world), schedule_savepoint(&sim->schedule),
                          game_copy(&sim->game), sim->notices.count, sim->messages};
}

bool transaction_end(Sim *sim, SimSavepoint *savepoint, bool succeeded) {
    if (!succeeded) {
        world_rollback(sim->world, savepoint->world);
        schedule_roll_back(&sim->schedule, savepoint->schedule);
        SWAP(sim->game, savepoint->game);
        notices_roll_back(&sim->notices, savepoint->notices);
        sim->messages = savepoint->messages;
    }
    game_free(&savepoint->game);
    return succeeded;
}

void transaction_commit(Sim *sim) {
    world_commit(sim->world);
    schedule_commit(&sim->schedule);
}
