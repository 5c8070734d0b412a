// A room that plays a recording: its calls come from the file, and clients may only watch and work
// the clock. At the end of the file it pauses with a fault that says so.
#pragma once

#include "recording/replay.h"

typedef struct Playback {
    Output file;
    EntryReader reader; // of that file
    Backend backend;
    uint64_t epoch; // that it has reached
    Entry entry;
    bool has_entry; // it was read, and is still to be carried out
    Error stop;     // why playing has stopped; its code is ERROR_NONE until then
} Playback;

// Takes over the file and the place that the replay has reached in it. NULL if memory runs out.
Playback *playback_create(Output *file, Replay *replay, uint64_t epoch);
// Takes NULL.
void playback_destroy(Playback *playback);

// The next entry, which stays the next until playback_advance. NULL on failure.
const Entry *playback_peek(Playback *playback, Error *error);
// Moves past that entry, which has been applied to `sim`.
void playback_advance(Playback *playback, const Sim *sim);
