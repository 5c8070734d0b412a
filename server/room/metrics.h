// What one shard counts. Any thread may add to them or read them.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// The identifier, then Prometheus's name, type and help, then what one count is worth.
#define METRICS(X)                                                                                 \
    X(METRIC_ROOMS, "rooms", "gauge", "Open rooms.", 1)                                            \
    X(METRIC_RUNNING_ROOMS, "running_rooms", "gauge", "Rooms that are not paused.", 1)             \
    X(METRIC_SPRITES, "sprites", "gauge", "Sprites in all rooms.", 1)                              \
    X(METRIC_CLIENTS, "clients", "gauge", "Connected clients.", 1)                                 \
    X(METRIC_VIEWS, "views", "gauge", "Subscriptions.", 1)                                         \
    X(METRIC_VIEW_EVENTS, "encoded_events_total", "counter", "Events encoded for views.", 1)       \
    X(METRIC_CALLS, "calls_total", "counter", "Calls finished, refused ones too.", 1)              \
    X(METRIC_REFUSALS, "refused_calls_total", "counter", "Calls that got an error.", 1)            \
    X(METRIC_RECEIVED_BYTES, "received_bytes_total", "counter", "Bytes read from sockets.", 1)     \
    X(METRIC_SENT_BYTES, "sent_bytes_total", "counter", "Bytes written to sockets.", 1)            \
    X(METRIC_LAGGED, "lagged_total", "counter", "Times that a view fell behind.", 1)               \
    X(METRIC_DROPPED, "dropped_clients_total", "counter", "Clients that the server cut off.", 1)   \
    X(METRIC_FAULTS, "faults_total", "counter", "Ticks that a limit kept from happening.", 1)      \
    X(METRIC_SLIPPED, "slipped_seconds_total", "counter", "Wall time that rooms gave up.", 1e-9)   \
    X(METRIC_RECORDING_FAILURES, "recording_failures_total", "counter",                            \
      "Recordings that the disk failed.", 1)

typedef enum Metric {
#define X(identifier, name, type, help, unit) identifier,
    METRICS(X)
#undef X
    METRIC_COUNT,
} Metric;

enum {
    HISTOGRAM_BUCKETS = 14, // each twice as wide as the one before, so they reach half a second
    HISTOGRAM_FIRST_BOUND_NS = 62500,
};

typedef struct Histogram {
    _Atomic int64_t counts[HISTOGRAM_BUCKETS + 1]; // the last has no bound
    _Atomic int64_t sum_ns;
} Histogram;

typedef struct Metrics {
    _Atomic int64_t values[METRIC_COUNT];
    Histogram tick_work, tick_lateness;
} Metrics;

static inline void metric_add(Metrics *metrics, Metric metric, int64_t amount) {
    atomic_fetch_add_explicit(&metrics->values[metric], amount, memory_order_relaxed);
}

static inline int64_t histogram_bound_ns(int bucket) {
    return (int64_t)HISTOGRAM_FIRST_BOUND_NS << bucket;
}

static inline void histogram_add(Histogram *histogram, int64_t time_ns) {
    int bucket = 0;
    while (bucket < HISTOGRAM_BUCKETS && time_ns > histogram_bound_ns(bucket))
        bucket++;
    atomic_fetch_add_explicit(&histogram->counts[bucket], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&histogram->sum_ns, time_ns, memory_order_relaxed);
}
