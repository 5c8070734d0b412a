// Reads the files and the secret that the command line names.
#pragma once

#include "codec/output.h"

// Appends the whole file; "-" is standard input.
bool input_read_file(const char *path, size_t max_bytes, Output *out, Error *error);

// Fills an empty buffer from the file or, if that is NULL, from LEDGE_SECRET, without the white
// space around it. With neither, the buffer stays empty.
bool input_read_secret(const char *path, Output *secret, Error *error);
