#include "rpc/shard/recovery.h"

#include "room/storage/recorder.h"

enum {
    RECOVERIES_AT_ONCE = 4, // on each shard, so that one large room does not hold up the rest
};

typedef struct RoomRecovery {
    Work work;
    struct Recovery *all;
    Reopened *reopened;
    Shard *shard;
    Strand *strand;
    bool is_submitted; // only for the shard's thread
} RoomRecovery;

// The last room to finish frees it.
typedef struct Recovery {
    ServerCore *core;
    Reopening reopening;
    atomic_size_t unfinished_count, opened_count;
    RoomRecovery rooms[];
} Recovery;

// The same state can take more memory when it is loaded than it did live, and replaying needs more
// again, so the limits that the room met then could now keep it from coming back. It is replayed
// outside them, and charged afterwards. The bounds here are only met under much lower flags.
static bool replay(RoomRecovery *recovery, Error *error) {
    ServerCore *core = recovery->all->core;
    size_t most_bytes = core->settings.max_memory_bytes;
    Heap *heap = &recovery->strand->heap;
    size_t limit_bytes = heap->limit_bytes;
    heap->parent = NULL;
    heap->limit_bytes = 4 * most_bytes;
    reopening_recover(recovery->reopened, core->store, heap, core->settings.backend);
    heap->limit_bytes = limit_bytes;
    heap_attach(heap, &core->room_heap);
    return most_bytes == 0 ||
           atomic_load(&core->room_heap.used_bytes) <= most_bytes - most_bytes / 16 ||
           error_out_of_memory(error);
}

static bool open_room(RoomRecovery *recovery, Error *error) {
    ServerCore *core = recovery->all->core;
    Strand *strand = recovery->strand;
    Recovered *recovered = &recovery->reopened->recovered;
    if (atomic_fetch_add(&recovery->all->opened_count, 1) >= core->settings.max_rooms)
        return core_refuse_one_more_room(core, error);
    uint32_t history_ticks = recovered->opening.history;
    if (history_ticks > LIMIT_HISTORY_TICKS)
        history_ticks = LIMIT_HISTORY_TICKS;
    Room *room = room_create(&strand->context, &strand->name, recovered->sim, history_ticks);
    recovered->sim = NULL;
    if (room && recorder_resume(room, recovery->reopened))
        strand->room = room;
    else if (room)
        room_close(room);
    return strand->room || error_out_of_memory(error);
}

static void run(Work *work, Scratch *scratch) {
    RoomRecovery *recovery = CONTAINER_OF(work, RoomRecovery, work);
    ServerCore *core = recovery->all->core;
    Reopened *reopened = recovery->reopened;
    recovery->strand->context.scratch = scratch;
    Error error;
    bool fits = replay(recovery, &error);
    if (reopened->recovered.sim && !(fits && open_room(recovery, &error)))
        host_log(&core->host, LOG_ERROR, "room not reopened", "recording", reopened->file.text,
                 "cause", error.message);
    sim_destroy(reopened->recovered.sim);
    reopened->recovered.sim = NULL;
    if (!recovery->strand->room)
        atomic_fetch_sub(&core->room_count, 1);
}

static void submit(Work *work) {
    RoomRecovery *recovery = CONTAINER_OF(work, RoomRecovery, work);
    if (!recovery->is_submitted)
        shard_submit(recovery->shard, work);
    recovery->is_submitted = true;
}

static void submit_next(Recovery *all, const Shard *shard) {
    for (size_t i = 0; i < all->reopening.rooms.count; i++) {
        if (all->rooms[i].shard == shard && !all->rooms[i].is_submitted) {
            submit(&all->rooms[i].work);
            return;
        }
    }
}

static void on_all_reopened(Message *message) {
    Shard *shard = CONTAINER_OF(message, Shard, all_reopened);
    shard->is_reopening = false;
    for (Work *work; (work = TAILQ_FIRST(&shard->held_back));) {
        TAILQ_REMOVE(&shard->held_back, work, in_waiters);
        work->is_waiter = false;
        work->kind->wake(work);
    }
}

static void recovery_free(Recovery *all) {
    reopening_free(&all->reopening);
    heap_free(all);
}

static void finish(Work *work, bool was_slow __attribute__((unused))) {
    RoomRecovery *recovery = CONTAINER_OF(work, RoomRecovery, work);
    Recovery *all = recovery->all;
    ServerCore *core = all->core;
    strand_release(recovery->strand);
    strand_close(recovery->strand);
    submit_next(all, recovery->shard);
    if (atomic_fetch_sub(&all->unfinished_count, 1) > 1)
        return;
    recovery_free(all);
    atomic_store(&core->store->is_reopening, false);
    for (size_t i = 0; i < core->settings.shard_count; i++)
        shard_post(&core->shards[i], &core->shards[i].all_reopened);
}

// All or nothing.
static bool open_strands(Recovery *all) {
    static const WorkKind kind = {.run = run, .finish = finish, .hurry = submit};
    for (size_t i = 0; i < all->reopening.rooms.count; i++) {
        Reopened *reopened = &all->reopening.rooms.items[i];
        Shard *shard = core_shard_of(all->core, reopened->room.text);
        all->rooms[i] = (RoomRecovery){{.kind = &kind, .is_slow = true},
                                       all,
                                       reopened,
                                       shard,
                                       .strand = strand_open(&shard->strands, &reopened->room)};
        if (all->rooms[i].strand)
            continue;
        while (i > 0)
            strand_close(all->rooms[--i].strand);
        return false;
    }
    return true;
}

static void begin(Recovery *all) {
    ServerCore *core = all->core;
    size_t count = all->reopening.rooms.count;
    all->unfinished_count = count;
    core->room_count += count; // so that new rooms cannot take their places
    for (size_t i = 0; i < count; i++)
        strand_acquire(all->rooms[i].strand, &all->rooms[i].work);
    for (Shard *shard = core->shards; shard < core->shards + core->settings.shard_count; shard++) {
        shard->is_reopening = true;
        shard->all_reopened.handle = on_all_reopened;
        for (int i = 0; i < RECOVERIES_AT_ONCE; i++)
            submit_next(all, shard);
    }
}

bool recovery_start(ServerCore *core, Error *error) {
    Reopening reopening;
    bool planned = reopening_plan(&reopening, core->store, error);
    size_t count = planned ? reopening.rooms.count : 0;
    Recovery *all =
        count > 0 ? heap_alloc(&core->heap, 1, sizeof *all + count * sizeof(RoomRecovery)) : NULL;
    if (!all) {
        reopening_free(&reopening);
        core->store->is_reopening = !planned || count > 0;
        return planned && (count == 0 || error_out_of_memory(error));
    }
    all->core = core;
    all->reopening = reopening;
    if (!open_strands(all)) {
        recovery_free(all);
        return error_out_of_memory(error);
    }
    begin(all);
    return true;
}
