#include "cli/input.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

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
