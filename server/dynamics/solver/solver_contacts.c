#include "dynamics/solver/solver_contacts.h"

#include "dynamics/solver/colouring.h"
#include "dynamics/solver/surfaces.h"
#include "dynamics/walker/contact_order.h"
#include "world/contacts/manifold_pool.h"
#include "world/contacts/materials.h"

// Contacts give like springs of this frequency and damping ratio, where substeps are 1/240 s.
// Stiffer ones sag less under a stack, and jitter more.
#define CONTACT_HZ 33.0
#define CONTACT_DAMPING_RATIO 10.0
// Against what cannot move, only one body gives, so the spring can be stiffer.
#define ANCHORED_HZ 60.0

enum {
    CONTACTS_AHEAD = 12,
    GROUP_NS = 40, // in one pass
};

static inline uint32_t hash_byte(uint64_t key) {
    uint64_t mixed = key * 0x9e3779b97f4a7c15U;
    return (uint32_t)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U >> 56);
}

// The first manifold of a contact further on, and the second of a nearer one.
static inline void prefetch_manifolds(const Contacts *contacts, const Contact *contact,
                                      const Contact *end) {
    const Manifold *pool = contacts->manifolds.items;
    if (end - contact <= CONTACTS_AHEAD)
        return;
    manifold_prefetch(&pool[contact[CONTACTS_AHEAD].manifolds]);
    manifold_prefetch(&pool[pool[contact[CONTACTS_AHEAD / 2].manifolds].next]);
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
        prefetch_manifolds(contacts, contact, end);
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
    solver->contact_flags = all_flags;
    between->count = (size_t)(front - between->items);
    return bouncy;
}

// Padding lanes get body 0 and the blank manifold.
static bool fill_lanes(World *world, Constraints constraints, Colours colours,
                       ContactGroups *groups) {
    groups->count = colours.group_count;
    groups->evens_points = world->settings.rules->evens_points;
    if (!arena_array(world->heap, &world->arena, groups->lanes, groups->count) ||
        !arena_array(world->heap, &world->arena, groups->groups, groups->count))
        return false;
    for (size_t i = 0; i < constraints.count; i++) {
        const Constraint *constraint = &constraints.items[i];
        uint32_t lane = colours.next_lane[constraint->colour]++;
        ContactLanes *group = &groups->lanes[lane / GROUP];
        group->body_a[lane % GROUP] = constraint->body_a;
        group->body_b[lane % GROUP] = constraint->body_b;
        group->manifold[lane % GROUP] = constraint->item;
    }
    for (uint32_t colour = 0; colour < colours.count; colour++) {
        for (uint32_t lane = colours.next_lane[colour]; lane % GROUP != 0; lane++) {
            ContactLanes *group = &groups->lanes[lane / GROUP];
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
    size_t most = manifold_pool_count(&world->contacts);
    uint32_t bodies = (uint32_t)world->moves.all.count + 1;
    Constraints between = {0};
    if (!ghost_contacts_correct(&solver->ghosts, world, BEFORE_SOLVING) ||
        !arena_array(world->heap, &world->stage_arena, between.items, most))
        return false;
    Constraints anchored = {between.items + most, 0};
    *bouncy = list_constraints(solver, &between, &anchored);
    Colours colours;
    return colour_shuffled(world, between, bodies, &solver->between_colours) &&
           fill_lanes(world, between, solver->between_colours, &solver->between) &&
           walker_contacts_order(world, anchored.items, anchored.count, sizeof(Constraint),
                                 reference_of) &&
           colour_anchored(world, anchored, bodies, &colours) &&
           fill_lanes(world, anchored, colours, &solver->anchored) &&
           surfaces_load(world, &solver->between, &solver->anchored);
}

// One pass over the contacts.
typedef struct ContactPass {
    const Solver *solver;
    const ContactGroups *groups;
    Softness softness; // for the push
    float scale;       // of the impulses, as they are stored
} ContactPass;

static ContactGroups slice(const ContactGroups *all, size_t first, size_t end) {
    return (ContactGroups){all->lanes + first, all->groups + first, all->evens_points,
                           all->surfaces ? all->surfaces + first : NULL, end - first};
}

// Anchored contacts share their reference bodies, so they stay on this thread.
static void run_pass(ContactPass pass, JobTeam *team, RangeJob *job) {
    const Solver *solver = pass.solver;
    pass.groups = &solver->between;
    pass.softness =
        softness_of(CONTACT_HZ * solver->refinement, CONTACT_DAMPING_RATIO, solver->substep_s);
    colours_run(team, solver->between_colours, GROUP_NS, job, &pass);
    pass.groups = &solver->anchored;
    pass.softness =
        softness_of(ANCHORED_HZ * solver->refinement, CONTACT_DAMPING_RATIO, solver->substep_s);
    job(&pass, 0, solver->anchored.count);
}

static void prepare_range(void *context, size_t first, size_t end) {
    const ContactPass *pass = context;
    const World *world = pass->solver->world;
    __auto_type prepare = KERNEL_FOR(world->backend, contacts_prepare);
    prepare(slice(pass->groups, first, end), &pass->solver->bodies,
            (WarmStart){world->contacts.manifolds.items, 1 / pass->solver->refinement});
}

static void push_range(void *context, size_t first, size_t end) {
    const ContactPass *pass = context;
    __auto_type push = KERNEL_FOR(pass->solver->world->backend, contacts_push);
    push(slice(pass->groups, first, end), &pass->solver->bodies, pass->softness,
         pass->solver->substep_s);
}

static void relax_range(void *context, size_t first, size_t end) {
    const ContactPass *pass = context;
    __auto_type relax = KERNEL_FOR(pass->solver->world->backend, contacts_relax);
    relax(slice(pass->groups, first, end), &pass->solver->bodies, pass->solver->substep_s);
}

static void swap_range(void *context, size_t first, size_t end) {
    const ContactPass *pass = context;
    const World *world = pass->solver->world;
    __auto_type swap = KERNEL_FOR(world->backend, contacts_swap_impulses);
    swap(slice(pass->groups, first, end), world->contacts.manifolds.items, pass->scale);
}

void solver_warm_start_contacts(const Solver *solver) {
    run_pass((ContactPass){.solver = solver}, solver->world->team, prepare_range);
}

void solver_push_contacts(const Solver *solver) {
    run_pass((ContactPass){.solver = solver}, solver->world->team, push_range);
}

void solver_relax_contacts(const Solver *solver) {
    run_pass((ContactPass){.solver = solver}, solver->world->team, relax_range);
}

void solver_store_contacts(Solver *solver) {
    run_pass((ContactPass){.solver = solver, .scale = solver->refinement},
             solver->any_dropped ? NULL : solver->world->team, swap_range);
    solver->solved = true;
}

void solver_restore_contacts(const Solver *solver) {
    run_pass((ContactPass){.solver = solver, .scale = 1}, NULL, swap_range);
}
