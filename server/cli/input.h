// Reads the files and the secret that the command line names.
#pragma once

#include "codec/output.h"

#include <limits.h>

// Appends the whole file; "-" is standard input.
bool input_read_file(const char *path, size_t max_bytes, Output *out, Error *error);
// For a path that another file gives: a pipe or a device, which could block for ever, is refused.
bool input_read_regular_file(const char *path, size_t max_bytes, Output *out, Error *error);

// Gives the path of a name that is relative to the folder of `origin`, a file's path.
bool input_resolve_path(Bytes name, const char *origin, char path[PATH_MAX], Error *error);

// Fills an empty buffer from the file or, if that is NULL, from LEDGE_SECRET, without the white
// space around it. With neither, the buffer stays empty.
bool input_read_secret(const char *path, Output *secret, Error *error);
