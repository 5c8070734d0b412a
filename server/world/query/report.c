#include "world/query/report.h"

#include "world/contacts/contact_events.h"
#include "world/contacts/contacts.h"
#include "world/contacts/ledges.h"
#include "world/state.h"
#include "world/store/read.h"

#include <stdlib.h>

ReportReader report_reader(const World *world, ReportScope scope) {
    const Contacts *contacts = &world->contacts;
    return (ReportReader){world, scope, scope == REPORT_CHANGES ? contacts->list.count : 0,
                          scope == REPORT_CURRENT ? contacts->changes.count : 0};
}

bool report_next(ReportReader *reader, Report *report) {
    const Contacts *contacts = &reader->world->contacts;
    uint32_t began =
        reader->scope == REPORT_TICK && !contacts->skipped_last_tick ? CONTACT_BEGAN : 0;
    while (reader->contact < contacts->list.count &&
           (contacts->list.items[reader->contact].flags & (CONTACT_TOUCHING | began)) !=
               CONTACT_TOUCHING)
        reader->contact++;
    uint64_t stay = reader->contact < contacts->list.count
                        ? contacts->list.items[reader->contact].key
                        : UINT64_MAX;
    if (reader->change < contacts->changes.count &&
        contacts->changes.items[reader->change].key <= stay) {
        *report = contacts_change(contacts, reader->change++);
        return true;
    }
    if (stay == UINT64_MAX)
        return false;
    *report = (Report){(uint32_t)(stay >> 32), (uint32_t)stay, PHASE_STAY,
                       (uint32_t)reader->contact++, NO_INDEX};
    return true;
}

size_t report_bound(const World *world) {
    return world->contacts.list.count + world->contacts.changes.count;
}

Report report_ending(uint32_t a, uint32_t b) {
    return (Report){a, b, PHASE_END, NO_INDEX, NO_INDEX};
}

static bool has_ledge(const World *world, Slot a, Slot b) {
    return (world_flags(world, a) | world_flags(world, b)) & IS_LEDGE;
}

ContactPose report_contact_pose(const World *world, Slot slot) {
    ContactPose contact_pose = {world_shape(world, slot), world->sprites.pose[slot],
                                .clearance = sprite_clearance(world, slot),
                                .flags = world_flags(world, slot)};
    if (contact_pose.flags & IS_LEDGE)
        contact_pose.facing =
            ledge_facing(world_profile(world, slot)->one_way, contact_pose.pose.rot);
    return contact_pose;
}

static Overlap overlap_between(const ContactPose *a, const ContactPose *b) {
    bool on_ledge = (a->flags | b->flags) & IS_LEDGE;
    Vec2 direction = b->flags & IS_LEDGE ? b->facing : vec_neg(a->facing);
    Overlap overlap;
    if (on_ledge ? shapes_mtv_along(a->shape, a->pose, b->shape, b->pose, direction, &overlap)
                 : shapes_mtv(a->shape, a->pose, b->shape, b->pose, &overlap))
        return overlap;
    if (!shapes_touch(a->shape, a->pose, b->shape, b->pose, real_min(a->clearance, b->clearance),
                      &overlap))
        overlap = (Overlap){0};
    if (on_ledge)
        overlap.normal = direction;
    return overlap;
}

static Overlap overlap_now(const World *world, Slot a, Slot b) {
    const ContactPose poses[] = {report_contact_pose(world, a), report_contact_pose(world, b)};
    return overlap_between(&poses[0], &poses[1]);
}

// A sleeping contact still bears its load, which is what its last substep applied.
static double impulse_of(const World *world, const Contact *contact) {
    const Contacts *contacts = &world->contacts;
    if ((contact->flags & CONTACT_HAS_IMPULSE) && !contacts->skipped_last_tick)
        return contact->impulse;
    double impulse = 0;
    FOR_EACH_MANIFOLD (manifold, contacts, contact)
        impulse += (double)manifold->normal_impulses[0] + manifold->normal_impulses[1];
    return impulse * world_substeps(world);
}

// NULL unless the tick removed one of the report's sprites, and so kept its detail.
static const ReportDetail *kept_detail(const World *world, const Report *report) {
    const Removals *removals = &world->removals;
    uint32_t index = removals->details.count > 0
                         ? map_get(&removals->detail_by_report, removals_report_key(report))
                         : MAP_MISSING;
    return index == MAP_MISSING ? NULL : &removals->details.items[index];
}

