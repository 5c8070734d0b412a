#include "room/storage/reopen.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    COPIES_MAX = 100, // of one file, damaged at one place
};

static int compare_by_room(const void *left, const void *right) {
    const Listing *a = left;
    const Listing *b = right;
    int order = strcmp(a->room.text, b->room.text);
    return order != 0 ? order : (a->serial < b->serial) - (a->serial > b->serial);
}

bool reopening_plan(Reopening *reopening, RecordingStore *store, Error *error) {
    *reopening = (Reopening){0};
    if (!catalog_read(&reopening->catalog, store->disk, store->heap, error))
        return false;
    store->last_serial = reopening->catalog.last_serial;
    Listing *listings = reopening->catalog.listings.items;
    size_t count = reopening->catalog.listings.count;
    if (count > 0)
        qsort(listings, count, sizeof *listings, compare_by_room);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool all_sealed = true;
        for (; end < count && strcmp(listings[end].room.text, listings[first].room.text) == 0;
             end++)
            all_sealed = all_sealed && listing_is_sealed(&listings[end], store->disk, store->heap);
        Reopened room = {listings[first].room, &listings[first], .listing_count = end - first};
        if (!all_sealed && !array_push(store->heap, &reopening->rooms, room))
            return error_out_of_memory(error);
    }
    return true;
}

void reopening_free(Reopening *reopening) {
    for (size_t i = 0; i < reopening->rooms.count; i++)
        sim_destroy(reopening->rooms.items[i].recovered.sim);
    array_free(&reopening->rooms);
    catalog_free(&reopening->catalog);
}

// Cuts an open file to `size`, appends `bytes`, and closes it.
static bool finish_file(Disk *disk, int file, uint64_t size, Bytes bytes, Error *error) {
    bool done = disk->cut(disk, file, size, error) && disk->append(disk, file, bytes, error) &&
                disk->flush(disk, file, true, error);
    disk->close(disk, file);
    return done;
}

static bool rewrite_tail(Disk *disk, const char *name, uint64_t size, Bytes bytes, Error *error) {
    int file;
    return disk->open(disk, name, false, &file, error) &&
           finish_file(disk, file, size, bytes, error);
}

static bool set_aside(const RecordingStore *store, const char *name, Bytes whole,
                      const Recovered *recovered, Error *error) {
    Disk *disk = store->disk;
    char copy[RECORDING_NAME_MAX_BYTES + sizeof "~damaged-at-18446744073709551615.100"];
    int file;
    for (int number = 1;; number++) {
        snprintf(copy, sizeof copy, "%s~damaged-at-%zu.%d", name, recovered->sound_bytes, number);
        if (disk->open(disk, copy, true, &file, error))
            break;
        if (error->code != ERROR_EXISTS || number == COPIES_MAX)
            return false;
    }
    if (!finish_file(disk, file, 0, whole, error)) {
        disk->remove(disk, copy, &(Error){0});
        return false;
    }
    char offset[sizeof "18446744073709551615"];
    snprintf(offset, sizeof offset, "%zu", recovered->sound_bytes);
    host_log(store->host, LOG_ERROR, "damaged recording set aside", "recording", name, "offset",
             offset, "cause", recovered->damage.message, "copy", copy);
    return true;
}

// Leaves only the sound part of the file. Anything but an unfinished last write is copied first.
static bool mend(const RecordingStore *store, const char *name, Bytes whole,
                 const Recovered *recovered, Error *error) {
    Disk *disk = store->disk;
    if (whole.size == 0)
        return disk->remove(disk, name, error);
    if (recovered->sound_bytes == whole.size)
        return true;
    if (recovered->torn && recovered->sim)
        host_log(store->host, LOG_WARN, "torn tail cut", "recording", name, "cause",
                 recovered->damage.message);
    else if (!set_aside(store, name, whole, recovered, error))
        return false;
    if (!recovered->sim)
        return disk->remove(disk, name, error);
    return rewrite_tail(disk, name, recovered->sound_bytes, bytes_of(""), error);
}

static bool recover_file(const RecordingStore *store, const char *name, Heap *heap, Backend backend,
                         Recovered *recovered, Error *error) {
    Output whole = {.heap = heap};
    uint64_t size;
    bool done = store->disk->read(store->disk, name, 0, UINT64_MAX, &whole, &size, error) &&
                recording_recover(output_bytes(&whole), heap, backend, recovered, error) &&
                mend(store, name, output_bytes(&whole), recovered, error);
    output_free(&whole);
    return done;
}

// Flushes the file that the room reopens from: a killed server may have left it unflushed.
static bool make_safe(const RecordingStore *store, const Reopened *reopened, Error *error) {
    return rewrite_tail(store->disk, reopened->file.text, reopened->recovered.sound_bytes,
                        bytes_of(""), error);
}

// Seals a file that a newer one has replaced, or an ephemeral room's, so that it never reopens.
static bool seal_overtaken(const RecordingStore *store, const char *name,
                           const Recovered *recovered, Error *error) {
    Output seal = {.heap = store->heap};
    uint64_t chain = recovered->chain;
    seal_write(&seal, &chain, ENDING_BROKEN, sim_now(recovered->sim), sim_hash(recovered->sim));
    bool sealed =
        (!seal.failed || error_out_of_memory(error)) &&
        rewrite_tail(store->disk, name, recovered->sound_bytes, output_bytes(&seal), error);
    output_free(&seal);
    return sealed;
}

void reopening_recover(Reopened *reopened, const RecordingStore *store, Heap *heap,
                       Backend backend) {
    bool overtaken = false;
    for (size_t i = 0; i < reopened->listing_count; i++) {
        const Listing *listing = &reopened->listings[i];
        if (listing_is_sealed(listing, store->disk, store->heap)) {
            overtaken = true;
            continue;
        }
        const char *name = listing->name.text;
        Recovered recovered = {0};
        Error error;
        bool done = recover_file(store, name, heap, backend, &recovered, &error);
        bool is_open = done && recovered.sim && recovered.ending == ENDING_OPEN;
        if (is_open && !overtaken && !recovered.opening.is_ephemeral) {
            reopened->file = listing->name;
            reopened->recovered = recovered;
            overtaken = true;
            continue;
        }
        // Only a file of which nothing is left makes way for the one before it.
        overtaken = overtaken || recovered.sim;
        if (is_open)
            done = (!reopened->recovered.sim || make_safe(store, reopened, &error)) &&
                   seal_overtaken(store, name, &recovered, &error);
        sim_destroy(recovered.sim);
        if (done)
            continue;
        host_log(store->host, LOG_ERROR, "recording left as it is", "recording", name, "cause",
                 error.message);
        // Until it has been read, nobody knows whether the files before it are needed.
        if (!overtaken)
            return;
    }
}
