#include "support/memory_disk.h"

#include <stdio.h>

static MemoryFile *file_of(Disk *disk, int file) {
    return &((MemoryDisk *)disk)->files.items[file];
}

static bool fail(Disk *disk, Error *error) {
    ((MemoryDisk *)disk)->failures++;
    return error_set(error, ERROR_UNAVAILABLE, "no space left");
}

static bool works(Disk *disk, Error *error) {
    MemoryDisk *memory = (MemoryDisk *)disk;
    size_t number = ++memory->operations;
    return number < memory->first_failing || number > memory->last_failing || fail(disk, error);
}

MemoryFile *memory_disk_find(MemoryDisk *disk, const char *name) {
    for (size_t i = 0; i < disk->files.count; i++)
        if (strcmp(disk->files.items[i].name, name) == 0)
            return &disk->files.items[i];
    return NULL;
}

static bool find(Disk *disk, const char *name, MemoryFile **file, Error *error) {
    *file = memory_disk_find((MemoryDisk *)disk, name);
    return *file || error_set(error, ERROR_NOT_FOUND, "no such file");
}

static bool open_file(Disk *disk, const char *name, bool create, int *file, Error *error) {
    MemoryDisk *memory = (MemoryDisk *)disk;
    if (!works(disk, error))
        return false;
    if (create && memory_disk_find(memory, name))
        return error_set(error, ERROR_EXISTS, "the file exists");
    MemoryFile fresh = {.bytes.heap = &memory->heap};
    snprintf(fresh.name, sizeof fresh.name, "%s", name);
    if (create && !array_push(&memory->heap, &memory->files, fresh))
        return fail(disk, error);
    MemoryFile *found;
    if (!find(disk, name, &found, error))
        return false;
    *file = (int)(found - memory->files.items);
    memory->open_files++;
    return true;
}

// A write that is the first to fail leaves half of its bytes.
static bool append(Disk *disk, int file, Bytes bytes, Error *error) {
    const MemoryDisk *memory = (MemoryDisk *)disk;
    Output *contents = &file_of(disk, file)->bytes;
    bool whole = works(disk, error);
    if (whole || memory->operations == memory->first_failing)
        output_raw(contents, bytes.start, whole ? bytes.size : bytes.size / 2);
    file_of(disk, file)->modified_s = memory->now_s;
    if (!contents->failed)
        return whole;
    output_rewind(contents, contents->size);
    return fail(disk, error);
}

static bool cut(Disk *disk, int file, uint64_t size, Error *error) {
    if (!works(disk, error))
        return false;
    output_rewind(&file_of(disk, file)->bytes, size);
    if (file_of(disk, file)->flushed_bytes > size)
        file_of(disk, file)->flushed_bytes = size;
    return true;
}

static bool flush(Disk *disk, int file, bool name_too, Error *error) {
    if (!works(disk, error))
        return false;
    file_of(disk, file)->flushed_bytes = file_of(disk, file)->bytes.size;
    file_of(disk, file)->name_is_flushed |= name_too;
    return true;
}

static bool flush_all(Disk *disk, Error *error) {
    if (!works(disk, error))
        return false;
    for (size_t i = 0; i < ((MemoryDisk *)disk)->files.count; i++) {
        MemoryFile *file = file_of(disk, (int)i);
        file->flushed_bytes = file->bytes.size;
        file->name_is_flushed = true;
    }
    return true;
}

static void close_file(Disk *disk, int file) {
    (void)file;
    ((MemoryDisk *)disk)->open_files--;
}

static bool read_file(Disk *disk, const char *name, uint64_t offset, uint64_t length, Output *out,
                      uint64_t *size, Error *error) {
    MemoryFile *file;
    if (!works(disk, error) || !find(disk, name, &file, error))
        return false;
    *size = file->bytes.size;
    if (offset < *size)
        output_raw(out, file->bytes.bytes + offset,
                   *size - offset < length ? *size - offset : length);
    return !out->failed || error_out_of_memory(error);
}

static bool remove_file(Disk *disk, const char *name, Error *error) {
    MemoryFile *file;
    if (!works(disk, error) || !find(disk, name, &file, error))
        return false;
    file->name[0] = '\0';
    return true;
}

static bool list(Disk *disk, FileVisitor *visit, void *context, Error *error) {
    if (!works(disk, error))
        return false;
    for (size_t i = ((MemoryDisk *)disk)->files.count; i-- > 0;) {
        const MemoryFile *file = file_of(disk, (int)i);
        if (file->name[0] &&
            !visit(context, &(FileInfo){file->name, file->bytes.size, file->modified_s}, error))
            return false;
    }
    return true;
}

void memory_disk_init(MemoryDisk *disk) {
    *disk = (MemoryDisk){.disk = {open_file, append, cut, flush, flush_all, close_file, read_file,
                                  remove_file, list}};
}

void memory_disk_free(MemoryDisk *disk) {
    for (size_t i = 0; i < disk->files.count; i++)
        output_free(&disk->files.items[i].bytes);
    array_free(&disk->files);
}

size_t memory_disk_count(const MemoryDisk *disk) {
    size_t count = 0;
    for (size_t i = 0; i < disk->files.count; i++)
        count += disk->files.items[i].name[0] != '\0';
    return count;
}

void memory_disk_lose_power(MemoryDisk *disk, Random *random) {
    for (size_t i = 0; i < disk->files.count; i++) {
        MemoryFile *file = &disk->files.items[i];
        uint32_t at_risk = (uint32_t)(file->bytes.size - file->flushed_bytes);
        output_rewind(&file->bytes, file->flushed_bytes + random_below(random, at_risk + 1));
        uint32_t kept = (uint32_t)(file->bytes.size - file->flushed_bytes);
        uint32_t zeros = random_below(random, 3) == 0 ? random_below(random, kept + 1) : 0;
        for (; zeros > 0; zeros--)
            file->bytes.bytes[file->bytes.size - zeros] = 0;
        file->flushed_bytes = file->bytes.size;
        if (!file->name_is_flushed && random_below(random, 2) == 0)
            file->name[0] = '\0';
        file->name_is_flushed = true;
    }
}
