// What the last tick left for the script: contacts, crushed walkers and broken joints. Their
// handlers run in the next tick, and calls may change the world in between, so they are state.
#pragma once

#include "base/sort.h"
#include "codec/output.h"
#include "script/script.h"
#include "world/query/report.h"

enum {
    // Beside the first three HandlerKinds: a walker whose handler has run and that is still
    // crushed. Nothing runs for it.
    EVENT_STILL_CRUSHED = 3,
};

typedef struct TimedReport {
    double time; // as a fraction of the tick
    size_t order;
    Report report;
} TimedReport;

// A zeroed one is empty.
typedef struct PendingEvents {
    Output records; // msgpack: each event's kind, then its handler's argument
    uint64_t hash;  // 0 if there are none

    // Working space.
    Output next_records;
    ARRAY(TimedReport) reports;
    U32Array crushed;
} PendingEvents;

void pending_events_free(PendingEvents *events);
// Replaces the records, which must be valid. False if memory runs out.
bool pending_events_load(PendingEvents *events, Heap *heap, Bytes records);
void pending_events_clear(PendingEvents *events);

// A committed tick cannot be undone, so the memory is reserved just before the commit.
bool pending_events_reserve(PendingEvents *events, Heap *heap, const World *world,
                            const Script *script);
// Replaces the events with those of the tick that has just finished, where there are handlers.
void pending_events_gather(PendingEvents *events, const World *world, const Script *script,
                           uint64_t tick);

// Takes the first event off `records`. False if there is none.
bool pending_events_next(Bytes *records, unsigned *kind, Bytes *value);
