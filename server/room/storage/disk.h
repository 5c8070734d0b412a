// The data directory, which the host program provides. A test provides one in memory, and can
// make any operation fail. Names never hold a path. Any thread may use it, on files of its own.
#pragma once

#include "codec/output.h"

typedef struct FileInfo {
    const char *name;
    uint64_t size;
    double modified_s; // Unix time
} FileInfo;

// Return false, with the error set, to stop.
typedef bool FileVisitor(void *context, const FileInfo *file, Error *error);

typedef struct Disk Disk;

// They fail with ERROR_UNAVAILABLE, or with ERROR_NOT_FOUND or ERROR_EXISTS where that is the
// cause.
struct Disk {
    // For appending. `create` never replaces a file.
    bool (*open)(Disk *disk, const char *name, bool create, int *file, Error *error);
    bool (*append)(Disk *disk, int file, Bytes bytes, Error *error);
    bool (*cut)(Disk *disk, int file, uint64_t size, Error *error);
    // Once it returns, the file survives a power cut; with `name_too`, so does its directory entry.
    bool (*flush)(Disk *disk, int file, bool name_too, Error *error);
    // The same for every file, whoever wrote it. It may take long.
    bool (*flush_all)(Disk *disk, Error *error);
    void (*close)(Disk *disk, int file);
    // Appends up to `length` bytes to `out`, and tells the size of the whole file.
    bool (*read)(Disk *disk, const char *name, uint64_t offset, uint64_t length, Output *out,
                 uint64_t *size, Error *error);
    bool (*remove)(Disk *disk, const char *name, Error *error);
    // Regular files only, in no order.
    bool (*list)(Disk *disk, FileVisitor *visit, void *context, Error *error);
};
