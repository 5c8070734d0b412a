// Impacts are taken from a queue. Each is solved together with the others that its two bodies have
// at that moment, so a table lands on both legs, and a ball parts two others evenly. Contacts that
// do not approach yet take no part, but are queued again: a blow therefore passes along a row of
// balls, where solving them all at once would spread it.
#include "dynamics/impacts/contact_impacts.h"

#include "dynamics/crowd.h"
#include "dynamics/impacts/impact_solver.h"
#include "dynamics/solver/ghost_contacts.h"
#include "dynamics/velocity.h"
#include "dynamics/walker/contact_order.h"

#include <string.h>

enum {
    // A tick looks at this many manifolds again, and some more for each that has restitution. The
    // solver stops what is left, without a bounce.
    BASE_VISITS = 4096,
    VISITS_PER_MANIFOLD = 2,
    LINKS_AHEAD = 8,
};

// Within a crowd, a rebound with less restitution than this is left out. It would give back under a
// sixteenth of the energy, and the neighbours would stop it at once.
#define LEAST_CROWD_RESTITUTION 0.25F

// A manifold, in the lists of its two bodies.
typedef struct Link {
    Contact *contact;
    Manifold *manifold;
    uint32_t next[2]; // for the contact's a and b
    bool queued;
} Link;

typedef struct Pass {
    World *world;
    bool is_bouncing; // else it is the pass for new contacts
    double gravity, substep_s;
    double substeps_per_s; // by default, as impulses are stored
    Link *links;
    uint32_t count;
    uint32_t *first; // by slot
    uint32_t *queue; // a ring, with room for each link once
    uint32_t front, waiting;
    int64_t visits_left;
} Pass;

static bool take_arrays(Pass *pass, size_t most) {
    World *world = pass->world;
    return arena_array(world->heap, &world->arena, pass->links, most) &&
           arena_array(world->heap, &world->arena, pass->queue, most) &&
           arena_array(world->heap, &world->arena, pass->first, world->sprites.capacity);
}

static void add_links(Pass *pass, Contact *contact) {
    // Most need no look at their manifold, which is far away in memory.
    if ((contact->flags & (CONTACT_CONVEX_PAIR | CONTACT_ANCHORED)) == CONTACT_CONVEX_PAIR) {
        pass->links[pass->count++] =
            (Link){.contact = contact,
                   .manifold = &pass->world->contacts.manifolds.items[contact->manifolds]};
        return;
    }
    if (pair_is_riding(pass->world, contact->a, contact->b))
        return;
    FOR_EACH_MANIFOLD (manifold, &pass->world->contacts, contact)
        if (!manifold->passing && !manifold->on_seam)
            pass->links[pass->count++] = (Link){.contact = contact, .manifold = manifold};
}

static void enqueue(Pass *pass, uint32_t link) {
    if (pass->links[link].queued)
        return;
    pass->links[link].queued = true;
    uint32_t at = pass->front + pass->waiting++;
    pass->queue[at < pass->count ? at : at - pass->count] = link;
}

static uint32_t dequeue(Pass *pass) {
    if (pass->waiting > LINKS_AHEAD && pass->front + LINKS_AHEAD < pass->count) {
        const Manifold *ahead = pass->links[pass->queue[pass->front + LINKS_AHEAD]].manifold;
        __builtin_prefetch(ahead);
        __builtin_prefetch(&ahead->tick_impulse);
    }
    uint32_t link = pass->queue[pass->front];
    pass->front = pass->front + 1 < pass->count ? pass->front + 1 : 0;
    pass->waiting--;
    pass->links[link].queued = false;
    return link;
}

// The lists are in id order. Only those of dynamic sprites are ever read.
static void build_lists(Pass *pass) {
    for (const Link *link = pass->links; link < pass->links + pass->count; link++)
        pass->first[link->contact->a] = pass->first[link->contact->b] = NO_INDEX;
    for (uint32_t i = pass->count; i-- > 0;) {
        Link *link = &pass->links[i];
        link->next[0] = pass->first[link->contact->a];
        link->next[1] = pass->first[link->contact->b];
        pass->first[link->contact->a] = pass->first[link->contact->b] = i;
    }
}

#define FOR_EACH_LINK(at, pass, slot)                                                              \
    for (uint32_t at = world_flags((pass)->world, slot) & IS_DYNAMIC ? (pass)->first[slot]         \
                                                                     : NO_INDEX;                   \
         (at) != NO_INDEX; (at) = (pass)->links[at].next[(pass)->links[at].contact->a != (slot)])

