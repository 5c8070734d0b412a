// The contact events of the last tick. Reading changes nothing, and geometry is worked out only
// when asked for, from the poses as they are then: so read a tick's reports before the next edit.
#pragma once

#include "geometry/overlap/overlap.h"
#include "geometry/shapes/tiles/tile_hit.h"
#include "world/contacts/phase.h"
#include "world/query/removals.h"
#include "world/world.h"

typedef struct ReportDetail {
    Overlap overlap;
    bool has_toi, has_impulse;
    double toi, impulse;
    HitCell cell; // for a begin on a tile map: a's, if both are maps
} ReportDetail;

typedef enum ReportScope {
    REPORT_TICK,    // every begin, stay and end
    REPORT_CHANGES, // begins and ends alone, at no cost for the stays
    REPORT_CURRENT, // every current contact as a stay; this one may be read at any time
} ReportScope;

typedef struct ReportReader {
    const World *world;
    ReportScope scope;
    size_t contact, change;
} ReportReader;

ReportReader report_reader(const World *world, ReportScope scope);
// Reports come by a, then b, then as they happened.
bool report_next(ReportReader *reader, Report *report);
// No scope gives more reports than this.
size_t report_bound(const World *world);

// An end that the tick did not report, as when a contact leaves a view.
Report report_ending(uint32_t a, uint32_t b);

// The geometry and impulse of a begin or a stay.
ReportDetail report_detail(const World *world, const Report *report);

// All of a sprite that the details of its contacts depend on. The shape is borrowed.
typedef struct ContactPose {
    Shape *shape;
    Pose pose;
    Vec2 facing;      // of a ledge
    double clearance; // no contact outlasts a gap that is wider
    uint32_t flags;
} ContactPose;

ContactPose report_contact_pose(const World *world, Slot slot);
// The same for a stay, with its sprites as they stood before they were edited.
ReportDetail report_detail_between(const World *world, const Report *stay, const ContactPose *a,
                                   const ContactPose *b);

// The packed form of a report, as it goes on the wire.
typedef struct PackedReport {
    uint32_t a, b;
    uint16_t phase, ticks_ago;
    float mtv_x, mtv_y;
} PackedReport;

// Far cheaper than report_detail, where the tick has left an MTV in single precision.
void report_pack(const World *world, const Report *report, PackedReport *packed);

// The ids, in order, of the sprites that the last tick stopped at the edge of the range.
const U32Array *report_escaped(const World *world);
// The joints that broke in the last tick, in id order.
const BrokenJointArray *report_broken(const World *world);
// The sprites that the last tick removed as it ended, in no order. Its reports still name them.
const RemovedSpriteArray *report_removed(const World *world);
// NULL unless the sprite with that id is one of those.
const RemovedSprite *report_find_removed(const World *world, uint32_t id);

// When a begin happened, as a fraction of the tick: its `toi`, or else 1.
double report_begin_time(const World *world, const Report *begin);
// Lists the crushed walkers in id order. `ids` must have the capacity for all that there are.
void report_crushed(const World *world, U32Array *ids);

typedef struct EventBounds {
    size_t changes, crushed, broken;
} EventBounds;

// The most that the running tick can report. It holds once the tick has found its contacts.
EventBounds report_event_bounds(const World *world);
