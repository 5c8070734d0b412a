#include "cli/scenario/observation.h"

#include "cli/lookup.h"

#include <inttypes.h>

// The pattern is a code, or is for {code, message}.
static void observe_error(const Error *refusal, const Value *pattern, Output *out) {
    if (value_u32(pattern, RANGE(refusal->code, refusal->code), &(uint32_t){0}, &(Error){0})) {
        output_uint(out, refusal->code);
    } else {
        output_map(out, 2);
        output_string(out, "code");
        output_uint(out, refusal->code);
        output_string(out, "message");
        output_string(out, refusal->message);
    }
}

// Writes the part of the result at `path`, or nil.
static bool observe_call(const Observation *of, const char *method, const char *json,
                         const char *path, Output *out) {
    Received reply;
    bool answered = scenario_session_query(of->session, of->room, method, json, &reply, of->error);
    const Value *part = answered ? lookup_path(reply.body, bytes_of(path)) : NULL;
    output_value(out, part ? part : &(Value){.type = MSGPACK_OBJECT_NIL});
    document_free(&reply.document);
    return answered;
}

static bool observe_sprites(const Observation *of, const Value *patterns, Output *out) {
    List list;
    bool observed = value_list(patterns, &list, of->error);
    output_array(out, list.count);
    for (uint32_t i = 0; observed && i < list.count; i++) {
        uint32_t id = 0;
        value_u32(lookup_field(&list.items[i], "id"), RANGE_ID, &id, of->error);
        char json[32];
        snprintf(json, sizeof json, "{\"ids\": [%" PRIu32 "]}", id);
        observed = observe_call(of, "sprite.get", json, "sprites.0", out);
    }
    return observed;
}

static bool observe_events(const Observation *of, const msgpack_object_map *topics, Output *out) {
    output_map(out, topics->size);
    for (uint32_t i = 0; i < topics->size; i++) {
        output_value(out, &topics->ptr[i].key);
        if (!scenario_session_take_events(of->session, of->client, of->room,
                                          text_or_empty(&topics->ptr[i].key), out, of->error))
            return false;
    }
    return true;
}

bool observe(const Observation *of, Expectation kind, const Value *pattern, Output *out) {
    switch (kind) {
    case EXPECT_ERROR:
        observe_error(&of->reply->refusal, pattern, out);
        return true;
    case EXPECT_FAILURES:
        return scenario_session_take_failures(of->session, of->room, out, of->error);
    case EXPECT_RESULT:
        output_value(out, of->reply->body);
        return true;
    case EXPECT_CONTACTS:
        return scenario_session_take_contacts(of->session, of->room, out, of->error);
    case EXPECT_TOUCHING:
        return scenario_session_list_touching(of->session, of->room, out, of->error);
    case EXPECT_SPRITES:
        return observe_sprites(of, pattern, out);
    case EXPECT_EVENTS:
        return observe_events(of, &pattern->via.map, out);
    default:
        return observe_call(of, "clock.get", "{}", kind == EXPECT_HASH ? "hash" : "", out);
    }
}