// The acceleration with which the last tick pressed the pair together.
static double load_of(const Pass *pass, const Link *link) {
    const MassData *mass_data = pass->world->sprites.mass_data;
    const float *impulses = link->manifold->normal_impulses;
    return (double)(impulses[0] + impulses[1]) *
           (mass_data[link->contact->a].inverse_mass + mass_data[link->contact->b].inverse_mass) *
           pass->substeps_per_s;
}

static inline Velocity velocity_at(const World *world, Slot slot) {
    const Motion *motion = &world->sprites.motion[slot];
    return world_flags(world, slot) & IS_DYNAMIC ? (Velocity){motion->vel, motion->spin}
                                                 : velocity_of(world, slot);
}

// False only if impact_aim would find no rebound at this speed, as for most contacts in a pile.
static inline bool may_bounce(const Pass *pass, const Link *link, double closing) {
    const World *world = pass->world;
    Slot a = link->contact->a;
    Slot b = link->contact->b;
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    if (flags & (HAS_PART_MATERIALS | IS_DAMPED_OR_SCALED))
        return closing > 0;
    const MassData *mass_data = world->sprites.mass_data;
    double restitution = real_max(mass_data[a].restitution, mass_data[b].restitution);
    double most = restitution * (closing + pass->gravity * pass->substep_s / 2);
    return most * world->settings.rate * (1 + 0x1p-10) >
           BOUNCE_TICKS * real_max(pass->gravity, load_of(pass, link));
}

// The gap below which the manifold's points take part in an impact; -INFINITY if none approaches.
// A bounce comes up to a tick early, since the solver would otherwise stop the point.
static inline double impact_gap(const Pass *pass, const Link *link) {
    const World *world = pass->world;
    const Manifold *manifold = link->manifold;
    Slot reference = contact_reference(link->contact);
    Slot incident = contact_incident(link->contact);
    Velocity a = velocity_at(world, reference);
    Velocity b = velocity_at(world, incident);
    Vec2 normal = {manifold->normal_x, manifold->normal_y};
    double linear = vec_dot(vec_sub(a.linear, b.linear), normal) - a.spin * manifold->lever_along;
    const double closing[] = {linear + (b.spin - a.spin) * manifold->along[0],
                              linear + (b.spin - a.spin) * manifold->along[1]};
    double fastest = real_max(closing[0], closing[1]);
    if (pass->is_bouncing ? (fastest <= 0) | !may_bounce(pass, link, fastest) : fastest <= 0)
        return -INFINITY;
    double slop = SLOP_SHARE * pair_size(world, reference, incident);
    if (!pass->is_bouncing)
        return slop;
    // The solver looks one substep beyond the tick.
    double ahead_s = 1 / world->settings.rate + pass->substep_s;
    double pull =
        vec_dot(vec_sub(gravity_on(world, reference), gravity_on(world, incident)), normal);
    double gap = -INFINITY;
    for (int i = 0; i < 2; i++)
        if (closing[i] > 0 &&
            manifold->separations[i] < (closing[i] + real_max(pull, 0) * ahead_s / 2) * ahead_s)
            gap = real_max(gap, real_max(manifold->separations[i], 0) + slop);
    return gap;
}

static bool find_impact(const Pass *pass, uint32_t number, Impact *impact) {
    const Link *link = &pass->links[number];
    double gap = impact_gap(pass, link);
    if (gap == -INFINITY)
        return false;
    *impact = impact_of_manifold(link->contact, link->manifold, gap);
    impact->source = number;
    return impact_aim(pass->world, impact, 0, load_of(pass, link)) &&
           (!pass->is_bouncing || impact_bounces(impact));
}

static bool holds(const Impact *impacts, size_t count, uint32_t link) {
    for (size_t i = 0; i < count; i++)
        if (impacts[i].source == link)
            return true;
    return false;
}

// Adds the other impacts of the first one's bodies, and returns how many there are in all.
static size_t gather(Pass *pass, Impact *impacts) {
    const Slot slots[] = {impacts[0].a, impacts[0].b};
    size_t count = 1;
    for (int i = 0; i < 2; i++) {
        FOR_EACH_LINK(link, pass, slots[i]) {
            if (count == MOST_IMPACTS_AT_ONCE || pass->visits_left-- <= 0)
                return count;
            count += !holds(impacts, count, link) && find_impact(pass, link, &impacts[count]);
        }
    }
    return count;
}

