// What the last tick removed as it ended, and what its reports still need of that. It is no state:
// dynamics/removal fills it, and the next tick empties it.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "geometry/vec.h"
#include "world/contacts/phase.h"

typedef struct RemovedSprite {
    uint32_t id, layer;
    Box box; // its bounding box as the tick ended
} RemovedSprite;

typedef struct BrokenJoint {
    uint32_t id, a, b;
} BrokenJoint;

typedef ARRAY(RemovedSprite) RemovedSpriteArray;
typedef ARRAY(BrokenJoint) BrokenJointArray;

typedef struct Removals {
    U32Array ids;               // working memory; it may hold an id twice
    RemovedSpriteArray sprites; // in no order
    Map sprite_by_id;
    ARRAY(struct ReportDetail) details; // of the reports that name one of `sprites`
    Map detail_by_report;
    BrokenJointArray joints; // in id order
    uint32_t edited_count;   // how many sprites the tick itself left marked as edited
} Removals;

static inline void removals_free(Removals *removals) {
    array_free(&removals->ids);
    array_free(&removals->sprites);
    map_free(&removals->sprite_by_id);
    array_free(&removals->details);
    map_free(&removals->detail_by_report);
    array_free(&removals->joints);
}

// NULL unless the last tick removed the sprite with that id.
static inline const RemovedSprite *removals_find_sprite(const Removals *removals, uint32_t id) {
    uint32_t index = map_get(&removals->sprite_by_id, id);
    return index == MAP_MISSING ? NULL : &removals->sprites.items[index];
}

// A begin or a stay has a contact or a touch, so its key is never 0.
static inline uint64_t removals_report_key(const Report *report) {
    return (uint64_t)(report->contact + 1) << 32 | (report->touch + 1);
}
