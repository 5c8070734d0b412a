// The data directory of an embedded engine, whose files live in its heap.
#pragma once

#include "recording/name.h"
#include "room/host.h"
#include "room/storage/disk.h"

typedef struct RamFile {
    RecordingName name;
    Output contents;
    double modified_s;
    bool is_listed, is_open; // with neither, the slot is free
} RamFile;

typedef struct RamDisk {
    Disk disk;
    Heap *heap;
    const Host *host;
    ARRAY(RamFile) files; // a file's number is its index
} RamDisk;

RamDisk ram_disk_make(Heap *heap, const Host *host);
void ram_disk_free(RamDisk *ram);