static void enqueue_neighbours(Pass *pass, Slot slot) {
    FOR_EACH_LINK(link, pass, slot) {
        if (pass->visits_left-- <= 0)
            return;
        enqueue(pass, link);
    }
}

static bool solve(Pass *pass, Impact *impacts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!moves_wake(pass->world, impacts[i].a) || !moves_wake(pass->world, impacts[i].b))
            return false;
    impacts_solve(pass->world, impacts, count);
    for (const Impact *impact = impacts; impact < impacts + count; impact++) {
        const Link *link = &pass->links[impact->source];
        if (!pass->is_bouncing) {
            link->contact->impulse += impact_impulse(impact);
            continue;
        }
        link->manifold->tick_impulse += (float)impact_impulse(impact);
        enqueue_neighbours(pass, impact->a);
        enqueue_neighbours(pass, impact->b);
    }
    return true;
}

static Slot reference_of(const World *world, const void *item) {
    (void)world;
    return contact_reference(((const Link *)item)->contact);
}

static bool run(Pass *pass) {
    const WorldSettings *settings = &pass->world->settings;
    pass->gravity = vec_length(settings->gravity);
    pass->substep_s = 1 / (settings->rate * world_substeps(pass->world));
    pass->substeps_per_s = settings->rate * world_default_substeps(pass->world);
    if (!walker_contacts_order(pass->world, pass->links, pass->count, sizeof(Link), reference_of))
        return false;
    pass->visits_left = BASE_VISITS + (int64_t)VISITS_PER_MANIFOLD * pass->count;
    for (uint32_t i = 0; i < pass->count; i++)
        enqueue(pass, i);
    bool has_lists = false;
    while (pass->waiting > 0) {
        Impact impacts[MOST_IMPACTS_AT_ONCE];
        if (!find_impact(pass, dequeue(pass), &impacts[0]))
            continue;
        if (!has_lists)
            build_lists(pass);
        has_lists = true;
        if (!solve(pass, impacts, gather(pass, impacts)))
            return false;
    }
    return true;
}

// How many other bodies each one has manifolds with, by slot, up to CROWD_NEIGHBOURS.
static uint8_t *count_neighbours(World *world) {
    uint8_t *counts;
    if (!arena_array(world->heap, &world->arena, counts, world->sprites.capacity))
        return NULL;
    memset(counts, 0, world->sprites.capacity);
    const ContactArray *list = &world->contacts.list;
    for (const Contact *contact = list->items; contact < list->items + list->count; contact++) {
        bool counted = contact_joins_bodies(contact);
        counts[contact->a] += counted & (counts[contact->a] < CROWD_NEIGHBOURS);
        counts[contact->b] += counted & (counts[contact->b] < CROWD_NEIGHBOURS);
    }
    return counts;
}

static inline bool is_muffled(const World *world, const uint8_t *neighbours, Slot slot) {
    return (neighbours[slot] == CROWD_NEIGHBOURS) &
           (world->sprites.mass_data[slot].restitution < LEAST_CROWD_RESTITUTION) &
           !(world_flags(world, slot) & HAS_PART_MATERIALS);
}

bool contact_impacts_bounce(World *world, size_t most) {
    Pass pass = {.world = world, .is_bouncing = true};
    if (most == 0)
        return true;
    const uint8_t *neighbours = count_neighbours(world);
    if (!neighbours || !take_arrays(&pass, most))
        return false;
    const ContactArray *list = &world->contacts.list;
    for (Contact *contact = list->items; contact < list->items + list->count; contact++) {
        uint32_t incident = world_flags(world, contact_incident(contact));
        if ((incident & (IS_DYNAMIC | IS_MOVING)) == (IS_DYNAMIC | IS_MOVING) &&
            ((incident | world_flags(world, contact_reference(contact))) & IS_BOUNCY) &&
            !(is_muffled(world, neighbours, contact->a) &&
              is_muffled(world, neighbours, contact->b)))
            add_links(&pass, contact);
    }
    return run(&pass);
}

bool contact_impacts_begin(World *world) {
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
    Pass pass = {.world = world};
    GhostContacts ghosts = {0};
    if (!take_arrays(&pass, most) ||
        ((flags & CONTACT_ANCHORED) && !ghost_contacts_correct(&ghosts, world, AFTER_COLLIDING)))
        return false;
    for (size_t i = 0; i < contacts->changes.count; i++) {
        Contact *contact = contacts_begun_without_impulse(contacts, i);
        if (contact)
            add_links(&pass, contact);
    }
    bool ran = run(&pass);
    ghost_contacts_restore(&ghosts);
    return ran;
}
