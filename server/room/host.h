// The clocks, the log and idle threads, which the host program provides. A test provides fake ones.
#pragma once

#include "base/jobs.h"

#define NS_PER_MS 1000000
#define NS_PER_SECOND 1000000000
#define TIME_NEVER INT64_MAX

static inline int64_t time_earlier(int64_t a_ns, int64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

static inline int64_t time_later(int64_t a_ns, int64_t b_ns) {
    return a_ns > b_ns ? a_ns : b_ns;
}

typedef enum LogLevel {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR,
} LogLevel;

// Any thread may call these.
typedef struct Host {
    void *context;
    int64_t (*now_ns)(void *context); // positive, and never going back
    double (*unix_seconds)(void *context);
    // `fields` holds alternating names and values, then NULL. The values may be clients' text.
    void (*log)(void *context, LogLevel level, const char *message, const char *const *fields);
    // The CPU time of the calling thread, which bounds a script's slow instructions. May be NULL.
    int64_t (*thread_cpu_ns)(void);
    JobLender *job_lender; // may be NULL
} Host;

static inline int64_t host_now_ns(const Host *host) {
    return host->now_ns(host->context);
}

// host_log(host, LOG_INFO, "room created", "room", name);
#define host_log(host, level, message, ...)                                                        \
    (host)->log((host)->context, level, message, (const char *const[]){__VA_ARGS__, NULL})
