// A client's queue of outgoing packets, and the handling of a slow reader (backpressure).
//
// A room never waits for a reader. Instead the bytes queued for each client are counted:
// - over `lag_bytes`, its views skip what a full state can replace (see room/views/view.c), and its
//   clock.step waits;
// - back under outbox_low_bytes, its shard clients are notified, and the views catch up;
// - over `max_queue_bytes`, or sooner when the server's memory is nearly full, it is disconnected.
//
// Unread packets are charged to a token too. When its share is half used, its readers lag as soon
// as they are a little behind, and when that is all used they are disconnected.
//
// Any thread may call these, unless they say otherwise.
#pragma once

#include "rpc/session/session_internal.h"

// Retains and queues the packet. NULL stands for one that there was no memory for, and disconnects.
void outbox_send(Session *session, Packet *packet, Account *account);
// Whether more than `bytes` waits to be read. If so, every shard client is notified once the queue
// has drained.
bool outbox_is_over(Session *session, size_t bytes);
// As outbox_is_over, with the threshold at which a reader lags.
bool outbox_is_behind(Session *session, const Account *account);
// Whether a packet that is sent now may still reach the client.
bool outbox_is_open(const Session *session);
// The low-water mark: a client with no more than this queued has caught up.
size_t outbox_low_bytes(const Session *session);
// When memory is nearly full, disconnects a slow reader before anyone else has to go without.
void outbox_shed_if_needed(Session *session);

// Only for the session's own thread.

// As outbox_send, but the packet is in the queue on return.
void outbox_send_here(Session *session, Packet *packet);
// The next packet to send, or NULL.
const Packet *outbox_first(const Session *session);
// Drops that packet. Returns true if the client was behind, and has now caught up.
bool outbox_pop(Session *session);
