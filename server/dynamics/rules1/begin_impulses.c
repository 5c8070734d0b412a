#include "dynamics/rules1/begin_impulses.h"

#include "dynamics/impacts/impact.h"
#include "dynamics/solver/ghost_contacts.h"
#include "world/internal.h"

// NULL unless this change begins a solid contact that no impulse has acted on yet.
static const Contact *untouched_contact(const Contacts *contacts, size_t change) {
    Report report = contacts_change(contacts, change);
    if (report.contact == NO_INDEX)
        return NULL;
    const Contact *contact = &contacts->list.items[report.contact];
    bool bounced = report.touch != NO_INDEX && contacts->touches.items[report.touch].impulse > 0;
    return contact->manifolds != NO_MANIFOLD && contact->impulse == 0 && !bounced ? contact : NULL;
}

static size_t list_impacts(const World *world, Impact *impacts) {
    const Contacts *contacts = &world->contacts;
    size_t count = 0;
    for (size_t i = 0; i < contacts->changes.count; i++) {
        const Contact *contact = untouched_contact(contacts, i);
        if (!contact)
            continue;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            if (manifold->passing || manifold->on_seam)
                continue;
            impacts[count] = impact_of_manifold(
                contact, manifold, SLOP_SHARE * pair_size(world, contact->a, contact->b));
            impacts[count].source = (uint32_t)(contact - contacts->list.items);
            count += impact_aim(world, &impacts[count], 0);
        }
    }
    return count;
}

bool begin_impulses_apply(World *world) {
    Contacts *contacts = &world->contacts;
    size_t most = 0;
    uint32_t flags = 0;
    for (size_t i = 0; i < contacts->changes.count; i++) {
        const Contact *contact = untouched_contact(contacts, i);
        if (!contact)
            continue;
        flags |= contact->flags;
        FOR_EACH_MANIFOLD (manifold, contacts, contact)
            most++;
    }
    if (most == 0)
        return true;
    Impact *impacts;
    GhostContacts ghosts = {0};
    if (!arena_array(world->heap, &world->arena, impacts, most) ||
        ((flags & CONTACT_ANCHORED) && !ghost_contacts_correct(&ghosts, world, AFTER_COLLIDING)))
        return false;
    size_t count = list_impacts(world, impacts);
    ghost_contacts_restore(&ghosts);
    for (size_t i = 0; i < count; i++)
        if (!moves_wake(world, impacts[i].a) || !moves_wake(world, impacts[i].b))
            return false;
    impacts_absorb(world, impacts, count);
    impacts_rebound(world, impacts, count);
    for (size_t i = 0; i < count; i++)
        contacts->list.items[impacts[i].source].impulse += impact_impulse(&impacts[i]);
    return true;
}
