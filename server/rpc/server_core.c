#include "rpc/server_core.h"

#include "base/hash.h"

#include <inttypes.h>

static uint64_t at_most(uint64_t value, uint64_t most) {
    return value < most ? value : most;
}

static void share_out_memory(ServerCore *core) {
    CoreSettings *settings = &core->settings;
    uint64_t bytes = settings->max_memory_bytes;
    core->heap.limit_bytes = bytes;
    core->room_heap = (Heap){.parent = &core->heap, .limit_bytes = bytes - bytes / 4};
    // However many large rooms there are, small ones can go on.
    core->room_heap.reserve_bytes = core->room_heap.limit_bytes / 8;
    if (settings->max_token_bytes == 0)
        settings->max_token_bytes = bytes / 16;
    core->accounts =
        (AccountTable){&core->heap, settings->max_token_bytes, .total_bytes = SIZE_MAX};
    if (bytes == 0)
        return;
    uint64_t largest_room_bytes = core->room_heap.limit_bytes - core->room_heap.reserve_bytes;
    if (settings->max_room_bytes == 0 || settings->max_room_bytes > largest_room_bytes)
        settings->max_room_bytes = largest_room_bytes;
    core->accounts.token_bytes = settings->max_token_bytes =
        at_most(settings->max_token_bytes, bytes / 4);
    core->accounts.total_bytes = bytes / 2;
    // One slow reader must not eat into what the rooms were promised.
    settings->max_queue_bytes = at_most(settings->max_queue_bytes, bytes / 4);
    settings->lag_bytes = at_most(settings->lag_bytes, bytes / 16);
}

bool core_init(ServerCore *core, const CoreSettings *settings, Host host, Mailbox mailbox) {
    *core = (ServerCore){.settings = *settings, .host = host, .mailbox = mailbox};
    if (settings->rules == 0)
        core->settings.rules = RULES_NEWEST;
    share_out_memory(core);
    core->shards = heap_alloc(&core->heap, settings->shard_count, sizeof(Shard));
    for (size_t i = 0; core->shards && i < settings->shard_count; i++) {
        Shard *shard = &core->shards[i];
        *shard = (Shard){.core = core, .index = i, .scratch = scratch_make(&core->heap)};
        shard->strands = (StrandTable){
            {&core->host, &core->room_heap, &core->heap, &shard->metrics, .store = NULL},
            .max_room_bytes = core->settings.max_room_bytes};
        TAILQ_INIT(&shard->submitted);
        TAILQ_INIT(&shard->held_back);
        TAILQ_INIT(&shard->ready);
    }
    return core->shards != NULL;
}

void core_free(ServerCore *core) {
    for (size_t i = 0; core->shards && i < core->settings.shard_count; i++) {
        strand_table_free(&core->shards[i].strands, &core->shards[i].scratch);
        scratch_free(&core->shards[i].scratch);
    }
    heap_free(core->shards);
}

void core_drain(ServerCore *core, const char *cause) {
    if (atomic_exchange(&core->is_draining, true))
        return;
    host_log(&core->host, LOG_INFO, "draining", "cause", cause);
    if (core->drain_wakeup.wake)
        core->drain_wakeup.wake(core->drain_wakeup.context);
}

bool core_accepts_new_work(const ServerCore *core, Error *error) {
    return !atomic_load(&core->is_draining) ||
           error_set(error, ERROR_UNAVAILABLE, "the server is draining; use another");
}

Shard *core_shard_of(const ServerCore *core, const char *room) {
    return &core->shards[hash_bytes(room, strlen(room), 0) % core->settings.shard_count];
}

bool core_refuse_one_more_room(const ServerCore *core, Error *error) {
    return error_set(error, ERROR_LIMIT, "room: the server holds at most %" PRIu64 " rooms",
                     core->settings.max_rooms);
}

bool core_name_is_free(const Strand *strand, Error *error) {
    return !strand->room ||
           error_set(error, ERROR_EXISTS, "room: \"%s\" already exists", strand->name.text);
}

bool core_can_open_room(const ServerCore *core, const Strand *strand, Error *error) {
    return core_name_is_free(strand, error) && core_accepts_new_work(core, error) &&
           (atomic_load(&core->room_count) < core->settings.max_rooms ||
            core_refuse_one_more_room(core, error));
}

Room *core_open_room(ServerCore *core, Strand *strand, Sim *sim, uint32_t history_ticks,
                     Error *error) {
    if (!core_can_open_room(core, strand, error)) {
        sim_destroy(sim);
        return NULL;
    }
    // Another thread may have taken the last place since.
    if (atomic_fetch_add(&core->room_count, 1) >= core->settings.max_rooms) {
        sim_destroy(sim);
        core_refuse_one_more_room(core, error);
    } else {
        strand->room = room_create(&strand->context, &strand->name, sim, history_ticks);
        if (!strand->room)
            (void)error_out_of_memory(error);
    }
    if (!strand->room)
        atomic_fetch_sub(&core->room_count, 1);
    return strand->room;
}

void core_close_room(ServerCore *core, Strand *strand) {
    room_close(strand->room);
    strand->room = NULL;
    atomic_fetch_sub(&core->room_count, 1);
}
