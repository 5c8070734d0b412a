#include "room/views/contact_index.h"

// A view of a place finds each contact through its smaller sprite, so that a floor in view does
// not bring up everything that lies on it elsewhere.
typedef enum Role {
    ROLE_SMALLER,
    ROLE_LARGER,
} Role;

void survey_free(Survey *survey) {
    array_free(&survey->reports);
    map_free(&survey->first_links);
    array_free(&survey->next_links);
    array_free(&survey->grazes);
    array_free(&survey->sprites);
    array_free(&survey->picks);
    array_free(&survey->spare);
}

static uint64_t chain_key(uint32_t id, Role role) {
    return (uint64_t)role << 32 | id;
}

static double reach_of(const World *world, uint32_t id) {
    Slot slot = world_find(world, id);
    return slot == NO_SLOT ? 0 : world_shape(world, slot)->reach;
}

static void add_link(Survey *survey, uint32_t id, Role role) {
    U32Array *links = &survey->next_links;
    links->items[links->count] = map_get(&survey->first_links, chain_key(id, role));
    map_put(&survey->first_links, chain_key(id, role), (uint32_t)links->count++);
}

// Called when `end` is about to be listed.
static bool note_graze(Survey *survey, const World *world, const Report *end) {
    if (survey->reports.count == 0)
        return true;
    uint32_t last = (uint32_t)survey->reports.count - 1;
    const Report *begin = &survey->reports.items[last];
    if (begin->phase != PHASE_BEGIN || begin->a != end->a || begin->b != end->b)
        return true;
    Graze graze = {last, report_detail(world, begin).overlap.points[0]};
    return array_push(survey->heap, &survey->grazes, graze);
}

static bool survey_update(Survey *survey, const World *world) {
    size_t bound = report_bound(world);
    survey->reports.count = survey->next_links.count = survey->grazes.count = 0;
    map_clear(&survey->first_links);
    if (!array_reserve(survey->heap, &survey->reports, bound) ||
        !array_reserve(survey->heap, &survey->next_links, 2 * bound) ||
        !map_reserve(survey->heap, &survey->first_links, 2 * bound))
        return false;
    Report report;
    for (ReportReader reader = report_reader(world, REPORT_TICK); report_next(&reader, &report);) {
        if (report.phase == PHASE_END && !note_graze(survey, world, &report))
            return false;
        survey->reports.items[survey->reports.count++] = report;
        bool a_is_smaller = reach_of(world, report.a) <= reach_of(world, report.b);
        add_link(survey, a_is_smaller ? report.a : report.b, ROLE_SMALLER);
        add_link(survey, a_is_smaller ? report.b : report.a, ROLE_LARGER);
    }
    survey->is_current = true;
    return true;
}

static bool lists_either(const ViewSpec *spec, const Report *report) {
    return !spec->has_ids || ids_contain(&spec->ids, report->a) ||
           ids_contain(&spec->ids, report->b);
}

bool view_holds_pair(const ViewSpec *spec, const Region *region, const Report *report) {
    if (!lists_either(spec, report))
        return false;
    if (region->kind == REGION_EVERYWHERE || report->a == spec->follow || report->b == spec->follow)
        return true;
    return region_holds(region, world_find(region->world, report->a)) &&
           region_holds(region, world_find(region->world, report->b));
}

typedef struct Picking {
    Survey *survey;
    const ViewSpec *spec;
    const Region *region;
} Picking;

static bool pick(Survey *survey, uint32_t number) {
    return array_push(survey->heap, &survey->picks, (Keyed){.key = number});
}

static bool pick_chain(const Picking *work, uint32_t id, Role role) {
    Survey *survey = work->survey;
    for (uint32_t link = map_get(&survey->first_links, chain_key(id, role)); link != MAP_MISSING;
         link = survey->next_links.items[link]) {
        const Report *report = &survey->reports.items[link / 2];
        if (view_holds_pair(work->spec, work->region, report) && !pick(survey, link / 2))
            return false;
    }
    return true;
}

static bool pick_sprite(const Picking *work, uint32_t id) {
    return pick_chain(work, id, ROLE_SMALLER) && pick_chain(work, id, ROLE_LARGER);
}

static bool pick_by_place(const Picking *work) {
    Survey *survey = work->survey;
    survey->sprites.count = 0;
    if (!region_collect(work->region, survey->heap, &survey->sprites))
        return false;
    for (size_t i = 0; i < survey->sprites.count; i++)
        if (!pick_chain(work, (uint32_t)survey->sprites.items[i].key, ROLE_SMALLER))
            return false;
    for (size_t i = 0; i < survey->grazes.count; i++) {
        Graze graze = survey->grazes.items[i];
        if (region_meets_box(work->region, (Box){graze.point, graze.point}) &&
            lists_either(work->spec, &survey->reports.items[graze.begin]) &&
            !(pick(survey, graze.begin) && pick(survey, graze.begin + 1)))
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

bool survey_pick(Survey *survey, const ViewSpec *spec, const Region *region) {
    if (!survey->is_current && !survey_update(survey, region->world))
        return false;
    KeyedArray *picks = &survey->picks;
    picks->count = 0;
    if (survey->reports.count == 0)
        return true;
    Picking work = {survey, spec, region};
    if (!(view_spec_is_local(spec) ? pick_by_place(&work) : pick_by_ids(&work)) ||
        !keyed_sort(survey->heap, picks, &survey->spare))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < picks->count; i++)
        if (kept == 0 || picks->items[i].key != picks->items[kept - 1].key)
            picks->items[kept++] = picks->items[i];
    picks->count = kept;
    return true;
}
