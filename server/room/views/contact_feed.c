#include "room/views/contact_feed.h"

#include "codec/contact_codec.h"

#include <assert.h>

enum {
    BACKLOG_MAX_BYTES = 4 << 20,
};

void contact_feed_free(ContactFeed *feed) {
    array_free(&feed->open);
    output_free(&feed->backlog);
}

void contact_scratch_free(ContactScratch *scratch) {
    contact_index_free(&scratch->index);
    array_free(&scratch->news);
    array_free(&scratch->open);
}

static uint64_t pair_of(const Report *report) {
    return (uint64_t)report->a << 32 | report->b;
}

// `phases` has a bit for each phase that is wanted. Space in `news` must have been reserved.
static void tell(ReportArray *news, uint32_t phases, Report report) {
    if (!(phases >> report.phase & 1))
        return;
    assert(news->count < news->capacity);
    news->items[news->count++] = report;
}

static void tell_end(ReportArray *news, uint32_t phases, uint64_t pair) {
    tell(news, phases, report_ending((uint32_t)(pair >> 32), (uint32_t)pair));
}

// Tells a report in the way that keeps begins and ends paired. Returns whether the pair is open.
static bool tell_paired(ReportArray *news, uint32_t phases, Report report, bool open) {
    if (open && report.phase != PHASE_STAY)
        tell_end(news, phases, pair_of(&report));
    if (report.phase == PHASE_END)
        return false;
    if (!open)
        report.phase = PHASE_BEGIN;
    tell(news, phases, report);
    return true;
}

static const Report *picked(const ContactIndex *index, size_t number) {
    return &index->reports.items[index->picks.items[number].key];
}

static bool is_in_sight(const ContactPass *pass, const Report *report) {
    return sight_holds_reported(&pass->sight, report->a) &&
           sight_holds_reported(&pass->sight, report->b);
}

static void keep_picks_in_sight(const ContactPass *pass) {
    ContactIndex *index = &pass->scratch->index;
    size_t kept = 0;
    for (size_t i = 0; i < index->picks.count; i++)
        if (is_in_sight(pass, picked(index, i)))
            index->picks.items[kept++] = index->picks.items[i];
    index->picks.count = kept;
}

static bool tracks_open_pairs(const ContactPass *pass) {
    return view_spec_is_local(pass->spec) || pass->sight.wall;
}

// Contacts come into a place and leave it while they last, which its view tells as begin and end.
static bool gather_place(const ContactPass *pass, uint32_t phases) {
    ContactScratch *scratch = pass->scratch;
    const ContactIndex *index = &scratch->index;
    if (pass->sight.wall)
        keep_picks_in_sight(pass);
    PairArray *before = &pass->feed->open;
    PairArray *after = &scratch->open;
    size_t count = index->picks.count;
    if (!array_reserve(index->heap, &scratch->news, 2 * count + before->count) ||
        !array_reserve(index->heap, after, count) || !array_reserve(index->heap, before, count))
        return false;
    size_t old = 0;
    after->count = 0;
    for (size_t i = 0; i < count;) {
        uint64_t pair = pair_of(picked(index, i));
        while (old < before->count && before->items[old] < pair)
            tell_end(&scratch->news, phases, before->items[old++]);
        bool open = old < before->count && before->items[old] == pair;
        old += open;
        for (; i < count && pair_of(picked(index, i)) == pair; i++)
            open = tell_paired(&scratch->news, phases, *picked(index, i), open);
        if (open)
            after->items[after->count++] = pair;
    }
    while (old < before->count)
        tell_end(&scratch->news, phases, before->items[old++]);
    for (before->count = 0; before->count < after->count; before->count++)
        before->items[before->count] = after->items[before->count];
    return true;
}

bool contact_feed_gather_tick(const ContactPass *pass, bool with_stays) {
    const ViewSpec *spec = pass->spec;
    uint32_t phases = with_stays ? spec->phases : spec->phases & ~(1U << PHASE_STAY);
    ContactIndex *index = &pass->scratch->index;
    ReportArray *news = &pass->scratch->news;
    news->count = 0;
    if (tracks_open_pairs(pass))
        return contact_index_pick(index, spec, &pass->region) && gather_place(pass, phases);
    if (!array_reserve(index->heap, news, report_bound(pass->region.world)))
        return false;
    if (spec->has_ids) {
        if (!contact_index_pick(index, spec, &pass->region))
            return false;
        for (size_t i = 0; i < index->picks.count; i++)
            tell(news, phases, *picked(index, i));
        return true;
    }
    ReportScope scope = phases >> PHASE_STAY & 1 ? REPORT_TICK : REPORT_CHANGES;
    Report report;
    for (ReportReader reader = report_reader(pass->region.world, scope);
         report_next(&reader, &report);)
        tell(news, phases, report);
    return true;
}

