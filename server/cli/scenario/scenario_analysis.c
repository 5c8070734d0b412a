#include "cli/scenario/scenario_analysis.h"

#include "cli/lookup.h"
#include "cli/scenario/pattern.h"

#include <stdlib.h>

// Searches a pattern or arguments for a hash that is written out. `in_hash` says that the value is
// that of a key such as "hash" or "end_hash", or a condition on it.
static bool has_literal_hash(const Value *value, bool in_hash) {
    if (!value)
        return false;
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++)
        if (has_literal_hash(&value->via.array.ptr[i], in_hash))
            return true;
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        const msgpack_object_kv *field = &value->via.map.ptr[i];
        Bytes key = text_or_empty(&field->key);
        if (bytes_equal(key, "data") || bytes_equal(key, PATTERN_SAVED))
            continue;
        bool is_hash = bytes_equal(key, "hash") || bytes_equal(key, "start_hash") ||
                       bytes_equal(key, "end_hash");
        if (has_literal_hash(&field->val, in_hash || is_hash))
            return true;
    }
    return in_hash && value_hash(value, &(uint64_t){0}, &(Error){0});
}

bool scenario_assumes_rules_1(const Scenario *scenario) {
    bool names_rules = lookup_field(scenario->room, "rules");
    bool has_hash = false;
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const Step *step = &scenario->steps.items[i];
        names_rules |= lookup_field(step->args, "rules") != NULL;
        has_hash |= has_literal_hash(step->args, false);
        for (Expectation kind = 0; kind < EXPECT_COUNT; kind++)
            has_hash |= has_literal_hash(step->expected[kind], kind == EXPECT_HASH);
    }
    return has_hash && !names_rules;
}

static bool add_listed_ids(const Value *sprites, Heap *heap, U32Array *ids) {
    List list;
    bool is_known = value_list(sprites, &list, &(Error){0});
    for (uint32_t i = 0; is_known && i < list.count; i++) {
        const Value *id = lookup_field(&list.items[i], "id");
        uint32_t number;
        is_known =
            id && value_u32(id, RANGE_ID, &number, &(Error){0}) && array_push(heap, ids, number);
    }
    return is_known;
}

// Looks within a timer's calls too.
static bool add_ids(const Value *args, Heap *heap, U32Array *ids) {
    if (!args)
        return true;
    const Value *sprites = lookup_field(args, "sprites");
    if (sprites)
        return add_listed_ids(sprites, heap, ids);
    if (lookup_field(args, "source") || lookup_field(args, "snapshot") ||
        lookup_field(args, "recording") || lookup_field(args, PATTERN_SAVED) ||
        text_or_empty(lookup_field(args, "from")).size > 0)
        return false;
    for (uint32_t i = 0; args->type == MSGPACK_OBJECT_ARRAY && i < args->via.array.size; i++)
        if (!add_ids(&args->via.array.ptr[i], heap, ids))
            return false;
    return add_ids(lookup_field(args, "calls"), heap, ids);
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool scenario_list_sprite_ids(const Scenario *scenario, Heap *heap, U32Array *ids) {
    bool is_known = add_ids(scenario->room, heap, ids);
    for (size_t i = 0; is_known && i < scenario->steps.count; i++)
        is_known = add_ids(scenario->steps.items[i].args, heap, ids);
    if (ids->count > 0)
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (kept == 0 || ids->items[kept - 1] != ids->items[i])
            ids->items[kept++] = ids->items[i];
    ids->count = kept;
    return is_known;
}

bool scenario_expects_failures(const Scenario *scenario, size_t first, const char *room) {
    for (size_t i = first; i < scenario->steps.count; i++) {
        const Step *step = &scenario->steps.items[i];
        if ((step->expected[EXPECT_FAILURES] ||
             lookup_field(step->expected[EXPECT_EVENTS], "error")) &&
            strcmp(step->room.text, room) == 0)
            return true;
    }
    return false;
}

bool scenario_defers_calls(const Scenario *scenario, const char *room) {
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const Step *step = &scenario->steps.items[i];
        if ((lookup_field(step->args, "at") || lookup_field(step->args, "calls")) &&
            strcmp(step->room.text, room) == 0)
            return true;
    }
    return false;
}

bool scenario_sets_timer(const Scenario *scenario, Bytes name) {
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const Step *step = &scenario->steps.items[i];
        const Value *given = lookup_field(step->args, "name");
        if (strcmp(step->method.text, "timer.set") == 0 &&
            (!given || !value_is_text(given) || bytes_same(text_or_empty(given), name)))
            return true;
    }
    return false;
}
