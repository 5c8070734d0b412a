// Messages on their way to clients: written once, then shared between any readers on any threads.
#pragma once

#include "codec/output.h"

#define PROTOCOL_VERSION 1

typedef enum MessageType {
    MESSAGE_REQUEST,
    MESSAGE_RESPONSE,
    MESSAGE_NOTIFICATION,
} MessageType;

typedef struct Packet {
    atomic_size_t references;
    size_t map, count; // as in the draft that it was made from
    size_t size;
    uint8_t bytes[];
} Packet;

Packet *packet_retain(Packet *packet);
// Takes NULL.
void packet_release(Packet *packet);

// A message that is being written. Every one ends in a map, whose entries are added in turn:
//
//     output_uint(draft_key(&draft, "tick"), tick);
typedef struct Draft {
    Output *out; // working space, which serves one draft at a time
    size_t map, count;
} Draft;

Draft draft_event(Output *out, const char *method);
Draft draft_result(Output *out, const Value *id);
// Goes on with a copy of a packet that draft_finish made.
Draft draft_reopen(Output *out, const Packet *packet);
// A map within a message, which draft_close ends.
Draft draft_map(Output *out);
void draft_close(Draft *draft);
// The value must be written next.
Output *draft_key(Draft *draft, const char *key);
// Adds {method, code, message}. `method` has no start if there is none to name.
void draft_add_error(Draft *draft, Bytes method, const Error *error);

// Both give NULL if memory runs out.
Packet *draft_finish(Draft *draft);
Packet *packet_refusal(Output *out, const Value *id, const Error *error);
