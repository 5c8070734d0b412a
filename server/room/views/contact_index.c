#include "room/views/contact_index.h"

// A view of a place finds each contact through its smaller sprite, so that a floor in view does
// not bring up everything that lies on it elsewhere.
typedef enum Role {
    ROLE_SMALLER,
    ROLE_LARGER,
} Role;

void contact_index_free(ContactIndex *index) {
    array_free(&index->reports);
    map_free(&index->first_links);
    array_free(&index->next_links);
    array_free(&index->transients);
    array_free(&index->sprites);
    array_free(&index->picks);
    array_free(&index->spare);
}

static uint64_t chain_key(uint32_t id, Role role) {
    return (uint64_t)role << 32 | id;
}

static double reach_of(const World *world, uint32_t id) {
    Slot slot = world_find(world, id);
    return slot == NO_SLOT ? 0 : world_shape(world, slot)->reach;
}

static void add_link(ContactIndex *index, uint32_t id, Role role) {
    U32Array *links = &index->next_links;
    links->items[links->count] = map_get(&index->first_links, chain_key(id, role));
    map_put(&index->first_links, chain_key(id, role), (uint32_t)links->count++);
}

// Called when `end` is about to be listed.
static bool note_transient(ContactIndex *index, const World *world, const Report *end) {
    if (index->reports.count == 0)
        return true;
    uint32_t last = (uint32_t)index->reports.count - 1;
    const Report *begin = &index->reports.items[last];
    if (begin->phase != PHASE_BEGIN || begin->a != end->a || begin->b != end->b)
        return true;
    TransientContact transient = {last, report_detail(world, begin).overlap.points[0]};
    return array_push(index->heap, &index->transients, transient);
}

static bool contact_index_update(ContactIndex *index, const World *world) {
    size_t bound = report_bound(world);
    index->reports.count = index->next_links.count = index->transients.count = 0;
    map_clear(&index->first_links);
    if (!array_reserve(index->heap, &index->reports, bound) ||
        !array_reserve(index->heap, &index->next_links, 2 * bound) ||
        !map_reserve(index->heap, &index->first_links, 2 * bound))
        return false;
    Report report;
    for (ReportReader reader = report_reader(world, REPORT_TICK); report_next(&reader, &report);) {
        if (report.phase == PHASE_END && !note_transient(index, world, &report))
            return false;
        index->reports.items[index->reports.count++] = report;
        bool a_is_smaller = reach_of(world, report.a) <= reach_of(world, report.b);
        add_link(index, a_is_smaller ? report.a : report.b, ROLE_SMALLER);
        add_link(index, a_is_smaller ? report.b : report.a, ROLE_LARGER);
    }
    index->is_current = true;
    return true;
}

static bool lists_either(const ViewSpec *spec, const Report *report) {
    return !spec->has_ids || ids_contain(&spec->ids, report->a) ||
           ids_contain(&spec->ids, report->b);
}

// The last tick's reports still name the sprites that it removed.
static bool holds_reported_sprite(const Region *region, uint32_t id) {
    const RemovedSprite *removed = report_find_removed(region->world, id);
    return removed ? region_meets_box(region, removed->box)
                   : region_holds(region, world_find(region->world, id));
}

bool view_holds_pair(const ViewSpec *spec, const Region *region, const Report *report) {
    if (!lists_either(spec, report))
        return false;
    if (region->kind == REGION_EVERYWHERE || report->a == spec->follow || report->b == spec->follow)
        return true;
    return holds_reported_sprite(region, report->a) && holds_reported_sprite(region, report->b);
}

typedef struct Picking {
    ContactIndex *index;
    const ViewSpec *spec;
    const Region *region;
} Picking;

static bool pick(ContactIndex *index, uint32_t number) {
    return array_push(index->heap, &index->picks, (Keyed){.key = number});
}

static bool pick_chain(const Picking *work, uint32_t id, Role role) {
    ContactIndex *index = work->index;
    for (uint32_t link = map_get(&index->first_links, chain_key(id, role)); link != MAP_MISSING;
         link = index->next_links.items[link]) {
        const Report *report = &index->reports.items[link / 2];
        if (view_holds_pair(work->spec, work->region, report) && !pick(index, link / 2))
            return false;
    }
    return true;
}

static bool pick_sprite(const Picking *work, uint32_t id) {
    return pick_chain(work, id, ROLE_SMALLER) && pick_chain(work, id, ROLE_LARGER);
}

static bool pick_by_place(const Picking *work) {
    ContactIndex *index = work->index;
    index->sprites.count = 0;
    if (!region_collect(work->region, index->heap, &index->sprites))
        return false;
    for (size_t i = 0; i < index->sprites.count; i++)
        if (!pick_chain(work, (uint32_t)index->sprites.items[i].key, ROLE_SMALLER))
            return false;
    const RemovedSpriteArray *removed = report_removed(work->region->world);
    for (size_t i = 0; i < removed->count; i++)
        if (region_meets_box(work->region, removed->items[i].box) &&
            !pick_chain(work, removed->items[i].id, ROLE_SMALLER))
            return false;
    for (size_t i = 0; i < index->transients.count; i++) {
        TransientContact transient = index->transients.items[i];
        if (region_meets_box(work->region, (Box){transient.point, transient.point}) &&
            lists_either(work->spec, &index->reports.items[transient.begin]) &&
            !(pick(index, transient.begin) && pick(index, transient.begin + 1)))
            return false;
    }
    return work->spec->follow == 0 || pick_sprite(work, work->spec->follow);
}

static bool pick_by_ids(const Picking *work) {
    for (size_t i = 0; i < work->spec->ids.count; i++)
        if (!pick_sprite(work, work->spec->ids.items[i]))
            return false;
    return true;
}

static bool pick_all(ContactIndex *index) {
    for (uint32_t number = 0; number < index->reports.count; number++)
        if (!pick(index, number))
            return false;
    return true;
}

bool contact_index_pick(ContactIndex *index, const ViewSpec *spec, const Region *region) {
    if (!index->is_current && !contact_index_update(index, region->world))
        return false;
    KeyedArray *picks = &index->picks;
    picks->count = 0;
    if (index->reports.count == 0)
        return true;
    if (!view_spec_is_local(spec) && !spec->has_ids)
        return pick_all(index);
    Picking work = {index, spec, region};
    if (!(view_spec_is_local(spec) ? pick_by_place(&work) : pick_by_ids(&work)) ||
        !keyed_sort(index->heap, picks, &index->spare))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < picks->count; i++)
        if (kept == 0 || picks->items[i].key != picks->items[kept - 1].key)
            picks->items[kept++] = picks->items[i];
    picks->count = kept;
    return true;
}
