// A tick moves a fragile sprite all the way and finds all that it meets. The begins are then gone
// through in order of time, and those of a sprite that has already broken are struck out. Order
// matters between sprites too: a bullet flies on through a vase that another has just broken.
// Begins at the same moment all stand, so ids break no tie.
#include "dynamics/removal/fragile.h"

#include "base/hash.h"
#include "world/contacts/pair_frame.h"
#include "world/internal.h"

#include <string.h>

typedef struct Begins {
    KeyedArray
        by_time;       // the key is the bits of the time, which sort as it does; the value a change
    double *broken_at; // by slot, for the sprites of these begins
    bool *is_void;     // by change
} Begins;

// A begin without a touch was found at the tick's final poses.
static double time_of(const Contacts *contacts, const Report *begin) {
    return begin->touch == NO_INDEX
               ? 1
               : real_max(contacts->touches.items[begin->touch].hit.fraction, 0);
}

static bool list_begins(World *world, Begins *begins) {
    const Contacts *contacts = &world->contacts;
    size_t count = contacts->changes.count;
    if (!array_reserve(world->heap, &begins->by_time, count) ||
        !arena_array(world->heap, &world->arena, begins->broken_at, world->sprites.capacity) ||
        !arena_array(world->heap, &world->arena, begins->is_void, count))
        return false;
    memset(begins->is_void, 0, count * sizeof *begins->is_void);
    for (uint32_t i = 0; i < count; i++) {
        Report report = contacts_change(contacts, i);
        if (report.phase != PHASE_BEGIN)
            continue;
        Slot a = world_find(world, report.a);
        Slot b = world_find(world, report.b);
        if (!world_profile(world, a)->fragile && !world_profile(world, b)->fragile)
            continue;
        begins->broken_at[a] = begins->broken_at[b] = INFINITY;
        begins->by_time.items[begins->by_time.count++] =
            (Keyed){word_of_real(time_of(contacts, &report)), i, 0};
    }
    return world_sort(world, &begins->by_time);
}

static bool break_in_order(World *world, Begins *begins, U32Array *broken_ids) {
    for (size_t i = 0; i < begins->by_time.count; i++) {
        uint32_t change = begins->by_time.items[i].value;
        Report report = contacts_change(&world->contacts, change);
        double time = time_of(&world->contacts, &report);
        const Slot ends[] = {world_find(world, report.a), world_find(world, report.b)};
        begins->is_void[change] =
            begins->broken_at[ends[0]] < time || begins->broken_at[ends[1]] < time;
        for (int end = 0; end < 2 && !begins->is_void[change]; end++) {
            Slot slot = ends[end];
            if (!world_profile(world, slot)->fragile || begins->broken_at[slot] == time ||
                (world_flags(world, ends[1 - end]) & IS_SENSOR))
                continue;
            begins->broken_at[slot] = time;
            if (!array_push(world->heap, broken_ids, world_id(world, slot)))
                return false;
        }
    }
    return true;
}

// The contact stays in the list until the next tick drops it, but is reported by neither.
static void hide_contact(Contacts *contacts, Contact *contact) {
    contact->flags &= ~(uint32_t)(CONTACT_TOUCHING | CONTACT_BEGAN);
    contacts->next_hash -= contact->hash;
    contact->hash = contact_hash(contacts, contact);
    contacts->next_hash += contact->hash;
}

// A void begin takes its end with it, which is the next change if it is of the same pair.
static void drop_void_changes(Contacts *contacts, const bool *is_void) {
    KeyedArray *changes = &contacts->changes;
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        Keyed change = changes->items[i];
        uint32_t contact = contacts_change(contacts, i).contact;
        if (!is_void[i])
            changes->items[kept++] = change;
        else if (contact != NO_INDEX)
            hide_contact(contacts, &contacts->list.items[contact]);
        else
            i += i + 1 < changes->count && changes->items[i + 1].key == change.key;
    }
    changes->count = kept;
}

bool fragile_resolve(World *world, U32Array *broken_ids) {
    if (world->sprites.profiles.fragile_count == 0 || world->contacts.changes.count == 0)
        return true;
    Begins begins = {0};
    bool resolved = list_begins(world, &begins) && break_in_order(world, &begins, broken_ids);
    if (resolved)
        drop_void_changes(&world->contacts, begins.is_void);
    array_free(&begins.by_time);
    return resolved;
}
