// What a script can do to its room, and read from it.
#pragma once

#include "sim/state.h"

typedef struct SimHost {
    ScriptHost host;
    Sim *sim;
    // The script's own inputs, joins and leaves. A handler cannot run inside another, so these run
    // when it has returned. They are retained.
    ARRAY(Command *) queued;
} SimHost;

SimHost sim_host_make(Sim *sim, int64_t work);
void sim_host_free(SimHost *host);
