// A client, as the rooms of one worker see it.
#pragma once

#include "room/packet.h"

#include <sys/queue.h>

typedef struct Listener Listener;

struct Listener {
    // Retains the packet. NULL stands for one that there was no memory to make: since a client
    // must never miss it unawares, that ends the connection.
    void (*send)(Listener *listener, Packet *packet);
    // Whether too much waits to be read. After a yes, listener_catch_up follows once it has been.
    bool (*is_behind)(Listener *listener);
    atomic_size_t *view_count; // over all workers
    size_t max_views;
    LIST_HEAD(, Subscription) subscriptions;
    bool told; // keeps a notice from reaching it once for each of its views
};
