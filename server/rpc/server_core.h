// The server without its sockets, threads and clocks. It is split into shards, each run by one
// thread. A room lives on the shard that its name picks, and a client's session on the shard that
// accepted it; they share nothing that changes, but for a few counters, and talk by letters.
#pragma once

#include "room/room.h"

typedef struct Chore Chore;
typedef struct Letter Letter;
typedef struct Reopened Reopened;

// Part of whatever is being sent, so that posting never needs memory.
struct Letter {
    STAILQ_ENTRY(Letter) in_mailbox;
    void (*open)(Letter *letter); // called on the thread of the shard that it was posted to
};

// Any thread may post. Letters to one shard are opened in order, and never from within `post`.
typedef struct Post {
    void *context;
    void (*post)(void *context, size_t shard, Letter *letter);
} Post;

// Threads for long computing. Without `submit`, a shard does that work itself.
typedef struct Helpers {
    void *context;
    void (*submit)(void *context, Chore *chore);
} Helpers;

// Any thread may ring it.
typedef struct Bell {
    void *context;
    void (*ring)(void *context);
} Bell;

enum {
    HUB_MAX_SHARDS = 64,
};

typedef struct HubSettings {
    uint64_t shard_count;
    Backend backend;
    Bytes secret; // if it is empty, everyone may do everything
    uint64_t max_rooms, max_connections, max_views;
    uint64_t max_message_bytes, lag_bytes, max_queue_bytes;
    uint64_t max_memory_bytes; // 0 for no limit
    int64_t hello_timeout_ns;
} HubSettings;

typedef struct Hub Hub;

typedef struct Shard {
    Hub *hub;
    size_t index;
    Venue venue;
    TAILQ_HEAD(, Guest) ready; // the clients with work to do, in turn
    Output reply_space;
} Shard;

struct Hub {
    HubSettings settings;
    Host host;
    Post post;
    Helpers helpers;
    Bell drain_bell; // if there is one, it rings when draining starts
    Heap heap;       // everything
    Heap room_heap;  // a part of it, so that full rooms leave enough to answer calls
    atomic_size_t room_count, session_count, job_count;
    atomic_bool is_draining;
    Shard *shards;
};

// The hub must not move afterwards. False if memory runs out.
bool hub_init(Hub *hub, const HubSettings *settings, Host host, Post post);
// Every session must have freed itself, and every letter been opened.
void hub_free(Hub *hub);

// Before any shard runs. It takes over the simulation, if there is one, and logs a failure.
void hub_reopen_room(Hub *hub, Reopened *reopened);

// From any thread. From now on the hub takes no new rooms or uploads. `cause` is for the log.
void hub_drain(Hub *hub, const char *cause);
// False, with the error set, if it is draining.
bool hub_takes_new_work(const Hub *hub, Error *error);

Shard *hub_shard_of(const Hub *hub, const char *room);

static inline void shard_post(const Shard *shard, Letter *letter) {
    shard->hub->post.post(shard->hub->post.context, shard->index, letter);
}

// Runs due ticks and waiting calls for a few milliseconds at most.
void shard_run(Shard *shard);
// When shard_run next has work: 0 for at once, or TIME_NEVER. Opening a letter may change it.
int64_t shard_deadline_ns(const Shard *shard);

// Whether a room of that name could open now.
bool shard_can_open_room(const Shard *shard, const RoomName *name, Error *error);
// A paused room. It takes over the simulation, after a failure too.
Room *shard_open_room(Shard *shard, const RoomName *name, Sim *sim, uint32_t history_ticks,
                      Error *error);
void shard_close_room(Shard *shard, Room *room);
