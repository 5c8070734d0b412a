// A room's name, as a plain value that may go to another thread.
#pragma once

#include "codec/value.h"

enum {
    ROOM_NAME_MAX_BYTES = 64,
};

typedef struct RoomName {
    char text[ROOM_NAME_MAX_BYTES + 1];
} RoomName;

// The caller must prefix an error with the name of the field.
bool room_name_read(const Value *value, RoomName *name, Error *error);
