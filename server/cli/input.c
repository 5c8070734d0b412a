#include "cli/input.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    SECRET_MAX_BYTES = 4096,
};

static bool read_stream(FILE *stream, size_t max_bytes, Output *out, Error *error) {
    char block[1 << 14];
    size_t total = 0;
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;) {
        total += size;
        if (total > max_bytes)
            return error_set(error, ERROR_LIMIT, "it is over %zu bytes", max_bytes);
        output_raw(out, block, size);
        if (out->failed)
            return error_out_of_memory(error);
    }
    return !ferror(stream) || error_set(error, ERROR_UNAVAILABLE, "%s", strerror(errno));
}

bool input_read_file(const char *path, size_t max_bytes, Output *out, Error *error) {
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, max_bytes, out, error) || error_prefix(error, "standard input: ");
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, ERROR_NOT_FOUND, "%s: %s", path, strerror(errno));
    bool read = read_stream(file, max_bytes, out, error);
    fclose(file);
    return read || error_prefix(error, "%s: ", path);
}

bool input_read_regular_file(const char *path, size_t max_bytes, Output *out, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, ERROR_NOT_FOUND, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_INVALID, "%s: it is not a regular file", path);
    return input_read_file(strcmp(path, "-") == 0 ? "./-" : path, max_bytes, out, error);
}

bool input_resolve_path(Bytes name, const char *origin, char path[PATH_MAX], Error *error) {
    if (name.size == 0 || memchr(name.start, 0, name.size))
        return error_set(error, ERROR_INVALID, "must be a file's name");
    const char *slash = name.start[0] == '/' ? NULL : strrchr(origin, '/');
    int folder_size = slash ? (int)(slash + 1 - origin) : 0;
    return snprintf(path, PATH_MAX, "%.*s%.*s", folder_size, origin, (int)name.size, name.start) <
               PATH_MAX ||
           error_set(error, ERROR_INVALID, "the name is too long");
}

static void trim(Output *text) {
    while (text->size > 0 && isspace(text->bytes[text->size - 1]))
        text->size--;
    size_t start = text->size >= 3 && memcmp(text->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (start < text->size && isspace(text->bytes[start]))
        start++;
    text->size -= start;
    if (start > 0)
        memmove(text->bytes, text->bytes + start, text->size);
}

bool input_read_secret(const char *path, Output *secret, Error *error) {
    const char *variable = getenv("LEDGE_SECRET");
    if (!path && (!variable || !*variable))
        return true;
    if (!path)
        output_raw(secret, variable, strlen(variable));
    else if (!input_read_file(path, SECRET_MAX_BYTES, secret, error))
        return false;
    if (secret->failed)
        return error_out_of_memory(error);
    trim(secret);
    return secret->size > 0 ||
           error_set(error, ERROR_INVALID, "%s: the secret is empty", path ? path : "LEDGE_SECRET");
}
