// The Host of a real server: the system's clocks, and a log on standard error.
#pragma once

#include "room/host.h"

#include <stdatomic.h>

typedef enum LogFormat {
    LOG_TEXT,
    LOG_JSON,
} LogFormat;

typedef struct LogSettings {
    LogFormat format;
    LogLevel level; // the least that is shown
} LogSettings;

// If whatever reads the log falls behind, entries are left out and counted, rather than have the
// rooms wait for it.
typedef struct Logger {
    LogSettings settings;
    atomic_size_t lost_entries;
} Logger;

// The logger must outlive the host. The host's clock is CLOCK_MONOTONIC.
Host system_host(Logger *logger);
