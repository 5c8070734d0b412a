// How threads talk to a shard.
#pragma once

#include <stddef.h>
#include <sys/queue.h>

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
