// The thread polls. Every 100 ms it sends whichever reports are due, and one that fails stays due,
// so retries need no code of their own. Health is reported only after every worker has handled the
// last heartbeat: a stuck worker stops the pings, and Agones then replaces the server.
#include "net/ops/agones.h"

#include "net/ops/loopback_http.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    ROUND_MS = 100,
    // Agones expects a ping in every 5 seconds, unless the fleet says otherwise.
    HEALTH_PERIOD_NS = NS_PER_SECOND,
    SHUTDOWN_TIMEOUT_NS = 2 * NS_PER_SECOND,
};

// The counter is resent this often, since an allocation raises it even if no room is then created.
static const int64_t COUNTER_PERIOD_NS = INT64_C(30) * NS_PER_SECOND;
static const int64_t WARNING_PERIOD_NS = INT64_C(10) * NS_PER_SECOND;

static int64_t now_ns(const Agones *agones) {
    return host_now_ns(&agones->core->host);
}

static bool send_to_sidecar(Agones *agones, const char *method, const char *path,
                            const char *json) {
    Error error;
    if (loopback_http_send(agones->port, method, path, json, &error))
        return true;
    if (now_ns(agones) >= agones->next_warning_ns) {
        agones->next_warning_ns = now_ns(agones) + WARNING_PERIOD_NS;
        host_log(&agones->core->host, LOG_WARN, "report to Agones failed", "path", path, "cause",
                 error.message);
    }
    return false;
}

static void on_heartbeat(Message *message) {
    atomic_store(&CONTAINER_OF(message, Heartbeat, message)->is_pending, false);
}

static void report_health(Agones *agones) {
    size_t shard_count = agones->core->settings.shard_count;
    for (size_t i = 0; i < shard_count; i++)
        if (atomic_load(&agones->heartbeats[i].is_pending))
            return;
    if (now_ns(agones) < agones->next_health_ns ||
        !send_to_sidecar(agones, "POST", "/health", "{}"))
        return;
    agones->next_health_ns = now_ns(agones) + HEALTH_PERIOD_NS;
    for (size_t i = 0; i < shard_count; i++) {
        Heartbeat *heartbeat = &agones->heartbeats[i];
        heartbeat->message.handle = on_heartbeat;
        atomic_store(&heartbeat->is_pending, true);
        shard_post(&agones->core->shards[i], &heartbeat->message);
    }
}

// A draining server shows as full, so that no allocation picks it.
static RoomCounter count_rooms(const ServerCore *core) {
    uint64_t count = atomic_load(&core->room_count);
    bool is_full = atomic_load(&core->is_draining) || count > core->settings.max_rooms;
    return (RoomCounter){count, is_full ? count : core->settings.max_rooms};
}

static void report_rooms(Agones *agones) {
    RoomCounter counter = count_rooms(agones->core);
    if (counter.count == agones->reported.count && counter.capacity == agones->reported.capacity &&
        now_ns(agones) < agones->next_counter_ns)
        return;
    // Agones writes 64-bit numbers as strings.
    char json[80];
    snprintf(json, sizeof json, "{\"count\":\"%" PRIu64 "\",\"capacity\":\"%" PRIu64 "\"}",
             counter.count, counter.capacity);
    if (!send_to_sidecar(agones, "PATCH", "/v1beta1/counters/rooms", json))
        return;
    agones->reported = counter;
    agones->next_counter_ns = now_ns(agones) + COUNTER_PERIOD_NS;
}

static void report_ready(Agones *agones) {
    if (agones->is_ready || !send_to_sidecar(agones, "POST", "/ready", "{}"))
        return;
    agones->is_ready = true;
    host_log(&agones->core->host, LOG_INFO, "reported to Agones", "state", "ready");
}

static void report_shutdown(Agones *agones) {
    int64_t give_up_ns = now_ns(agones) + SHUTDOWN_TIMEOUT_NS;
    agones->next_warning_ns = 0;
    while (!send_to_sidecar(agones, "POST", "/shutdown", "{}") && now_ns(agones) < give_up_ns)
        uv_sleep(ROUND_MS);
}

static void report(void *context) {
    Agones *agones = context;
    while (!atomic_load(&agones->is_stopping)) {
        report_rooms(agones); // before `ready`, so that allocations see the reopened rooms
        report_ready(agones);
        report_health(agones);
        uv_sleep(ROUND_MS);
    }
    report_shutdown(agones);
}

bool agones_start(Agones *agones, ServerCore *core, uint16_t port, Error *error) {
    *agones = (Agones){.core = core, .port = port};
    if (uv_thread_create(&agones->thread, report, agones) == 0)
        return true;
    agones->core = NULL;
    return error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

void agones_stop(Agones *agones) {
    if (!agones->core)
        return;
    atomic_store(&agones->is_stopping, true);
    uv_thread_join(&agones->thread);
}
