// The server without its sockets, threads and clocks. It is split into shards, each run by one
// thread. A room lives on the shard that its name picks, and a client's session on the shard that
// accepted it; they share nothing that changes, but for a few counters, and talk by messages.
#pragma once

#include "room/room.h"

typedef struct Task Task;
typedef struct Message Message;

// Called on the thread of the shard that the message was posted to.
typedef void MessageHandler(Message *message);

// Part of whatever is being sent, so that posting never needs memory.
struct Message {
    STAILQ_ENTRY(Message) in_mailbox;
    MessageHandler *handle;
};

// Any thread may post. Messages to one shard are handled in order, and never from within `post`.
typedef struct Mailbox {
    void *context;
    void (*post)(void *context, size_t shard, Message *message);
} Mailbox;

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
    uint64_t rules; // of a new, empty room that names none; 0 for the newest
    Bytes secret;   // if it is empty, everyone may do everything
    Bytes audience; // that a token's `aud` must name; empty for no check
    uint64_t max_rooms, max_connections, max_views;
    uint64_t max_message_bytes, lag_bytes, max_queue_bytes;
    uint64_t max_memory_bytes; // 0 for no limit
    int64_t hello_timeout_ns;
} CoreSettings;

typedef struct ServerCore ServerCore;

typedef struct Shard {
    ServerCore *core;
    size_t index;
    RoomTable table;
    TAILQ_HEAD(, ShardClient) ready; // the clients with work to do, in turn
    Output reply_space;
} Shard;

struct ServerCore {
    CoreSettings settings;
    Host host;
    Mailbox mailbox;
    ComputePool pool;
    Wakeup drain_wakeup; // if set, it is woken when draining starts
    Heap heap;           // everything
    Heap room_heap;      // a part of it, so that full rooms leave enough to answer calls
    atomic_size_t room_count, session_count, job_count;
    atomic_bool is_draining;
    atomic_bool has_warned_of_audience;
    Shard *shards;
};

// The core must not move afterwards. False if memory runs out.
bool core_init(ServerCore *core, const CoreSettings *settings, Host host, Mailbox mailbox);
// Every session must have freed itself, and every message been handled.
void core_free(ServerCore *core);

// From any thread. From now on the core takes no new rooms or uploads. `cause` is for the log.
void core_drain(ServerCore *core, const char *cause);
// False, with the error set, if it is draining.
bool core_accepts_new_work(const ServerCore *core, Error *error);

Shard *core_shard_of(const ServerCore *core, const char *room);

static inline void shard_post(const Shard *shard, Message *message) {
    shard->core->mailbox.post(shard->core->mailbox.context, shard->index, message);
}

// Whether a room of that name could open now.
bool shard_can_open_room(const Shard *shard, const RoomName *name, Error *error);
// Opens a paused room. It takes over the simulation, after a failure too.
Room *shard_open_room(Shard *shard, const RoomName *name, Sim *sim, uint32_t history_ticks,
                      Error *error);
void shard_close_room(Shard *shard, Room *room);
