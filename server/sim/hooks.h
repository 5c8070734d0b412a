// How a Sim's owner takes part in running it. None of this is state.
#pragma once

#include "base/jobs.h"
#include "script/host.h"
#include "sim/commands/command.h"

// A zeroed one is for live play.
typedef struct SimHooks {
    CpuClock *cpu_clock;
    JobLender *job_lender;
    // Gives scripts a larger budget, so that what ran live runs again under another build of Lua.
    bool is_replay;
    bool traces_script; // adds a NOTICE_CALL for each change that the script makes
    // If set, it is called before each command that runs between ticks, a script's included.
    void (*before_edit)(void *context, const Command *command);
    void *context;
} SimHooks;
