#include "room/packet.h"

enum {
    // One huge message must not pin its working space for ever.
    KEPT_SPACE_BYTES = 4 << 20,
};

Packet *packet_retain(Packet *packet) {
    atomic_fetch_add_explicit(&packet->references, 1, memory_order_relaxed);
    return packet;
}

void packet_release(Packet *packet) {
    if (packet && atomic_fetch_sub_explicit(&packet->references, 1, memory_order_acq_rel) == 1)
        heap_free(packet);
}

static Packet *packet_from(Output *out) {
    Packet *packet =
        out->failed ? NULL : heap_resize(out->heap, NULL, 1, sizeof(Packet) + out->size);
    if (packet) {
        atomic_init(&packet->references, 1);
        packet->size = out->size;
        memcpy(packet->bytes, out->bytes, out->size);
    }
    if (!packet || out->capacity > KEPT_SPACE_BYTES)
        output_free(out);
    return packet;
}

static void start_response(Output *out, const Value *id) {
    output_rewind(out, 0);
    output_array(out, 4);
    output_uint(out, MESSAGE_RESPONSE);
    output_value(out, id);
}

Draft draft_map(Output *out) {
    return (Draft){.out = out, .map = output_open_map(out)};
}

void draft_close(Draft *draft) {
    output_close(draft->out, draft->map, draft->count);
}

Draft draft_event(Output *out, const char *method) {
    output_rewind(out, 0);
    output_array(out, 3);
    output_uint(out, MESSAGE_NOTIFICATION);
    output_string(out, method);
    output_array(out, 1);
    return draft_map(out);
}

Draft draft_result(Output *out, const Value *id) {
    start_response(out, id);
    output_nil(out);
    return draft_map(out);
}

Draft draft_reopen(Output *out, const Packet *packet) {
    output_rewind(out, 0);
    output_raw(out, packet->bytes, packet->size);
    return (Draft){out, packet->map, packet->count};
}

Output *draft_key(Draft *draft, const char *key) {
    draft->count++;
    output_string(draft->out, key);
    return draft->out;
}

void draft_add_error(Draft *draft, Bytes method, const Error *error) {
    if (method.start)
        output_string(draft_key(draft, "method"), bytes_excerpt(method).text);
    else
        output_nil(draft_key(draft, "method"));
    output_uint(draft_key(draft, "code"), error->code);
    output_string(draft_key(draft, "message"), error->message);
}

Packet *draft_finish(Draft *draft) {
    draft_close(draft);
    Packet *packet = packet_from(draft->out);
    if (packet) {
        packet->map = draft->map;
        packet->count = draft->count;
    }
    return packet;
}

Packet *packet_refusal(Output *out, const Value *id, const Error *error) {
    start_response(out, id);
    output_error(out, error);
    output_nil(out);
    return packet_from(out);
}
