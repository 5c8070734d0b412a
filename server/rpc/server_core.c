#include "rpc/server_core.h"

#include "base/hash.h"
#include "room/storage/recorder.h"
#include "rpc/session/shard_client.h"

#include <inttypes.h>

enum {
    // Ticks run for this long before calls and sockets get a turn.
    TICK_TURN_NS = 2 * NS_PER_MS,
    // Calls run for this long before sockets are read again,
    CALL_TURN_NS = NS_PER_MS,
    // and one client's for this long before another's.
    GUEST_TURN_NS = NS_PER_MS / 4,
    // However far behind the ticks are, calls get this fraction of the time that those take.
    CALL_SHARE_DIVISOR = 4,
};

static uint64_t at_most(uint64_t value, uint64_t most) {
    return value < most ? value : most;
}

static void share_out_memory(Hub *hub) {
    HubSettings *settings = &hub->settings;
    uint64_t bytes = settings->max_memory_bytes;
    hub->heap.limit_bytes = bytes;
    hub->room_heap = (Heap){.parent = &hub->heap, .limit_bytes = bytes - bytes / 4};
    if (bytes == 0)
        return;
    // One slow reader must not eat into what the rooms were promised.
    settings->max_queue_bytes = at_most(settings->max_queue_bytes, bytes / 4);
    settings->lag_bytes = at_most(settings->lag_bytes, bytes / 16);
}

bool hub_init(Hub *hub, const HubSettings *settings, Host host, Post post) {
    *hub = (Hub){.settings = *settings, .host = host, .post = post};
    share_out_memory(hub);
    hub->shards = heap_alloc(&hub->heap, settings->shard_count, sizeof(Shard));
    for (size_t i = 0; hub->shards && i < settings->shard_count; i++) {
        Shard *shard = &hub->shards[i];
        *shard = (Shard){.hub = hub, .index = i, .reply_space.heap = &hub->heap};
        venue_init(&shard->venue, &hub->host, &hub->room_heap, &hub->heap);
        TAILQ_INIT(&shard->ready);
    }
    return hub->shards != NULL;
}

void hub_free(Hub *hub) {
    for (size_t i = 0; hub->shards && i < hub->settings.shard_count; i++) {
        venue_free(&hub->shards[i].venue);
        output_free(&hub->shards[i].reply_space);
    }
    heap_free(hub->shards);
}

void hub_drain(Hub *hub, const char *cause) {
    if (atomic_exchange(&hub->is_draining, true))
        return;
    host_log(&hub->host, LOG_INFO, "draining", "cause", cause);
    if (hub->drain_bell.ring)
        hub->drain_bell.ring(hub->drain_bell.context);
}

bool hub_takes_new_work(const Hub *hub, Error *error) {
    return !atomic_load(&hub->is_draining) ||
           error_set(error, ERROR_UNAVAILABLE, "the server is draining; use another");
}

Shard *hub_shard_of(const Hub *hub, const char *room) {
    return &hub->shards[hash_bytes(room, strlen(room), 0) % hub->settings.shard_count];
}

static int64_t earlier(int64_t a_ns, int64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

void shard_run(Shard *shard) {
    const Host *host = &shard->hub->host;
    int64_t start_ns = host_now_ns(host);
    venue_run_ticks(&shard->venue, start_ns + TICK_TURN_NS);
    int64_t now_ns = host_now_ns(host);
    int64_t share_end_ns = now_ns + (now_ns - start_ns) / CALL_SHARE_DIVISOR;
    int64_t until_ns = earlier(now_ns + CALL_TURN_NS, venue_deadline_ns(&shard->venue));
    if (until_ns < share_end_ns)
        until_ns = share_end_ns;
    while (!TAILQ_EMPTY(&shard->ready) && now_ns <= until_ns) {
        guest_take_turn(TAILQ_FIRST(&shard->ready), earlier(until_ns, now_ns + GUEST_TURN_NS));
        now_ns = host_now_ns(host);
    }
}

int64_t shard_deadline_ns(const Shard *shard) {
    return TAILQ_EMPTY(&shard->ready) ? venue_deadline_ns(&shard->venue) : 0;
}

static bool refuse_one_more(const Hub *hub, Error *error) {
    return error_set(error, ERROR_LIMIT, "room: the server holds at most %" PRIu64 " rooms",
                     hub->settings.max_rooms);
}

bool shard_can_open_room(const Shard *shard, const RoomName *name, Error *error) {
    Hub *hub = shard->hub;
    if (venue_find(&shard->venue, name->text))
        return error_set(error, ERROR_EXISTS, "room: \"%s\" already exists", name->text);
    if (!hub_takes_new_work(hub, error))
        return false;
    return atomic_load(&hub->room_count) < hub->settings.max_rooms || refuse_one_more(hub, error);
}

Room *shard_open_room(Shard *shard, const RoomName *name, Sim *sim, uint32_t history_ticks,
                      Error *error) {
    Hub *hub = shard->hub;
    if (!shard_can_open_room(shard, name, error)) {
        sim_destroy(sim);
        return NULL;
    }
    Room *room = NULL;
    // Another shard may have taken the last place since.
    if (atomic_fetch_add(&hub->room_count, 1) >= hub->settings.max_rooms) {
        sim_destroy(sim);
        refuse_one_more(hub, error);
    } else {
        room = room_create(&shard->venue, name, sim, history_ticks);
        if (!room)
            (void)error_out_of_memory(error);
    }
    if (!room)
        atomic_fetch_sub(&hub->room_count, 1);
    return room;
}

void shard_close_room(Shard *shard, Room *room) {
    room_close(room);
    atomic_fetch_sub(&shard->hub->room_count, 1);
}

void hub_reopen_room(Hub *hub, Reopened *reopened) {
    Recovered *recovered = &reopened->recovered;
    if (!recovered->sim)
        return;
    Shard *shard = hub_shard_of(hub, reopened->room.text);
    uint32_t history_ticks = (uint32_t)at_most(recovered->opening.history, LIMIT_HISTORY_TICKS);
    Error error;
    Room *room = shard_open_room(shard, &reopened->room, recovered->sim, history_ticks, &error);
    recovered->sim = NULL;
    if (room && recorder_resume(room, reopened))
        return;
    if (room) {
        shard_close_room(shard, room);
        (void)error_out_of_memory(&error);
    }
    host_log(&hub->host, LOG_ERROR, "room not reopened", "recording", reopened->file.text, "cause",
             error.message);
}
