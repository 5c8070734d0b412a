#include "room/history/history.h"

#include <inttypes.h>

enum {
    PREFETCH_AHEAD = 16,
};

History history_make(Heap *heap, uint32_t depth) {
    return (History){.heap = heap, .depth = depth};
}

static void frame_free(HistoryFrame *frame) {
    samples_free(&frame->before);
    array_free(&frame->added);
    array_free(&frame->fresh);
}

void history_clear(History *history) {
    for (uint32_t i = 0; history->frames && i < history->depth; i++)
        frame_free(&history->frames[i]);
    heap_free(history->frames);
    frame_free(&history->edits);
    samples_free(&history->latest);
    samples_free(&history->spare);
    map_free(&history->undone);
    array_free(&history->sorting);
    array_free(&history->sorting_spare);
    overlay_free(&history->overlay);
    *history = history_make(history->heap, history->depth);
}

static bool keep_before(History *history, HistoryFrame *frame, SpriteSample sample) {
    if (!array_reserve(history->heap, &frame->before, frame->before.count + 1))
        return false;
    samples_push(&frame->before, sample);
    return true;
}

static bool looks_the_same(const SpriteSample *a, const SpriteSample *b) {
    return a->shared == b->shared && vec_equal(a->pos, b->pos) &&
           a->motion.angle == b->motion.angle;
}

