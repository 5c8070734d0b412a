#include "net/data_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

// O_NONBLOCK keeps a pipe that has a recording's name from hanging the thread.
#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

static int descriptor_of(Disk *disk) {
    return ((DataDirectory *)disk)->descriptor;
}

static int open_inside(Disk *disk, const char *name, int flags) {
#ifdef __SANITIZE_THREAD__
    // ThreadSanitizer sees neither openat nor libuv's close, so it would take a descriptor that
    // has a closed socket's number for that socket. This opens the same file where it can see.
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/self/fd/%d/%s", descriptor_of(disk), name);
    return open(path, flags, 0666);
#else
    return openat(descriptor_of(disk), name, flags, 0666);
#endif
}

static bool system_error(Error *error, const char *action, const char *what) {
    int cause = errno;
    ErrorCode code = cause == ENOENT || cause == ELOOP ? ERROR_NOT_FOUND
                     : cause == EEXIST                 ? ERROR_EXISTS
                                                       : ERROR_UNAVAILABLE;
    char text[128];
    return error_set(error, code, "cannot %s %s: %s", action, what,
                     uv_strerror_r(uv_translate_sys_error(cause), text, sizeof text));
}

static bool open_file(Disk *disk, const char *name, bool create, int *file, Error *error) {
    int flags = OPEN_FLAGS | O_WRONLY | O_APPEND | (create ? O_CREAT | O_EXCL : 0);
    *file = open_inside(disk, name, flags);
    return *file >= 0 || system_error(error, create ? "create" : "open", name);
}

static bool append(Disk *disk, int file, Bytes bytes, Error *error) {
    (void)disk;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(file, bytes.start + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return system_error(error, "write", "to disk");
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool truncate_file(Disk *disk, int file, uint64_t size, Error *error) {
    (void)disk;
    return ftruncate(file, (off_t)size) == 0 || system_error(error, "shorten", "a file");
}

static bool flush(Disk *disk, int file, bool name_too, Error *error) {
    // Writes to a deleted file succeed, and are lost all the same.
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_nlink == 0)
        return error_set(error, ERROR_UNAVAILABLE, "its file has been deleted");
    return (fdatasync(file) == 0 && (!name_too || fsync(descriptor_of(disk)) == 0)) ||
           system_error(error, "flush", "to disk");
}

static bool flush_all(Disk *disk, Error *error) {
    return syncfs(descriptor_of(disk)) == 0 || system_error(error, "flush", "the data directory");
}

static void close_file(Disk *disk, int file) {
    (void)disk;
    close(file);
}

static bool read_range(int file, const char *name, uint64_t offset, uint64_t length, Output *out,
                       uint64_t *size, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return system_error(error, "read", name);
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_NOT_FOUND, "cannot read %s: not a regular file", name);
    *size = (uint64_t)status.st_size;
    uint64_t left = offset < *size ? *size - offset : 0;
    left = left < length ? left : length;
    if (!output_reserve(out, left))
        return error_out_of_memory(error);
    while (left > 0) {
        ssize_t got = pread(file, out->bytes + out->size, left, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got == 0 || system_error(error, "read", name);
        out->size += (size_t)got;
        offset += (size_t)got;
        left -= (size_t)got;
    }
    return true;
}

static bool read_file(Disk *disk, const char *name, uint64_t offset, uint64_t length, Output *out,
                      uint64_t *size, Error *error) {
    int file = open_inside(disk, name, OPEN_FLAGS | O_RDONLY);
    if (file < 0)
        return system_error(error, "read", name);
    bool read = read_range(file, name, offset, length, out, size, error);
    close(file);
    return read;
}

static bool remove_file(Disk *disk, const char *name, Error *error) {
    struct stat status;
    if (fstatat(descriptor_of(disk), name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISREG(status.st_mode))
        return error_set(error, ERROR_NOT_FOUND, "cannot remove %s: not a regular file", name);
    return unlinkat(descriptor_of(disk), name, 0) == 0 || system_error(error, "remove", name);
}

static bool visit_entries(DIR *entries, FileVisitor *visit, void *context, Error *error) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry)
            return errno == 0 || system_error(error, "list", "the data directory");
        struct stat status;
        if (fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        FileInfo file = {entry->d_name, (uint64_t)status.st_size, (double)status.st_mtime};
        if (!visit(context, &file, error))
            return false;
    }
}

static bool list(Disk *disk, FileVisitor *visit, void *context, Error *error) {
    int descriptor = open_inside(disk, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!entries) {
        system_error(error, "list", "the data directory");
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    bool listed = visit_entries(entries, visit, context, error);
    closedir(entries);
    return listed;
}

// A new directory survives a power cut only once its parent has been flushed.
static bool flush_parent(const char *path, Error *error) {
    char parent[PATH_MAX + sizeof "/.."];
    snprintf(parent, sizeof parent, "%s/..", path);
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) { // a parent may be writable and yet not readable
        sync();
        return true;
    }
    bool flushed = fsync(descriptor) == 0 || system_error(error, "flush the parent of", path);
    close(descriptor);
    return flushed;
}

// mkdir's errors are ignored: opening the directory reports them.
static bool make_with_parents(const char *path, Error *error) {
    char prefix[PATH_MAX];
    for (size_t size = 1; size <= strlen(path) && size < sizeof prefix; size++) {
        if (path[size] != '/' && path[size] != '\0')
            continue;
        snprintf(prefix, sizeof prefix, "%.*s", (int)size, path);
        if (mkdir(prefix, 0777) == 0 && !flush_parent(prefix, error))
            return false;
    }
    return true;
}

// The lock is on the directory itself, and the system drops it however the process ends.
static bool lock_directory(int descriptor, const char *path, Error *error) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return faccessat(descriptor, ".", W_OK | X_OK, 0) == 0 ||
               system_error(error, "write to", path);
    return errno == EWOULDBLOCK ? error_set(error, ERROR_UNAVAILABLE,
                                            "%s is locked: another server is using it", path)
                                : system_error(error, "lock", path);
}

bool data_directory_open(DataDirectory *directory, const char *path, Error *error) {
    if (!make_with_parents(path, error))
        return false;
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return system_error(error, "open or create the directory", path);
    if (!lock_directory(descriptor, path, error)) {
        close(descriptor);
        return false;
    }
    *directory = (DataDirectory){{open_file, append, truncate_file, flush, flush_all, close_file,
                                  read_file, remove_file, list},
                                 descriptor};
    return true;
}

void data_directory_close(DataDirectory *directory) {
    close(directory->descriptor);
}
