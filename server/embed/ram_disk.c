#include "embed/ram_disk.h"

#include <assert.h>

static RamDisk *ram_of(Disk *disk) {
    return CONTAINER_OF(disk, RamDisk, disk);
}

static RamFile *find(const RamDisk *ram, const char *name) {
    for (size_t i = 0; i < ram->files.count; i++)
        if (ram->files.items[i].is_listed && strcmp(ram->files.items[i].name.text, name) == 0)
            return &ram->files.items[i];
    return NULL;
}

static bool refuse_missing(Error *error) {
    return error_set(error, ERROR_NOT_FOUND, "there is no such recording");
}

static bool refuse_full(Error *error) {
    return error_set(error, ERROR_UNAVAILABLE, "there is no memory left for recordings");
}

static void touch(const RamDisk *ram, RamFile *file) {
    file->modified_s = ram->host->unix_seconds(ram->host->context);
}

// NULL if memory runs out.
static RamFile *add_file(RamDisk *ram, const char *name) {
    size_t slot = 0;
    while (slot < ram->files.count &&
           (ram->files.items[slot].is_listed || ram->files.items[slot].is_open))
        slot++;
    if (slot == ram->files.count && !array_push(ram->heap, &ram->files, (RamFile){0}))
        return NULL;
    RamFile *file = &ram->files.items[slot];
    *file = (RamFile){.contents.heap = ram->heap, .is_listed = true};
    assert(strlen(name) < sizeof file->name.text);
    memcpy(file->name.text, name, strlen(name) + 1);
    touch(ram, file);
    return file;
}

static bool open_file(Disk *disk, const char *name, bool create, int *number, Error *error) {
    RamDisk *ram = ram_of(disk);
    RamFile *file = find(ram, name);
    if (file && create)
        return error_set(error, ERROR_EXISTS, "the recording exists already");
    if (!file && !create)
        return refuse_missing(error);
    if (!file && !(file = add_file(ram, name)))
        return refuse_full(error);
    file->is_open = true;
    *number = (int)(file - ram->files.items);
    return true;
}

static bool append(Disk *disk, int number, Bytes bytes, Error *error) {
    RamFile *file = &ram_of(disk)->files.items[number];
    size_t old_size = file->contents.size;
    output_raw(&file->contents, bytes.start, bytes.size);
    if (file->contents.failed) {
        output_rewind(&file->contents, old_size);
        return refuse_full(error);
    }
    touch(ram_of(disk), file);
    return true;
}

static bool cut(Disk *disk, int number, uint64_t size, Error *error __attribute__((unused))) {
    output_rewind(&ram_of(disk)->files.items[number].contents, (size_t)size);
    return true;
}

static bool flush(Disk *disk __attribute__((unused)), int number __attribute__((unused)),
                  bool name_too __attribute__((unused)), Error *error __attribute__((unused))) {
    return true;
}

static void free_if_unused(RamFile *file) {
    if (!file->is_listed && !file->is_open)
        output_free(&file->contents);
}

static bool flush_all(Disk *disk, Error *error) {
    return flush(disk, 0, true, error);
}

static void close_file(Disk *disk, int number) {
    RamFile *file = &ram_of(disk)->files.items[number];
    file->is_open = false;
    free_if_unused(file);
}

static bool read_file(Disk *disk, const char *name, uint64_t offset, uint64_t length, Output *out,
                      uint64_t *size, Error *error) {
    const RamFile *file = find(ram_of(disk), name);
    if (!file)
        return refuse_missing(error);
    *size = file->contents.size;
    if (offset < *size)
        output_raw(out, file->contents.bytes + offset,
                   (size_t)(length < *size - offset ? length : *size - offset));
    return !out->failed || error_out_of_memory(error);
}

static bool remove_file(Disk *disk, const char *name, Error *error) {
    RamFile *file = find(ram_of(disk), name);
    if (!file)
        return refuse_missing(error);
    file->is_listed = false;
    free_if_unused(file);
    return true;
}

static bool list(Disk *disk, FileVisitor *visit, void *context, Error *error) {
    const RamDisk *ram = ram_of(disk);
    for (size_t i = 0; i < ram->files.count; i++) {
        const RamFile *file = &ram->files.items[i];
        FileInfo info = {file->name.text, file->contents.size, file->modified_s};
        if (file->is_listed && !visit(context, &info, error))
            return false;
    }
    return true;
}

RamDisk ram_disk_make(Heap *heap, const Host *host) {
    return (RamDisk){
        {open_file, append, cut, flush, flush_all, close_file, read_file, remove_file, list},
        .heap = heap,
        .host = host};
}

void ram_disk_free(RamDisk *ram) {
    for (size_t i = 0; i < ram->files.count; i++)
        output_free(&ram->files.items[i].contents);
    array_free(&ram->files);
}
