#include "room/views/view_spec.h"

#include "base/hash.h"
#include "codec/contact_codec.h"

const char *const topic_names[] = {"message", "print", "players", "timer", "contacts",
                                   "sprites", "log",   "clock",   NULL};

static const Range RANGE_HZ = {1e-6, 1e6};
static const Range RANGE_REACH = {0, 4 * LIMIT_COORDINATE};
static const uint32_t ALL_PHASES = 1U << PHASE_BEGIN | 1U << PHASE_STAY | 1U << PHASE_END;

Topic topic_read(Args *args) {
    int topic = 0;
    args_require(args, "topic");
    args_choice(args, "topic", topic_names, &topic);
    return (Topic)topic;
}

Label label_read(Args *args) {
    Label label = {0};
    Bytes text;
    if (!args_text(args, "as", &text) || text.size == 0)
        return label;
    if (text.size > LABEL_MAX_BYTES) {
        args_check(args, "as", value_fail(args->error, "is over %d bytes", LABEL_MAX_BYTES));
        return label;
    }
    label.size = (uint32_t)text.size;
    memcpy(label.text, text.start, text.size);
    return label;
}

bool label_equal(const Label *a, const Label *b) {
    return a->size == b->size && memcmp(a->text, b->text, a->size) == 0;
}

// Takes an optional key, for which `false` is as good as leaving it out.
static const Value *take_optional(Args *args, const char *key) {
    const Value *value = args_take(args, key);
    return value && !value_is_false(value) ? value : NULL;
}

static bool read_area(const Value *value, Box *area, Error *error) {
    double rect[4];
    if (!value_reals(value, (Range){-LIMIT_COORDINATE, RANGE_REACH.high}, rect, 4, error))
        return false;
    if (rect[2] < 0 || rect[3] < 0)
        return value_fail(error, "the width and height of [left, top, w, h] must not be negative");
    *area = (Box){{rect[0], rect[1]}, {rect[0] + rect[2], rect[1] + rect[3]}};
    return true;
}

static bool read_phases(const Value *value, uint32_t *phases, Error *error) {
    List list;
    if (!value_list(value, &list, error))
        return false;
    *phases = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        int phase;
        if (!value_choice(&list.items[i], phase_names, &phase, error))
            return error_in_item(error, i);
        *phases |= 1U << phase;
    }
    return true;
}

bool view_spec_read_filters(ViewSpec *spec, Args *args, Heap *heap) {
    Error *error = args->error;
    const Value *value = take_optional(args, "area");
    spec->has_area = value && args_check(args, "area", read_area(value, &spec->area, error));
    value = take_optional(args, "follow");
    if (value)
        args_check(args, "follow", value_u32(value, RANGE_ID, &spec->follow, error));
    value = take_optional(args, "ids");
    spec->has_ids = value && args_check(args, "ids", value_ids(value, heap, &spec->ids, error));
    bool has_range = args_real(args, "range", RANGE_REACH, &spec->range);
    if (!args_close(args))
        return false;
    if (spec->has_area && spec->follow != 0)
        return error_set(error, ERROR_INVALID, "follow: give either area or follow, not both");
    if (has_range != (spec->follow != 0))
        return error_set(error, ERROR_INVALID,
                         has_range ? "range: needs follow" : "range: is required with follow");
    return true;
}

static bool check_topic(const ViewSpec *spec, Error *error) {
    Topic topic = spec->topic;
    if (spec->phases != ALL_PHASES && topic != TOPIC_CONTACTS)
        return error_set(error, ERROR_INVALID, "phases: only contacts have phases");
    if (spec->cells && topic != TOPIC_SPRITES)
        return error_set(error, ERROR_INVALID, "cells: only for sprites");
    if (spec->unmoved && topic != TOPIC_CONTACTS)
        return error_set(error, ERROR_INVALID, "unmoved: only for contacts");
    if (topic == TOPIC_LOG && (spec->every != 1 || spec->hz != 0))
        return error_set(error, ERROR_INVALID, "%s: the log has an event for every tick",
                         spec->hz != 0 ? "hz" : "every");
    const char *filter = spec->has_area ? "area" : spec->follow ? "follow" : "ids";
    if ((view_spec_is_local(spec) || spec->has_ids) && topic != TOPIC_CONTACTS &&
        topic != TOPIC_SPRITES)
        return error_set(error, ERROR_INVALID, "%s: only for contacts and sprites", filter);
    return true;
}

bool view_spec_read(ViewSpec *spec, Args *args, Heap *heap) {
    *spec = (ViewSpec){.topic = topic_read(args), .every = 1, .phases = ALL_PHASES};
    bool has_every = args_u64(args, "every", (Range){1, WHOLE_MAX}, &spec->every);
    if (args_real(args, "hz", RANGE_HZ, &spec->hz) && has_every)
        args_fail(args, ERROR_INVALID, "hz", "give either every or hz, not both");
    args_bool(args, "packed", &spec->packed);
    args_bool(args, "cells", &spec->cells);
    args_bool(args, "unmoved", &spec->unmoved);
    const Value *phases = take_optional(args, "phases");
    if (phases)
        args_check(args, "phases", read_phases(phases, &spec->phases, args->error));
    return view_spec_read_filters(spec, args, heap) && check_topic(spec, args->error);
}

bool view_spec_copy(ViewSpec *copy, const ViewSpec *spec, Heap *heap) {
    *copy = *spec;
    copy->ids = (U32Array){0};
    if (!array_reserve(heap, &copy->ids, spec->ids.count))
        return false;
    for (; copy->ids.count < spec->ids.count; copy->ids.count++)
        copy->ids.items[copy->ids.count] = spec->ids.items[copy->ids.count];
    return true;
}

void view_spec_free(ViewSpec *spec) {
    array_free(&spec->ids);
}

// All but the topic and the ids, in a form without padding.
typedef struct SpecWords {
    uint64_t words[9];
} SpecWords;

static SpecWords words_of(const ViewSpec *spec) {
    uint64_t flags = spec->phases << 5U | spec->unmoved << 4U | spec->cells << 3U |
                     spec->packed << 2U | spec->has_area << 1U | spec->has_ids;
    return (SpecWords){{flags, spec->every, word_of_real(spec->hz), spec->follow,
                        word_of_real(spec->range), word_of_real(spec->area.min.x),
                        word_of_real(spec->area.min.y), word_of_real(spec->area.max.x),
                        word_of_real(spec->area.max.y)}};
}

bool view_spec_equal(const ViewSpec *a, const ViewSpec *b) {
    size_t ids_bytes = a->ids.count * sizeof(uint32_t);
    SpecWords of_a = words_of(a);
    SpecWords of_b = words_of(b);
    return a->topic == b->topic && memcmp(&of_a, &of_b, sizeof of_a) == 0 &&
           a->ids.count == b->ids.count &&
           (ids_bytes == 0 || memcmp(a->ids.items, b->ids.items, ids_bytes) == 0);
}

uint64_t view_spec_hash(const ViewSpec *spec) {
    SpecWords words = words_of(spec);
    uint64_t hash = hash_words(words.words, spec->topic);
    if (spec->ids.count > 0)
        hash = hash_bytes(spec->ids.items, spec->ids.count * sizeof(uint32_t), hash);
    return hash | 1;
}

bool view_spec_is_due(const ViewSpec *spec, uint64_t tick, double rate) {
    if (spec->hz == 0)
        return tick % spec->every == 0;
    return spec->hz >= rate ||
           floor((double)tick * spec->hz / rate) != floor((double)(tick - 1) * spec->hz / rate);
}
