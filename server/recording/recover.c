#include "recording/recover.h"

// Checks the blocks that start before `end`, and notes how far they are sound.
static bool scan(Bytes file, size_t end, Recovered *recovered, Error *error) {
    Scanner scanner;
    bool sound = scanner_open(&scanner, file, error);
    if (!sound && error->code != ERROR_DAMAGED)
        return false;
    recovered->sound_bytes = recovered->unpacked_bytes = 0;
    while (sound && scanner.offset < end) {
        Block block;
        sound = scanner_next(&scanner, &block, error);
        if (!sound)
            break;
        recovered->sound_bytes = scanner.offset;
        recovered->chain = scanner.chain;
        recovered->unpacked_bytes += block.kind == BLOCK_OPENING ? 0 : block.size;
    }
    if (!sound) {
        recovered->damage = *error;
        recovered->torn = scanner.torn;
    }
    return true;
}

static bool replay_to_end(Replay *replay, Error *error) {
    SeekTarget end;
    Entry entry;
    if (!entry_read(&replay->reader, &entry, error) ||
        !replay_find(replay, ANY_EPOCH, TICK_AT_END, &end, error) ||
        !replay_skip(replay, &end, error))
        return false;
    while (entry.kind != ENTRY_END)
        if (!replay_step(replay, &entry, error))
            return false;
    return true;
}

// Sets `sim`, or else `bad_offset`.
static bool simulate(Bytes sound, Heap *heap, Backend backend, Recovered *recovered,
                     size_t *bad_offset, Error *error) {
    Replay replay;
    bool reached =
        replay_open(&replay, sound, heap, backend, error) && replay_to_end(&replay, error);
    const EntryReader *reader = &replay.reader;
    if (reached) {
        SWAP(recovered->sim, replay.sim);
        recovered->opening = reader->opening;
        recovered->ending = reader->ending;
    }
    bool after_seal = reader->ending != ENDING_OPEN && scanner_has_more(&reader->scanner);
    *bad_offset = after_seal ? reader->scanner.offset : reader->block.offset;
    replay_free(&replay);
    return reached || error->code == ERROR_DAMAGED;
}

bool recording_recover(Bytes file, Heap *heap, Backend backend, Recovered *recovered,
                       Error *error) {
    *recovered = (Recovered){0};
    // A block with a good checksum may still not simulate. Then all starts over, short of it.
    for (size_t end = file.size;;) {
        if (!scan(file, end, recovered, error))
            return false;
        if (recovered->sound_bytes == 0)
            return true;
        Bytes sound = {file.start, recovered->sound_bytes};
        if (!simulate(sound, heap, backend, recovered, &end, error))
            return false;
        if (recovered->sim)
            return true;
        recovered->damage = *error;
        recovered->torn = false;
    }
}
