// The recordings in a data directory, and their names: ROOM.SERIAL.ledge. Serial numbers count up
// across all rooms.
#pragma once

#include "recording/entry.h"
#include "room/room_name.h"
#include "room/storage/disk.h"

RecordingName recording_name(const RoomName *room, uint64_t serial);
// Whether both are of one room, and the first is the older.
bool recording_name_precedes(const RecordingName *first, const RecordingName *second);

typedef struct Listing {
    RecordingName name;
    RoomName room;
    uint64_t serial, size;
    double modified_s;
} Listing;

// Fills in what a name tells. Only one that the catalog could list passes, so none can lead out of
// the directory. The caller must prefix an error with the name of the field.
bool listing_read_name(const Value *value, Listing *listing, Error *error);

typedef struct Catalog {
    ARRAY(Listing) listings; // oldest first
    uint64_t last_serial;    // files that were set aside count too
} Catalog;

// The caller frees it, after a failure too.
bool catalog_read(Catalog *catalog, Disk *disk, Heap *heap, Error *error);
void catalog_free(Catalog *catalog);

// Reads only the file's last bytes. A file that cannot be read counts as unsealed.
bool listing_is_sealed(const Listing *listing, Disk *disk, Heap *heap);
