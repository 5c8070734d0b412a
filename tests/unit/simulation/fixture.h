// The server that every sweep starts from. It needs a token, and makes checkpoints and new files
// every few ticks.
#pragma once

#include "simulation/harness.h"

enum {
    BUSY_ROOM,     // paused, with history, timers, waiting calls and a view of every kind
    CLOSED_ROOM,   // its recording and a snapshot are in the shared
    PLAYBACK_ROOM, // paused at the start of that recording
};

enum {
    WATCHER = AUDITOR + 1, // it has the views
    CALLER,                // connected, and idle
    NEW_CLIENT,            // not connected
};

// All that it did is on disk.
void fixture_build(Harness *harness);
