#include "room/walls/wall.h"

static bool read_wall(Wall *wall, const Value *value, Heap *heap, Error *error) {
    Args args = args_open(value, error);
    wall->has_mask = args_u32(&args, "mask", RANGE_BITS, &wall->mask);
    return view_spec_read_filters(&wall->filters, &args, heap) &&
           (view_spec_is_local(&wall->filters) || wall->filters.has_ids || wall->has_mask ||
            value_fail(error, "needs follow, area, ids or mask"));
}

Wall *wall_read(const Value *value, Heap *heap, Error *error) {
    Wall *wall = heap_alloc(heap, 1, sizeof *wall);
    if (!wall) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    atomic_init(&wall->references, 1);
    if (read_wall(wall, value, heap, error))
        return wall;
    wall_release(wall);
    return NULL;
}

Wall *wall_retain(Wall *wall) {
    if (wall)
        atomic_fetch_add(&wall->references, 1);
    return wall;
}

void wall_release(Wall *wall) {
    if (!wall || atomic_fetch_sub(&wall->references, 1) > 1)
        return;
    view_spec_free(&wall->filters);
    heap_free(wall);
}

bool wall_equal(const Wall *a, const Wall *b) {
    return a == b || (a && b && a->has_mask == b->has_mask && a->mask == b->mask &&
                      view_spec_equal(&a->filters, &b->filters));
}

uint64_t wall_hash(const Wall *wall) {
    return wall ? view_spec_hash(&wall->filters) * (2 * (uint64_t)wall->mask + 1) : 0;
}

bool wall_admits_topic(const Wall *wall, Topic topic, Error *error) {
    static const bool is_admitted[TOPIC_COUNT] = {
        [TOPIC_MESSAGE] = true, [TOPIC_PRINT] = true,    [TOPIC_PLAYERS] = true,
        [TOPIC_TIMER] = true,   [TOPIC_CONTACTS] = true, [TOPIC_SPRITES] = true,
        [TOPIC_CLOCK] = true};
    return !wall || is_admitted[topic] ||
           error_set(error, ERROR_DENIED, "topic: a token with a view may not have %s",
                     topic_names[topic]);
}

ViewSpec wall_narrow(const Wall *wall, const ViewSpec *spec) {
    ViewSpec narrowed = *spec;
    if (wall && !view_spec_is_local(spec)) {
        narrowed.has_area = wall->filters.has_area;
        narrowed.area = wall->filters.area;
        narrowed.follow = wall->filters.follow;
        narrowed.range = wall->filters.range;
    }
    if (wall && !spec->has_ids) {
        narrowed.has_ids = wall->filters.has_ids;
        narrowed.ids = wall->filters.ids;
    }
    return narrowed;
}
