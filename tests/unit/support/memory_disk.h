// A Disk in memory, which can fail any operation and lose what was never flushed.
#pragma once

#include "room/storage/disk.h"
#include "support/random.h"

typedef struct MemoryFile {
    char name[160]; // empty once it is removed
    Output bytes;
    size_t flushed_bytes;
    bool name_is_flushed;
    double modified_s;
} MemoryFile;

typedef struct MemoryDisk {
    Disk disk;
    Heap heap;
    ARRAY(MemoryFile) files;
    double now_s;
    // Operations but `close` are numbered from 1, and those in this range fail.
    size_t operations, first_failing, last_failing;
    size_t failures, open_files;
} MemoryDisk;

void memory_disk_init(MemoryDisk *disk);
void memory_disk_free(MemoryDisk *disk);
// NULL if there is none.
MemoryFile *memory_disk_find(MemoryDisk *disk, const char *name);
size_t memory_disk_count(const MemoryDisk *disk);
// Each file keeps what was flushed, and some of the rest, whose end may be zeros.
void memory_disk_lose_power(MemoryDisk *disk, Random *random);
