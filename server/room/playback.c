#include "room/playback.h"

#include <assert.h>

Playback *playback_create(Output *file, Replay *replay, uint64_t epoch) {
    Playback *playback = heap_alloc(replay->heap, 1, sizeof *playback);
    if (!playback)
        return NULL;
    SWAP(playback->file, *file);
    SWAP(playback->reader, replay->reader);
    playback->backend = replay->backend;
    playback->epoch = epoch;
    return playback;
}

void playback_destroy(Playback *playback) {
    if (!playback)
        return;
    entry_reader_free(&playback->reader);
    output_free(&playback->file);
    heap_free(playback);
}

static bool read_entry(Playback *playback, Error *error) {
    if (playback->stop.code != ERROR_NONE) {
        *error = playback->stop;
        return false;
    }
    if (entry_read(&playback->reader, &playback->entry, error))
        return true;
    if (!error_is_out_of_memory(error))
        playback->stop = *error;
    return false;
}

const Entry *playback_peek(Playback *playback, Error *error) {
    playback->has_entry = playback->has_entry || read_entry(playback, error);
    return playback->has_entry ? &playback->entry : NULL;
}

void playback_advance(Playback *playback, const Sim *sim) {
    assert(playback->has_entry);
    playback->has_entry = false;
    playback->epoch += playback->entry.kind == ENTRY_RESTORE;
    // This tick has happened, whatever its hash. A wrong hash stops the next one.
    if (playback->entry.kind == ENTRY_TICK)
        entry_check_state(&playback->entry, sim, &playback->stop);
}
