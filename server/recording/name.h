// The name of a recording's file, as a plain value.
#pragma once

enum {
    RECORDING_NAME_MAX_BYTES = 95, // a room's name, a serial number and ".ledge"
};

typedef struct RecordingName {
    char text[RECORDING_NAME_MAX_BYTES + 1];
} RecordingName;
