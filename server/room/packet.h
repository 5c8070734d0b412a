// Messages on their way to clients: written once, then shared between any readers on any threads.
#pragma once

#include "codec/map_builder.h"

#define PROTOCOL_VERSION 1

typedef enum MessageType {
    MESSAGE_REQUEST,
    MESSAGE_RESPONSE,
    MESSAGE_NOTIFICATION,
} MessageType;

typedef struct Packet {
    atomic_size_t references;
    size_t map, count; // as in the builder that it was made from
    size_t size;
    uint8_t bytes[];
} Packet;

Packet *packet_retain(Packet *packet);
// Takes NULL.
void packet_release(Packet *packet);

// A message that is being written. Every one ends in a map. Its Output is working space, which
// serves one builder at a time.
typedef MapBuilder PacketBuilder;

PacketBuilder builder_event(Output *out, const char *method);
PacketBuilder builder_result(Output *out, const Value *id);
// Starts from a copy of a packet that builder_finish made, so that keys can be added to it.
PacketBuilder builder_reopen(Output *out, const Packet *packet);
// Adds {method, code, message}. A `method` whose start is NULL is written as nil.
void builder_add_error(PacketBuilder *builder, Bytes method, const Error *error);

// Both give NULL if memory runs out.
Packet *builder_finish(PacketBuilder *builder);
Packet *packet_refusal(Output *out, const Value *id, const Error *error);
