#include "cli/scenario/expectations.h"

#include "cli/lookup.h"
#include "cli/scenario/pattern.h"
#include "codec/args.h"

const char *const EXPECTATION_NAMES[EXPECT_COUNT] = {
    "error", "failures", "result", "contacts", "touching", "sprites", "events", "clock", "hash",
};

static const struct {
    const char *name;
    bool comes_with_any_view;
} TOPICS[] = {
    {"contacts", false}, {"sprites", false}, {"clock", false}, {"timer", false}, {"message", false},
    {"print", false},    {"players", false}, {"log", false},   {"closed", true}, {"escaped", true},
    {"broken", true},    {"error", true},    {"lagged", true},
};

// Refuses an unknown topic: a misspelt one has no events, so expecting [] of it would always pass.
static bool check_topics(const Value *events, Error *error) {
    Args args = args_open(events, error);
    size_t given = 0;
    for (size_t i = 0; i < COUNT_OF(TOPICS); i++)
        given += args_take(&args, TOPICS[i].name) != NULL;
    return args_close(&args) && (given > 0 || value_fail(error, "names no topic"));
}

static bool check_sprites(const Value *sprites, Error *error) {
    List list;
    if (!value_list(sprites, &list, error))
        return false;
    for (uint32_t i = 0; i < list.count; i++) {
        Args args = args_open(&list.items[i], error);
        if (!args_u32(&args, "id", RANGE_ID, &(uint32_t){0})) {
            args_fail(&args, ERROR_INVALID, "id", "is required");
            return error_in_item(error, i);
        }
    }
    return list.count > 0 || value_fail(error, "names no sprite");
}

static bool check_refusal(const Value *refusal, Error *error) {
    if (value_u32(refusal, RANGE_BITS, &(uint32_t){0}, error))
        return true;
    Args args = args_open(refusal, error);
    args_take(&args, "code");
    args_take(&args, "message");
    return args_close(&args) || value_fail(error, "must be a code, or {code, message}");
}

static bool check_expectation(Expectation kind, const Value *pattern, Error *error) {
    return (kind != EXPECT_ERROR || check_refusal(pattern, error)) &&
           (kind != EXPECT_EVENTS || check_topics(pattern, error)) &&
           (kind != EXPECT_SPRITES || check_sprites(pattern, error)) &&
           pattern_check(pattern, error);
}

bool step_expects_anything(const Step *step) {
    for (Expectation kind = 0; kind < EXPECT_COUNT; kind++)
        if (step->expected[kind])
            return true;
    return false;
}

bool expectations_read(Step *step, const Value *map, Error *error) {
    Args args = args_open(map, error);
    for (Expectation kind = 0; kind < EXPECT_COUNT && !args.failed; kind++) {
        const char *key = EXPECTATION_NAMES[kind];
        step->expected[kind] = args_take(&args, key);
        if (step->expected[kind])
            args_check(&args, key, check_expectation(kind, step->expected[kind], error));
        else if (lookup_field(map, key))
            args_fail(&args, ERROR_INVALID, key, "null expects nothing");
    }
    return args_close(&args) &&
           (step_expects_anything(step) || value_fail(error, "expects nothing"));
}

// Whether the step's client has by then subscribed in its room. A NULL topic stands for any.
static bool has_subscribed(const Step *first, const Step *step, const char *topic) {
    for (const Step *earlier = first; earlier <= step; earlier++) {
        Bytes subscribed = text_or_empty(lookup_field(earlier->args, "topic"));
        if (strcmp(earlier->method.text, "subscribe") == 0 && !earlier->expected[EXPECT_ERROR] &&
            earlier->client == step->client && strcmp(earlier->room.text, step->room.text) == 0 &&
            (!topic || bytes_equal(subscribed, topic)))
            return true;
    }
    return false;
}

bool expectations_check_subscriptions(const Step *first, const Step *step, Error *error) {
    for (size_t i = 0; i < COUNT_OF(TOPICS); i++) {
        const char *topic = TOPICS[i].name;
        bool is_any = TOPICS[i].comes_with_any_view;
        if (lookup_field(step->expected[EXPECT_EVENTS], topic) &&
            !has_subscribed(first, step, is_any ? NULL : topic))
            return error_set(
                error, ERROR_INVALID,
                "expect.events.%s: this client must first subscribe to %s in this room", topic,
                is_any ? "some topic" : topic);
    }
    return true;
}