static bool is_outdated(const ContactPass *pass, const Report *report) {
    return pre_edit_poses_has_moved(pass->pre_edit, pass->region.world, report->a) ||
           pre_edit_poses_has_moved(pass->pre_edit, pass->region.world, report->b);
}

bool contact_feed_gather_current(const ContactPass *pass) {
    Heap *heap = pass->scratch->index.heap;
    ReportArray *news = &pass->scratch->news;
    PairArray *open = &pass->feed->open;
    contact_feed_clear_backlog(pass->feed);
    news->count = open->count = 0;

    ReportReader reader = report_reader(pass->region.world, REPORT_CURRENT);
    for (Report report; report_next(&reader, &report);) {
        if (!view_holds_pair(pass->spec, &pass->region, &report) || !is_in_sight(pass, &report) ||
            (pass->spec->unmoved && is_outdated(pass, &report)))
            continue;
        if (!array_push(heap, news, report) ||
            (tracks_open_pairs(pass) && !array_push(heap, open, pair_of(&report))))
            return false;
    }
    return true;
}

bool contact_feed_is_full(const ContactPass *pass) {
    const ContactFeed *feed = pass->feed;
    return feed->backlog_count > 0 && (feed->backlog.size > BACKLOG_MAX_BYTES ||
                                       pass->tick - feed->backlog_tick >= UINT16_MAX);
}

static void write_report(const ContactPass *pass, const Report *report, uint16_t ticks,
                         Output *out) {
    const World *world = pass->region.world;
    ReportDetail past;
    bool is_past = pass->pre_edit->poses.count > 0 && report->phase == PHASE_STAY &&
                   pre_edit_poses_detail(pass->pre_edit, world, report, &past);
    if (pass->spec->packed) {
        PackedReport record;
        report_pack(world, report, &record);
        record.ticks_ago = ticks;
        if (is_past) {
            record.mtv_x = (float)(past.overlap.normal.x * past.overlap.depth) + 0.0F;
            record.mtv_y = (float)(past.overlap.normal.y * past.overlap.depth) + 0.0F;
        }
        output_raw(out, &record, sizeof record);
    } else if (is_past) {
        contact_write_detailed(out, report, &past, pass->tick);
    } else {
        contact_write(out, world, report, pass->tick);
    }
}

// Returns how many it wrote.
static size_t write_news(const ContactPass *pass, bool with_stays, uint16_t ticks, Output *out) {
    const ReportArray *news = &pass->scratch->news;
    size_t written = 0;
    for (size_t i = 0; i < news->count; i++) {
        const Report *report = &news->items[i];
        if (report->phase == PHASE_STAY && !with_stays)
            continue;
        written++;
        write_report(pass, report, ticks, out);
    }
    return written;
}

bool contact_feed_defer(const ContactPass *pass) {
    ContactFeed *feed = pass->feed;
    if (feed->backlog_count == 0)
        feed->backlog_tick = pass->tick;
    uint16_t ticks_since = (uint16_t)(pass->tick - feed->backlog_tick);
    feed->backlog_count += write_news(pass, false, ticks_since, &feed->backlog);
    return !feed->backlog.failed;
}

static void write_packed_backlog(const ContactPass *pass, Output *out) {
    const ContactFeed *feed = pass->feed;
    for (size_t at = 0; at < feed->backlog.size; at += sizeof(PackedReport)) {
        PackedReport record;
        memcpy(&record, feed->backlog.bytes + at, sizeof record);
        record.ticks_ago = (uint16_t)(pass->tick - feed->backlog_tick - record.ticks_ago);
        output_raw(out, &record, sizeof record);
    }
}

size_t contact_feed_write(const ContactPass *pass, bool with_stays, PacketBuilder *event) {
    const ContactFeed *feed = pass->feed;
    bool packed = pass->spec->packed;
    Output *out = builder_key(event, packed ? "packed" : "contacts");
    size_t opened = packed ? output_open_bin(out) : output_open_array(out);
    if (packed)
        write_packed_backlog(pass, out);
    else
        output_raw(out, feed->backlog.bytes, feed->backlog.size);
    size_t count = feed->backlog_count + write_news(pass, with_stays, 0, out);
    output_close(out, opened, packed ? count * sizeof(PackedReport) : count);
    return count;
}

void contact_feed_clear_backlog(ContactFeed *feed) {
    output_rewind(&feed->backlog, 0);
    feed->backlog_count = 0;
}