// Fills `spare` with the world's sprites, in id order.
static bool sample_all(History *history, World *world, SampleCache *cache) {
    size_t count = world_sprite_count(world);
    const Slot *slots = world_slots_by_id(world);
    if ((!slots && count > 0) || !array_reserve(history->heap, &history->spare, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const SpriteSample *sample = sample_cache_get(cache, world, slots[i]);
        if (!sample)
            return false;
        samples_push(&history->spare, *sample);
    }
    return true;
}

// Fills the frame with the changes that turn `spare` back into `latest`.
static bool find_changes(History *history, HistoryFrame *frame) {
    const SampleArray *before = &history->latest;
    const SampleArray *after = &history->spare;
    samples_clear(&frame->before);
    frame->added.count = 0;
    frame->has_fresh = false;
    bool fits = true;
    for (size_t old = 0, new = 0; fits && (old < before->count || new < after->count);) {
        uint64_t old_id = old < before->count ? before->items[old].id : UINT64_MAX;
        uint64_t new_id = new < after->count ? after->items[new].id : UINT64_MAX;
        if (new_id < old_id)
            fits = array_push(history->heap, &frame->added, (uint32_t)new_id);
        else if (old_id < new_id || !looks_the_same(&before->items[old], &after->items[new]))
            fits = keep_before(history, frame, before->items[old]);
        old += old_id <= new_id;
        new += new_id <= old_id;
    }
    return fits;
}

void history_record(History *history, World *world, uint64_t tick, SampleCache *cache) {
    if (history->depth == 0)
        return;
    if (!history->frames)
        history->frames = heap_alloc(history->heap, history->depth, sizeof(HistoryFrame));
    if (!history->frames || !sample_all(history, world, cache) ||
        !find_changes(history, &history->frames[tick % history->depth])) {
        history_clear(history);
        return;
    }
    SWAP(history->latest, history->spare);
    samples_clear(&history->spare);
    history->kept += history->kept < history->depth;
    history->tick = tick;
    history->hash = world_hash(world);
    history->has_overlay = false;
}

// Hides the present sprite of that id. False if it is hidden already. Space must be reserved.
static bool hide(History *history, uint32_t id) {
    if (map_get(&history->undone, id) != MAP_MISSING)
        return false;
    map_put(&history->undone, id, 0);
    history->sorting.items[history->sorting.count++] = (Keyed){.key = id};
    return true;
}

static bool list_fresh(History *history, HistoryFrame *frame, const HistoryFrame *previous) {
    const SampleArray *known = &previous->before;
    frame->fresh.count = 0;
    for (uint32_t i = 0, at = 0; i < frame->before.count; i++) {
        uint32_t id = frame->before.items[i].id;
        while (at < known->count && known->items[at].id < id)
            at++;
        if ((at == known->count || known->items[at].id != id) &&
            !array_push(history->heap, &frame->fresh, i))
            return false;
    }
    frame->has_fresh = true;
    return true;
}

// Frames must come oldest first: the first that names a sprite has its pose at the wanted tick.
// `previous` is the frame that was undone just before, or NULL.
static bool undo_frame(History *history, HistoryFrame *frame, const HistoryFrame *previous) {
    if (previous && !frame->has_fresh && !list_fresh(history, frame, previous))
        return false;
    QueryOverlay *overlay = &history->overlay;
    size_t count = previous ? frame->fresh.count : frame->before.count;
    size_t most = history->sorting.count + count + frame->added.count;
    if (!map_reserve(history->heap, &history->undone, most) ||
        !array_reserve(history->heap, &history->sorting, most) ||
        !array_reserve(history->heap, &overlay->sprites, most))
        return false;
    for (size_t i = 0; i < frame->added.count; i++)
        hide(history, frame->added.items[i]);
    for (size_t i = 0; i < count; i++) {
        const SpriteSample *was = &frame->before.items[previous ? frame->fresh.items[i] : i];
        if (!previous && i + PREFETCH_AHEAD < count)
            __builtin_prefetch(&was[PREFETCH_AHEAD].shared->traits.layer);
        const Traits *traits = &was->shared->traits;
        if (hide(history, was->id))
            overlay->sprites.items[overlay->sprites.count++] =
                (QuerySprite){was->id, traits->layer, traits->shape,
                              pose_of(was->pos, was->motion.angle), traits->one_way};
    }
    return true;
}

static bool undo_edits(History *history, World *world, SampleCache *cache) {
    if (world_hash(world) == history->hash)
        return true;
    bool found = sample_all(history, world, cache) && find_changes(history, &history->edits);
    samples_clear(&history->spare);
    return found && undo_frame(history, &history->edits, NULL);
}

static bool make_overlay(History *history, World *world, uint64_t tick, SampleCache *cache) {
    map_clear(&history->undone);
    history->sorting.count = history->overlay.hidden.count = history->overlay.sprites.count = 0;
    const HistoryFrame *previous = NULL;
    for (uint64_t later = tick + 1; later <= history->tick; later++) {
        HistoryFrame *frame = &history->frames[later % history->depth];
        if (!undo_frame(history, frame, previous))
            return false;
        previous = frame;
    }
    if (!undo_edits(history, world, cache) ||
        !keyed_sort(history->heap, &history->sorting, &history->sorting_spare) ||
        !array_reserve(history->heap, &history->overlay.hidden, history->sorting.count))
        return false;
    for (size_t i = 0; i < history->sorting.count; i++)
        history->overlay.hidden.items[history->overlay.hidden.count++] =
            (uint32_t)history->sorting.items[i].key;
    history->overlay_tick = tick;
    history->overlay_hash = world_hash(world);
    return overlay_index(&history->overlay, history->heap);
}

static bool check_kept(const History *history, uint64_t tick, Error *error) {
    if (history->depth == 0)
        return error_set(error, ERROR_STATE, "tick: this room was created without history");
    if (history->kept == 0)
        return error_set(error, ERROR_STATE, "tick: the history was lost for lack of memory");
    uint64_t oldest = history->tick + 1 - history->kept;
    return (tick >= oldest && tick <= history->tick) ||
           error_set(error, ERROR_STATE, "tick: the history holds ticks %" PRIu64 " to %" PRIu64,
                     oldest, history->tick);
}

QueryOverlay *history_overlay(History *history, World *world, uint64_t tick, SampleCache *cache,
                              Error *error) {
    if (!check_kept(history, tick, error))
        return NULL;
    if (!history->has_overlay || history->overlay_tick != tick ||
        history->overlay_hash != world_hash(world))
        history->has_overlay =
            make_overlay(history, world, tick, cache) || error_out_of_memory(error);
    return history->has_overlay ? &history->overlay : NULL;
}
