#include "dynamics/rules1/begin_impulses.h"

#include "dynamics/rules1/impact_rounds.h"
#include "dynamics/solver/ghost_contacts.h"
#include "world/internal.h"

static size_t list_impacts(const World *world, Impact *impacts) {
    const Contacts *contacts = &world->contacts;
    size_t count = 0;
    for (size_t i = 0; i < contacts->changes.count; i++) {
        const Contact *contact = contacts_begun_without_impulse(contacts, i);
        if (!contact)
            continue;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            if (manifold->passing || manifold->on_seam)
                continue;
            impacts[count] = impact_of_manifold(
                contact, manifold, SLOP_SHARE * pair_size(world, contact->a, contact->b));
            impacts[count].source = (uint32_t)(contact - contacts->list.items);
            count += rules1_impact_aim(world, &impacts[count], 0);
        }
    }
    return count;
}

bool rules1_begin_impulses_apply(World *world) {
    Contacts *contacts = &world->contacts;
    size_t most = 0;
    uint32_t flags = 0;
    for (size_t i = 0; i < contacts->changes.count; i++) {
        const Contact *contact = contacts_begun_without_impulse(contacts, i);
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
    rules1_impacts_absorb(world, impacts, count);
    rules1_impacts_rebound(world, impacts, count);
    for (size_t i = 0; i < count; i++)
        contacts->list.items[impacts[i].source].impulse += impact_impulse(&impacts[i]);
    return true;
}
