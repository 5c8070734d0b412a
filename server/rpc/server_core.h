// The server without its sockets, threads and clocks. It is split into shards, each run by one
// thread at a time. A room lives on the shard that its name picks, and a client's session on the
// shard that accepted it; they share nothing that changes, but for a few counters, and talk by
// messages.
#pragma once

#include "room/room.h"
#include "rpc/auth/rights.h"
#include "rpc/shard/strand.h"

typedef struct Task Task;

// Threads for long computing. Without `submit`, a shard does that work itself.
typedef struct ComputePool {
    void *context;
    void (*submit)(void *context, Task *task);
} ComputePool;

// Any thread may call `wake`.
typedef struct Wakeup {
    void *context;
    void (*wake)(void *context);
} Wakeup;

enum {
    CORE_MAX_SHARDS = 64,
};

typedef struct CoreSettings {
    uint64_t shard_count;
    Backend backend;
    uint64_t rules;          // of a new, empty room that names none; 0 for the newest
    Bytes secret;            // if it is empty, everyone may do everything
    Bytes audience;          // that a token's `aud` must name; empty for no check
    TokenReader *read_token; // needed with a secret
    bool records_on_request; // a room that does not say is not recorded
    uint64_t max_rooms, max_connections, max_views;
    uint64_t max_message_bytes, lag_bytes, max_queue_bytes;
    uint64_t max_memory_bytes;                // 0 for no limit
    uint64_t max_room_bytes, max_token_bytes; // 0 for their usual shares of that
    int64_t hello_timeout_ns;
} CoreSettings;

typedef struct ServerCore ServerCore;

// How far a shard has got in one turn. shard/shard_loop.c explains it.
typedef struct Turn {
    int64_t start_ns; // 0 between turns
    int64_t ticks_until_ns;
    int64_t calls_start_ns, calls_until_ns; // 0 until the ticks have had their time
    int64_t last_calls_ns;                  // how long the calls of the turn before took
    const struct ShardClient *client;
    int64_t client_until_ns;
} Turn;

typedef struct Shard {
    // Any thread may use these.
    ServerCore *core;
    size_t index;
    Metrics metrics;

    StrandTable strands;
    TAILQ_HEAD(, ShardClient) ready; // the clients with work to do, in turn
    WorkQueue submitted;             // work of no client's, which has only to be run
    Turn turn;
    Scratch scratch;      // for what never leaves the shard's thread
    bool is_reopening;    // some shard has yet to reopen its rooms,
    WorkQueue held_back;  // and these calls wait for all of them
    Message all_reopened; // ends that
} Shard;

struct ServerCore {
    CoreSettings settings;
    Host host;
    Mailbox mailbox;
    ComputePool pool;
    Wakeup drain_wakeup; // if set, it is woken when draining starts
    Heap heap;           // everything
    Heap room_heap;      // a part of it, so that full rooms leave enough to answer calls
    AccountTable accounts;
    atomic_size_t room_count, session_count, job_count;
    atomic_bool is_draining;
    atomic_bool has_warned_of_audience;
    struct RecordingStore *store; // NULL if nothing is recorded
    Shard *shards;
};

// The core must not move afterwards. False if memory runs out.
bool core_init(ServerCore *core, const CoreSettings *settings, Host host, Mailbox mailbox);
// Every session must have freed itself, and every message and piece of work be finished.
void core_free(ServerCore *core);

// From any thread. From now on the core takes no new rooms or uploads. `cause` is for the log.
void core_drain(ServerCore *core, const char *cause);
// False, with the error set, if it is draining.
bool core_accepts_new_work(const ServerCore *core, Error *error);
// Sets the error of a server that has its most rooms, and returns false.
bool core_refuse_one_more_room(const ServerCore *core, Error *error);

Shard *core_shard_of(const ServerCore *core, const char *room);

static inline void shard_post(const Shard *shard, Message *message) {
    shard->core->mailbox.post(shard->core->mailbox.context, shard->index, message);
}

// On the shard's thread: queues work that holds its strand already, or needs none.
static inline void shard_submit(Shard *shard, Work *work) {
    TAILQ_INSERT_TAIL(&shard->submitted, work, in_runnable);
}

// The rest is for the work that holds the strand.

// False, with the error set, if the strand has a room.
bool core_name_is_free(const Strand *strand, Error *error);
// Whether a room could open on the strand now.
bool core_can_open_room(const ServerCore *core, const Strand *strand, Error *error);
// Opens a paused room. It takes over the simulation, after a failure too.
Room *core_open_room(ServerCore *core, Strand *strand, Sim *sim, uint32_t history_ticks,
                     Error *error);
void core_close_room(ServerCore *core, Strand *strand);
