#include "dynamics/solver/solver_contacts.h"

#include "dynamics/solver/colouring.h"
#include "dynamics/solver/surfaces.h"
#include "dynamics/walker/contact_order.h"
#include "world/contacts/materials.h"

// Contacts give like springs of this frequency and damping ratio, where substeps are 1/240 s.
// Stiffer ones sag less under a stack, and jitter more.
#define CONTACT_HZ 33.0
#define CONTACT_DAMPING_RATIO 10.0
// Against what cannot move, only one body gives, so the spring can be stiffer.
#define ANCHORED_HZ 60.0

static inline uint32_t hash_byte(uint64_t key) {
    uint64_t mixed = key * 0x9e3779b97f4a7c15U;
    return (uint32_t)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U >> 56);
}

// Constraints between bodies fill an array from its front, and anchored ones from its back.
// Returns how many have restitution.
static size_t list_constraints(Solver *solver, Constraints *between, Constraints *anchored) {
    const World *world = solver->world;
    uint32_t all_flags = 0;
    const Contacts *contacts = &world->contacts;
    Constraint *front = between->items;
    size_t bouncy = 0;
    for (const Contact *contact = contacts->list.items, *end = contact + contacts->list.count;
         contact < end; contact++) {
        Slot incident = contact_incident(contact);
        Slot reference = contact_reference(contact);
        if (!is_awake_body(world, incident))
            continue;
        uint32_t flags = world_flags(world, reference) | world_flags(world, incident);
        Constraint constraint = {body_of(world, reference), body_of(world, incident),
                                 contact->manifolds, hash_byte(contact->key)};
        all_flags |= contact->flags;
        // Most need no look at their manifold, which is far away in memory.
        if ((contact->flags & (CONTACT_CONVEX_PAIR | CONTACT_ANCHORED)) == CONTACT_CONVEX_PAIR &&
            !(flags & MARK_WAKE)) {
            bouncy += !!(flags & IS_BOUNCY);
            *front++ = constraint;
            continue;
        }
        if (pair_is_riding(world, reference, incident))
            continue;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            manifold->friction = manifold_friction(world, contact, manifold);
            if (manifold->passing || manifold->on_seam)
                continue;
            bouncy += !!(flags & IS_BOUNCY);
            constraint.item = (uint32_t)(manifold - contacts->manifolds.items);
            anchored->count += !!(contact->flags & CONTACT_ANCHORED);
            *(contact->flags & CONTACT_ANCHORED ? --anchored->items : front++) = constraint;
        }
    }
    solver->any_may_be_deep = all_flags & CONTACT_MAY_BE_DEEP;
    between->count = (size_t)(front - between->items);
    return bouncy;
}

// Padding lanes get body 0 and the blank manifold.
static bool fill_groups(World *world, Constraints constraints, Colours colours,
                        ContactGroups *groups) {
    groups->count = colours.group_count;
    groups->evens_points = world->settings.rules->evens_points;
    if (!arena_array(world->heap, &world->arena, groups->groups, groups->count))
        return false;
    for (size_t i = 0; i < constraints.count; i++) {
        const Constraint *constraint = &constraints.items[i];
        uint32_t lane = colours.next_lane[constraint->colour]++;
        ContactGroup *group = &groups->groups[lane / GROUP];
        group->body_a[lane % GROUP] = constraint->body_a;
        group->body_b[lane % GROUP] = constraint->body_b;
        group->manifold[lane % GROUP] = constraint->item;
    }
    for (uint32_t colour = 0; colour < colours.count; colour++) {
        for (uint32_t lane = colours.next_lane[colour]; lane % GROUP != 0; lane++) {
            ContactGroup *group = &groups->groups[lane / GROUP];
            group->body_a[lane % GROUP] = group->body_b[lane % GROUP] = 0;
            group->manifold[lane % GROUP] = NO_MANIFOLD;
        }
    }
    return true;
}

static Slot reference_of(const World *world, const void *item) {
    const Constraint *constraint = item;
    return constraint->body_a ? world->moves.all.items[constraint->body_a - 1].slot : NO_SLOT;
}

bool solver_load_contacts(Solver *solver, size_t *bouncy) {
    World *world = solver->world;
    size_t most = world->contacts.manifold_count;
    uint32_t bodies = (uint32_t)world->moves.all.count + 1;
    Constraints between = {0};
    if (!ghost_contacts_correct(&solver->ghosts, world, BEFORE_SOLVING) ||
        !arena_array(world->heap, &world->arena, between.items, most))
        return false;
    Constraints anchored = {between.items + most, 0};
    *bouncy = list_constraints(solver, &between, &anchored);
    Colours colours;
    return colour_shuffled(world, between, bodies, &colours) &&
           fill_groups(world, between, colours, &solver->between) &&
           walker_contacts_order(world, anchored.items, anchored.count, sizeof(Constraint),
                                 reference_of) &&
           colour_anchored(world, anchored, bodies, &colours) &&
           fill_groups(world, anchored, colours, &solver->anchored) &&
           surfaces_load(world, &solver->between, &solver->anchored);
}

void solver_warm_start_contacts(const Solver *solver) {
    const World *world = solver->world;
    __auto_type prepare = KERNEL_FOR(world->backend, contacts_prepare);
    WarmStart start = {world->contacts.manifolds.items, 1 / solver->refinement};
    prepare(solver->between, &solver->bodies, start);
    prepare(solver->anchored, &solver->bodies, start);
}

void solver_push_contacts(const Solver *solver) {
    __auto_type push = KERNEL_FOR(solver->world->backend, contacts_push);
    float substep_s = solver->substep_s;
    push(solver->between, &solver->bodies,
         softness_of(CONTACT_HZ * solver->refinement, CONTACT_DAMPING_RATIO, substep_s), substep_s);
    push(solver->anchored, &solver->bodies,
         softness_of(ANCHORED_HZ * solver->refinement, CONTACT_DAMPING_RATIO, substep_s),
         substep_s);
}

void solver_relax_contacts(const Solver *solver) {
    __auto_type relax = KERNEL_FOR(solver->world->backend, contacts_relax);
    relax(solver->between, &solver->bodies, solver->substep_s);
    relax(solver->anchored, &solver->bodies, solver->substep_s);
}

static void swap_impulses(const Solver *solver, float scale) {
    __auto_type swap = KERNEL_FOR(solver->world->backend, contacts_swap_impulses);
    swap(solver->between, solver->world->contacts.manifolds.items, scale);
    swap(solver->anchored, solver->world->contacts.manifolds.items, scale);
}

void solver_store_contacts(Solver *solver) {
    swap_impulses(solver, solver->refinement);
    solver->solved = true;
}

void solver_restore_contacts(const Solver *solver) {
    swap_impulses(solver, 1);
}
