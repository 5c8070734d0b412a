// What a subscriber asked to see.
#pragma once

#include "codec/args.h"

// A tick's events go out in this order.
typedef enum Topic {
    // These four pass on what happens as it happens, and have no rate and no full picture.
    TOPIC_MESSAGE,
    TOPIC_PRINT,
    TOPIC_PLAYERS,
    TOPIC_TIMER,

    TOPIC_CONTACTS,
    TOPIC_SPRITES,
    TOPIC_LOG,
    TOPIC_CLOCK,
    TOPIC_COUNT,
} Topic;

extern const char *const topic_names[];

static inline bool topic_has_picture(Topic topic) {
    return topic >= TOPIC_CONTACTS;
}

enum {
    LABEL_MAX_BYTES = 128,
};

// With the topic, it tells one of a client's subscriptions to a room from another.
typedef struct Label {
    uint32_t size; // 0 for none
    char text[LABEL_MAX_BYTES];
} Label;

typedef struct ViewSpec {
    Topic topic;
    uint64_t every; // in ticks; used only if `hz` is 0
    double hz;
    bool packed, cells, unmoved, has_area, has_ids;
    uint32_t phases; // a bit for each Phase
    Box area;
    uint32_t follow; // an id, or 0
    double range;
    U32Array ids;
} ViewSpec;

// These read the arguments `topic` and `as`.
Topic topic_read(Args *args);
Label label_read(Args *args);
bool label_equal(const Label *a, const Label *b);

// Takes the rest of `args` and closes it. The caller frees the spec, after a failure too.
bool view_spec_read(ViewSpec *spec, Args *args, Heap *heap);
// As view_spec_read, for `area`, `follow`, `range` and `ids` alone.
bool view_spec_read_filters(ViewSpec *spec, Args *args, Heap *heap);
bool view_spec_copy(ViewSpec *copy, const ViewSpec *spec, Heap *heap);
void view_spec_free(ViewSpec *spec);
bool view_spec_equal(const ViewSpec *a, const ViewSpec *b);
// Never 0.
uint64_t view_spec_hash(const ViewSpec *spec);
// Depends on the room's tick number alone, so that equal views are due together.
bool view_spec_is_due(const ViewSpec *spec, uint64_t tick, double rate);

static inline bool view_spec_is_local(const ViewSpec *spec) {
    return spec->has_area || spec->follow != 0;
}
