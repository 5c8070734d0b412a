// One tick's contact reports, listed and indexed once for all the views that pick from them.
#pragma once

#include "base/map.h"
#include "room/views/region.h"
#include "world/query/report.h"

typedef ARRAY(Report) ReportArray;

// A contact that began and ended within the tick: its sprites may be far from it by now.
typedef struct TransientContact {
    uint32_t begin; // in `reports`; its end comes next
    Vec2 point;
} TransientContact;

typedef struct ContactIndex {
    Heap *heap;
    bool is_current;     // clear it when a tick has run
    ReportArray reports; // all of the tick's
    Map first_links;     // from a sprite's id and its role in a pair to a chain of reports
    U32Array next_links; // link 2n or 2n + 1 belongs to report n
    ARRAY(TransientContact) transients;
    KeyedArray sprites, picks, spare;
} ContactIndex;

void contact_index_free(ContactIndex *index);

// Whether a lasting contact is in view: both of its sprites are in the region or one is followed,
// and one is among the ids.
bool view_holds_pair(const ViewSpec *spec, const Region *region, const Report *report);

// Leaves in `picks` the numbers of the reports that a view holds, as keys, in order and each once.
// False if memory runs out.
bool contact_index_pick(ContactIndex *index, const ViewSpec *spec, const Region *region);
