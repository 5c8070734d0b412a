#include "room/playback.h"

#include "room/room.h"
#include "sim/snapshot/snapshot.h"

#include <inttypes.h>

Playback *playback_create(Output *file, Replay *replay) {
    Playback *playback = heap_alloc(replay->heap, 1, sizeof *playback);
    if (!playback)
        return NULL;
    SWAP(playback->file, *file);
    SWAP(playback->reader, replay->reader);
    playback->backend = replay->backend;
    return playback;
}

void playback_destroy(Playback *playback) {
    if (!playback)
        return;
    entry_reader_free(&playback->reader);
    output_free(&playback->file);
    heap_free(playback);
}

static bool restore(Room *room, Bytes snapshot, Error *error) {
    Sim *sim = snapshot_read(snapshot, room->table->room_heap, room->playback->backend, error);
    if (!sim)
        return false;
    // To a client that is stepping through the recording, this is part of the same run.
    uint64_t run = room->run;
    room_restore(room, sim);
    room->run = run;
    return true;
}

// A failure here changes nothing, so resuming can try again.
static bool carry_out(Room *room, const Entry *entry, Error *error) {
    switch (entry->kind) {
    case ENTRY_CALL:
        pre_edit_poses_save(&room->pre_edit, sim_world(room->sim), entry->command);
        return sim_apply(room->sim, entry->command, NULL, error);
    case ENTRY_TICK:
        return sim_tick(room->sim, error);
    case ENTRY_RESTORE:
        return restore(room, entry->snapshot, error);
    case ENTRY_END:
        return error_set(error, ERROR_STATE, "the recording ends at tick %" PRIu64, entry->tick);
    default:
        return true;
    }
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

bool playback_tick(Room *room, Error *error) {
    Playback *playback = room->playback;
    Entry *entry = &playback->entry;
    do {
        if (!playback->has_entry && !read_entry(playback, error))
            return false;
        playback->has_entry = !carry_out(room, entry, error);
        if (playback->has_entry)
            return false;
    } while (entry->kind != ENTRY_TICK);
    // This tick has happened, whatever its hash. A wrong one stops the next.
    entry_check_state(entry, room->sim, &playback->stop);
    return true;
}
