// The real host: the system's clocks, and a log on standard error, a line to an entry.
#pragma once

#include "room/host.h"

typedef enum LogFormat {
    LOG_TEXT,
    LOG_JSON,
} LogFormat;

typedef struct LogSettings {
    LogFormat format;
    LogLevel level; // the least that is shown
} LogSettings;

// The settings must outlive it. Its time is CLOCK_MONOTONIC.
Host system_host(LogSettings *settings);
