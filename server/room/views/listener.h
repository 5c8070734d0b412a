// A client, as one room sees it. Only the thread that has the room may use it.
#pragma once

#include "base/array.h"
#include "room/packet.h"
#include "room/walls/wall.h"

typedef struct Listener Listener;

// What a client may be told, as its token says.
typedef struct Recipient {
    bool is_everyone; // it holds the secret
    bool is_player;
    uint64_t player;
    Wall *wall; // borrowed; NULL for none
    bool may_snapshot;
} Recipient;

static inline bool recipient_is_player(const Recipient *recipient, uint64_t player) {
    return recipient->is_player && recipient->player == player;
}

struct Listener {
    // Retains the packet. NULL means that memory ran out for one, and ends the connection,
    // because a client must never miss an event without knowing.
    void (*send)(Listener *listener, Packet *packet);
    // Whether the client is a slow reader. If so, listener_catch_up is called once it has read.
    bool (*is_behind)(Listener *listener);
    // Changes what the client pays for a view. Only growth can be refused.
    bool (*recharge)(Listener *listener, size_t old_bytes, size_t new_bytes, Error *error);
    const void *client;        // the same in all rooms of a shard
    atomic_size_t *view_count; // over all rooms
    size_t max_views;
    Recipient recipient;
    ARRAY(struct Subscription *) subscriptions; // by topic and label; listener_leave frees it
    bool told; // keeps a notice from reaching it once for each of its views
};
