// A real directory as a Disk, locked for as long as it is open.
#pragma once

#include "room/storage/disk.h"

typedef struct DataDirectory {
    Disk disk;
    int descriptor;
} DataDirectory;

// Creates the directory if it is missing. Fails if another server has locked it.
bool data_directory_open(DataDirectory *directory, const char *path, Error *error);
void data_directory_close(DataDirectory *directory);
