#include "net/ops/metrics_page.h"

#include <inttypes.h>

typedef struct Description {
    const char *name, *type, *help;
    double unit;
} Description;

static const Description DESCRIPTIONS[] = {
#define X(identifier, name, type, help, unit) {name, type, help, unit},
    METRICS(X)
#undef X
};

// Adds up, over all the workers, the counter that is `first` in the first one's metrics.
static int64_t total_of(const ServerCore *core, const _Atomic int64_t *first) {
    int64_t total = 0;
    for (size_t i = 0; i < core->settings.shard_count; i++)
        total += atomic_load((const _Atomic int64_t *)((const char *)first + i * sizeof(Shard)));
    return total;
}

static void write_heading(Output *page, Description metric) {
    output_format(page, "# HELP ledge_%s %s\n# TYPE ledge_%s %s\n", metric.name, metric.help,
                  metric.name, metric.type);
}

static void write_single(Output *page, Description metric, int64_t count) {
    write_heading(page, metric);
    output_format(page, "ledge_%s %.15g\n", metric.name, (double)count * metric.unit);
}

static void write_histogram(Output *page, const ServerCore *core, const Histogram *first,
                            const char *name, const char *help) {
    write_heading(page, (Description){name, "histogram", help, 1});
    int64_t count = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        count += total_of(core, &first->counts[bucket]);
        output_format(page, "ledge_%s_bucket{le=\"%g\"} %" PRId64 "\n", name,
                      (double)histogram_bound_ns(bucket) / NS_PER_SECOND, count);
    }
    count += total_of(core, &first->counts[HISTOGRAM_BUCKETS]);
    output_format(page, "ledge_%s_bucket{le=\"+Inf\"} %" PRId64 "\n", name, count);
    output_format(page, "ledge_%s_sum %.9f\nledge_%s_count %" PRId64 "\n", name,
                  (double)total_of(core, &first->sum_ns) / NS_PER_SECOND, name, count);
}

void metrics_page_write(Output *page, const ServerState *shared) {
    const ServerCore *core = &shared->core;
    const Metrics *first = &core->shards[0].metrics;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        write_single(page, DESCRIPTIONS[metric], total_of(core, &first->values[metric]));
    write_single(page,
                 (Description){"refused_connections_total", "counter",
                               "Connections and HTTP requests turned away.", 1},
                 (int64_t)atomic_load(&shared->refused_connections));
    write_single(page,
                 (Description){"memory_bytes", "gauge", "What counts against --max-memory.", 1},
                 (int64_t)atomic_load(&core->heap.used_bytes));
    write_single(page, (Description){"draining", "gauge", "1 if it takes no new rooms.", 1},
                 atomic_load(&core->is_draining));
    write_histogram(page, core, &first->tick_work, "tick_work_seconds",
                    "Time to run a tick and encode its events.");
    write_histogram(page, core, &first->tick_lateness, "tick_lateness_seconds",
                    "How long after its deadline a tick began.");
}
