#include "net/ops/log.h"

#include "net/threads/watchdog.h"

#include "room/tick_clock.h"
#include "rpc/json/json.h"

#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const char *const LEVEL_NAMES[] = {"debug", "info", "warn", "error"};

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static int64_t now_ns(void *context __attribute__((unused))) {
    return read_clock_ns(CLOCK_MONOTONIC);
}

static double unix_seconds(void *context __attribute__((unused))) {
    return (double)read_clock_ns(CLOCK_REALTIME) / NS_PER_SECOND;
}

static void format_time(char *text, size_t size) {
    int64_t time_ns = read_clock_ns(CLOCK_REALTIME);
    time_t seconds = (time_t)(time_ns / NS_PER_SECOND);
    struct tm parts;
    size_t used = strftime(text, size, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(text + used, size - used, ".%03dZ", (int)(time_ns % NS_PER_SECOND / NS_PER_MS));
}

// In both formats a value is a JSON string, so that no client's text can pass for anything else.
static void write_value(Output *line, const char *value) {
    Bytes text = bytes_of(value);
    if (bytes_are_utf8(text))
        json_write_text(line, text);
    else
        json_write_text(line, bytes_of(bytes_excerpt(text).text));
}

static void write_entry(LogFormat format, LogLevel level, const char *message,
                        const char *const *fields) {
    bool is_json = format == LOG_JSON;
    char time[32];
    format_time(time, sizeof time);
    // The server's own heap may be full, which is just when the log is wanted.
    Output line = {.heap = &(Heap){0}};
    if (is_json) {
        output_format(&line, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":", time,
                      LEVEL_NAMES[level]);
        write_value(&line, message);
    } else {
        output_format(&line, "%s %-5s %s", time, LEVEL_NAMES[level], message);
    }
    for (; *fields; fields += 2) {
        output_format(&line, is_json ? ",\"%s\":" : " %s=", fields[0]);
        write_value(&line, fields[1]);
    }
    output_format(&line, is_json ? "}\n" : "\n");
    if (!line.failed)
        fwrite(line.bytes, 1, line.size, stderr);
    output_free(&line);
}

static void log_entry(void *context, LogLevel level, const char *message,
                      const char *const *fields) {
    Logger *logger = context;
    if (level < logger->settings.level)
        return;
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) == 0) {
        atomic_fetch_add(&logger->lost_entries, 1);
        return;
    }
    size_t lost = atomic_exchange(&logger->lost_entries, 0);
    if (lost > 0) {
        char count[24];
        snprintf(count, sizeof count, "%zu", lost);
        write_entry(logger->settings.format, LOG_WARN, "log entries were lost",
                    (const char *const[]){"count", count, NULL});
    }
    write_entry(logger->settings.format, level, message, fields);
}

Host system_host(Logger *logger) {
    return (Host){logger, now_ns, unix_seconds, log_entry, thread_cpu_ns, NULL};
}
