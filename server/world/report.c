#include "world/report.h"

#include "world/ledges.h"
#include "world/records.h"

ReportReader report_reader(const World *world, ReportScope scope) {
    const Contacts *contacts = &world->contacts;
    return (ReportReader){world, scope, scope == REPORT_CHANGES ? contacts->list.count : 0,
                          scope == REPORT_CURRENT ? contacts->changes.count : 0};
}

bool report_next(ReportReader *reader, Report *report) {
    const Contacts *contacts = &reader->world->contacts;
    uint32_t began = reader->scope == REPORT_TICK && !contacts->quiet ? CONTACT_BEGAN : 0;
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

static Overlap overlap_now(const World *world, Slot a, Slot b) {
    const Shape *shape_a = world_shape(world, a);
    const Shape *shape_b = world_shape(world, b);
    const Pose *pose = world->sprites.pose;
    bool on_ledge = has_ledge(world, a, b);
    Vec2 direction = on_ledge ? ledges_direction(world, a, b) : (Vec2){0, 0};
    Overlap overlap;
    if (on_ledge ? shapes_mtv_along(shape_a, pose[a], shape_b, pose[b], direction, &overlap)
                 : shapes_mtv(shape_a, pose[a], shape_b, pose[b], &overlap))
        return overlap;
    if (!shapes_touch(shape_a, pose[a], shape_b, pose[b], CLEARANCE_SHARE * pair_size(world, a, b),
                      &overlap))
        overlap = (Overlap){0};
    if (on_ledge)
        overlap.normal = direction;
    return overlap;
}

// A sleeping contact still bears its load, which is what its last substep applied.
static double impulse_of(const World *world, const Contact *contact) {
    const Contacts *contacts = &world->contacts;
    if ((contact->flags & CONTACT_HAS_IMPULSE) && !contacts->quiet)
        return contact->impulse;
    double impulse = 0;
    FOR_EACH_MANIFOLD (manifold, contacts, contact)
        impulse += (double)manifold->normal_impulses[0] + manifold->normal_impulses[1];
    return impulse * world_substeps(world);
}

ReportDetail report_detail(const World *world, const Report *report) {
    ReportDetail detail = {0};
    if (report->touch != NO_INDEX) {
        const Touch *touch = &world->contacts.touches.items[report->touch];
        Vec2 normal = has_ledge(world, touch->a, touch->b)
                          ? ledges_direction(world, touch->a, touch->b)
                          : touch->hit.normal;
        detail = (ReportDetail){
            .overlap = {.normal = normal, .points = {touch->hit.point}, .point_count = 1},
            .has_toi = touch->has_toi,
            .has_impulse = touch->has_impulse,
            .toi = touch->hit.fraction,
            .impulse = touch->impulse};
    }
    const Contact *contact =
        report->contact != NO_INDEX ? &world->contacts.list.items[report->contact] : NULL;
    if (!contact || contact_is_orphan(world, contact))
        return detail;
    detail.overlap = overlap_now(world, contact->a, contact->b);
    detail.has_impulse =
        pair_is_solid(world_flags(world, contact->a) | world_flags(world, contact->b));
    if (detail.has_impulse)
        detail.impulse += impulse_of(world, contact);
    return detail;
}

PackedReport report_packed(const World *world, const Report *report) {
    PackedReport packed = {.a = report->a, .b = report->b, .phase = (uint16_t)report->phase};
    if (report->contact == NO_INDEX)
        return packed;
    const Contact *contact = &world->contacts.list.items[report->contact];
    if ((contact->flags & CONTACT_HAS_MTV) && world->sprites.edited.count == 0) {
        packed.mtv_x = contact->mtv[0];
        packed.mtv_y = contact->mtv[1];
    } else if (!contact_is_orphan(world, contact)) {
        Overlap overlap = overlap_now(world, contact->a, contact->b);
        packed.mtv_x = (float)(overlap.normal.x * overlap.depth) + 0.0F;
        packed.mtv_y = (float)(overlap.normal.y * overlap.depth) + 0.0F;
    }
    return packed;
}

const U32Array *report_escaped(const World *world) {
    return &world->moves.escaped;
}
