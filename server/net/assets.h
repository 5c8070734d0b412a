// The files of server/viewer, built into the program by embed_assets.cmake.
#pragma once

#include <stddef.h>

typedef struct Asset {
    const char *path; // as in "/index.html"; NULL ends the table
    const unsigned char *bytes;
    size_t size;
} Asset;

extern const Asset ASSETS[];
