#include "sim/game/pending_events.h"

#include "base/hash.h"
#include "codec/contact_codec.h"
#include "codec/msgpack_scan.h"

#include <assert.h>
#include <stdlib.h>

enum {
    CONTACT_MAX_BYTES = 320,
    OTHER_MAX_BYTES = 32,
    KEPT_SPACE_BYTES = 64 << 10,
};

void pending_events_free(PendingEvents *events) {
    output_free(&events->records);
    output_free(&events->next_records);
    array_free(&events->reports);
    array_free(&events->crushed);
}

static void rehash(PendingEvents *events) {
    const Output *records = &events->records;
    events->hash = records->size > 0 ? hash_bytes(records->bytes, records->size, 0) : 0;
}

void pending_events_clear(PendingEvents *events) {
    output_rewind(&events->records, 0);
    rehash(events);
}

bool pending_events_load(PendingEvents *events, Heap *heap, Bytes records) {
    pending_events_clear(events);
    if (records.size == 0)
        return true;
    events->records.heap = heap;
    output_raw(&events->records, records.start, records.size);
    rehash(events);
    return !events->records.failed;
}

bool pending_events_next(Bytes *records, unsigned *kind, Bytes *value) {
    if (records->size == 0)
        return false;
    *kind = (uint8_t)records->start[0];
    const char *end = msgpack_skip(records->start + 1);
    *value = (Bytes){records->start + 1, (size_t)(end - records->start - 1)};
    *records = (Bytes){end, records->size - 1 - value->size};
    return true;
}

bool pending_events_reserve(PendingEvents *events, Heap *heap, const World *world,
                            const Script *script) {
    EventBounds bounds = report_event_bounds(world);
    size_t changes = script_has_handler(script, HANDLER_CONTACT) ? bounds.changes : 0;
    size_t walkers = script_has_handler(script, HANDLER_CRUSHED) ? bounds.crushed : 0;
    size_t joints = script_has_handler(script, HANDLER_BROKEN) ? bounds.broken : 0;
    size_t bytes = changes * CONTACT_MAX_BYTES + (walkers + joints) * OTHER_MAX_BYTES;
    Output *next = &events->next_records;
    if (next->capacity > 4 * bytes + KEPT_SPACE_BYTES) {
        output_free(next);
        array_free(&events->reports);
    }
    next->heap = heap;
    output_rewind(next, 0);
    return (bytes == 0 || output_reserve(next, bytes)) &&
           array_reserve(heap, &events->reports, changes) &&
           array_reserve(heap, &events->crushed, walkers);
}

static int compare_times(const void *left, const void *right) {
    const TimedReport *a = left;
    const TimedReport *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

// Only a swept begin has a time of its own. Any other begin was found at the tick's end. An end
// comes first, unless it follows its own pair's begin.
static void write_contacts(PendingEvents *events, const World *world, uint64_t tick) {
    TimedReport *reports = events->reports.items;
    size_t count = 0;
    ReportReader reader = report_reader(world, REPORT_CHANGES);
    for (Report report; report_next(&reader, &report); count++) {
        assert(count < events->reports.capacity);
        const TimedReport *last = count > 0 ? &reports[count - 1] : NULL;
        bool same_pair = last && last->report.a == report.a && last->report.b == report.b;
        double time = report.phase == PHASE_BEGIN ? report_begin_time(world, &report) : same_pair;
        reports[count] =
            (TimedReport){same_pair ? real_max(time, last->time) : time, count, report};
    }
    if (count > 1)
        qsort(reports, count, sizeof *reports, compare_times);
    for (size_t i = 0; i < count; i++) {
        output_uint(&events->next_records, HANDLER_CONTACT);
        contact_write(&events->next_records, world, &reports[i].report, tick);
    }
}

// Moves `earlier` on to the first crushed walker whose id is at least `id`. True if it is `id`.
static bool was_crushed(Bytes *earlier, uint32_t id) {
    unsigned kind;
    Bytes value;
    for (Bytes rest = *earlier; pending_events_next(&rest, &kind, &value); *earlier = rest) {
        Value found;
        msgpack_scan(value.start, &found);
        if ((kind == HANDLER_CRUSHED || kind == EVENT_STILL_CRUSHED) && found.via.u64 >= id)
            return found.via.u64 == id;
    }
    return false;
}

static void write_crushed(PendingEvents *events, const World *world) {
    report_crushed(world, &events->crushed);
    Bytes earlier = output_bytes(&events->records);
    for (size_t i = 0; i < events->crushed.count; i++) {
        uint32_t id = events->crushed.items[i];
        output_uint(&events->next_records,
                    was_crushed(&earlier, id) ? EVENT_STILL_CRUSHED : HANDLER_CRUSHED);
        output_uint(&events->next_records, id);
    }
}

static void write_broken(Output *out, const World *world) {
    const BrokenJointArray *broken = report_broken(world);
    for (size_t i = 0; i < broken->count; i++) {
        output_uint(out, HANDLER_BROKEN);
        output_map(out, 3);
        output_string(out, "id");
        output_uint(out, broken->items[i].id);
        output_string(out, "a");
        output_uint(out, broken->items[i].a);
        output_string(out, "b");
        output_uint(out, broken->items[i].b);
    }
}

void pending_events_gather(PendingEvents *events, const World *world, const Script *script,
                           uint64_t tick) {
    size_t reserved = events->next_records.capacity;
    if (script_has_handler(script, HANDLER_CONTACT))
        write_contacts(events, world, tick);
    if (script_has_handler(script, HANDLER_CRUSHED))
        write_crushed(events, world);
    if (script_has_handler(script, HANDLER_BROKEN))
        write_broken(&events->next_records, world);
    assert(!events->next_records.failed && events->next_records.capacity == reserved);
    SWAP(events->records, events->next_records);
    rehash(events);
}