static HitCell overlapped_cell(const World *world, const Contact *contact, const Overlap *overlap) {
    Slot map = world_shape(world, contact->a)->def.kind == SHAPE_TILES ? contact->a : contact->b;
    return tile_overlap_cell(world_shape(world, map), world_pose(world, map), overlap,
                             map == contact->a ? vec_neg(overlap->normal) : overlap->normal);
}

ReportDetail report_detail(const World *world, const Report *report) {
    const ReportDetail *kept = kept_detail(world, report);
    if (kept)
        return *kept;
    ReportDetail detail = {0};
    if (report->touch != NO_INDEX) {
        Touch *touch = &world->contacts.touches.items[report->touch];
        const Hit *hit = touch_hit(world, touch);
        Vec2 normal = has_ledge(world, touch->a, touch->b)
                          ? ledges_direction(world, touch->a, touch->b)
                          : hit->normal;
        detail =
            (ReportDetail){.overlap = {.normal = normal, .points = {hit->point}, .point_count = 1},
                           .has_toi = touch->has_toi,
                           .has_impulse = touch->has_impulse,
                           .toi = hit->fraction,
                           .impulse = touch->impulse,
                           .cell = touch->cell};
    }
    const Contact *contact =
        report->contact != NO_INDEX ? &world->contacts.list.items[report->contact] : NULL;
    if (!contact || contact_is_orphan(world, contact))
        return detail;
    detail.overlap = overlap_now(world, contact->a, contact->b);
    if (report->phase == PHASE_BEGIN && !detail.cell.found)
        detail.cell = overlapped_cell(world, contact, &detail.overlap);
    detail.has_impulse =
        pair_is_solid(world_flags(world, contact->a) | world_flags(world, contact->b));
    if (detail.has_impulse)
        detail.impulse += impulse_of(world, contact);
    return detail;
}

ReportDetail report_detail_between(const World *world, const Report *stay, const ContactPose *a,
                                   const ContactPose *b) {
    const ReportDetail *kept = kept_detail(world, stay);
    if (kept)
        return *kept;
    ReportDetail detail = {overlap_between(a, b),
                           .has_impulse = pair_is_solid(a->flags | b->flags)};
    if (detail.has_impulse)
        detail.impulse = impulse_of(world, &world->contacts.list.items[stay->contact]);
    return detail;
}

void report_pack(const World *world, const Report *report, PackedReport *packed) {
    *packed = (PackedReport){.a = report->a, .b = report->b, .phase = (uint16_t)report->phase};
    if (report->contact == NO_INDEX)
        return;
    const Contact *contact = &world->contacts.list.items[report->contact];
    if ((contact->flags & CONTACT_HAS_MTV) &&
        world->sprites.edited.count == world->removals.edited_count) {
        packed->mtv_x = contact->mtv[0];
        packed->mtv_y = contact->mtv[1];
    } else if (!contact_is_orphan(world, contact) || kept_detail(world, report)) {
        const ReportDetail *kept = kept_detail(world, report);
        Overlap overlap = kept ? kept->overlap : overlap_now(world, contact->a, contact->b);
        packed->mtv_x = (float)(overlap.normal.x * overlap.depth) + 0.0F;
        packed->mtv_y = (float)(overlap.normal.y * overlap.depth) + 0.0F;
    }
}

const U32Array *report_escaped(const World *world) {
    return &world->moves.escaped;
}

const BrokenJointArray *report_broken(const World *world) {
    return &world->removals.joints;
}

const RemovedSpriteArray *report_removed(const World *world) {
    return &world->removals.sprites;
}

const RemovedSprite *report_find_removed(const World *world, uint32_t id) {
    return removals_find_sprite(&world->removals, id);
}

double report_begin_time(const World *world, const Report *begin) {
    Touch *touch = begin->touch != NO_INDEX ? &world->contacts.touches.items[begin->touch] : NULL;
    return touch && touch->has_toi ? touch_hit(world, touch)->fraction : 1;
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

// Every walker is movable.
void report_crushed(const World *world, U32Array *ids) {
    const Sprites *sprites = &world->sprites;
    ids->count = 0;
    for (Slot first = 0; sprites->walker_count > 0 && first < sprites->capacity; first += 64) {
        for (uint64_t bits = sprites->movable[first / 64]; bits != 0; bits &= bits - 1) {
            Slot slot = first + (Slot)__builtin_ctzll(bits);
            if (sprites->status[slot].crushed)
                ids->items[ids->count++] = sprites->header[slot].id;
        }
    }
    if (ids->count > 1)
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
}

EventBounds report_event_bounds(const World *world) {
    return (EventBounds){world->contacts.changes.count, world->sprites.walker_count,
                         world->joints.breakable_count};
}
