// Contacts and joints into the solver's constraints.
#include "dynamics/solver/solver.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/internal.h"

static inline bool is_awake_body(const World *world, Slot slot) {
    return (world_flags(world, slot) & (IS_DYNAMIC | IS_MOVING)) == (IS_DYNAMIC | IS_MOVING);
}

static inline uint32_t hash_byte(uint64_t key) {
    uint64_t mixed = key * 0x9e3779b97f4a7c15U;
    return (uint32_t)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U >> 56);
}

// The speed of approach has to be taken now, before the solver stops it.
static bool note_rebounds(Solver *solver, size_t most) {
    World *world = solver->world;
    const Contacts *contacts = &world->contacts;
    if (!arena_array(world->heap, &world->arena, solver->rebounds, most))
        return false;
    for (size_t i = 0; most > 0 && i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        if (!is_awake_body(world, contact_incident(contact)) ||
            !((world_flags(world, contact->a) | world_flags(world, contact->b)) & IS_BOUNCY))
            continue;
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            if (manifold->passing || manifold->on_seam)
                continue;
            double gap = manifold_separation(manifold) +
                         SLOP_SHARE * pair_size(world, contact->a, contact->b);
            Impact *impact = &solver->rebounds[solver->rebound_count];
            *impact = impact_of_manifold(contact, manifold, gap);
            impact->source = (uint32_t)(manifold - contacts->manifolds.items);
            solver->rebound_count += impact_aim(world, impact, 0) && impact_bounces(impact);
        }
    }
    return true;
}

// Constraints between bodies fill an array from its front, and anchored ones from its back.
// Returns how many may bounce.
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
            !(flags & (MARK_WAKE | IS_BOUNCY))) {
            *front++ = constraint;
            continue;
        }
        FOR_EACH_MANIFOLD (manifold, contacts, contact) {
            manifold->friction = pair_friction(world, reference, incident);
            if (manifold->passing || manifold->on_seam)
                continue;
            bouncy += !!(flags & IS_BOUNCY);
            constraint.manifold = (uint32_t)(manifold - contacts->manifolds.items);
            anchored->count += !!(contact->flags & CONTACT_ANCHORED);
            *(contact->flags & CONTACT_ANCHORED ? --anchored->items : front++) = constraint;
        }
    }
    solver->any_may_be_deep = all_flags & CONTACT_MAY_BE_DEEP;
    between->count = (size_t)(front - between->items);
    return bouncy;
}

bool solver_load_contacts(Solver *solver) {
    World *world = solver->world;
    size_t most = world->contacts.manifold_count;
    Constraints between = {0};
    if (!ghost_contacts_correct(&solver->ghosts, world, BEFORE_SOLVING) ||
        !arena_array(world->heap, &world->arena, between.items, most))
        return false;
    Constraints anchored = {between.items + most, 0};
    size_t bouncy = list_constraints(solver, &between, &anchored);
    return note_rebounds(solver, bouncy) &&
           colour_between_bodies(world, between, solver->bodies.count, &solver->between) &&
           colour_anchored(world, anchored, solver->bodies.count, &solver->anchored);
}

static JointEnd end_of(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    uint32_t body = body_of(world, slot);
    double angle =
        body ? world->moves.all.items[body - 1].motion.angle : sprites->motion[slot].angle;
    return (JointEnd){body, world_pose_before(world, slot), angle, sprites->mass_data[slot].pivot,
                      sprites->mass_data[slot].size};
}

static bool is_awake_joint(const World *world, const JointRecord *record) {
    return is_awake_body(world, record->slots[0]) || is_awake_body(world, record->slots[1]);
}

bool solver_load_joints(Solver *solver) {
    World *world = solver->world;
    const Joints *joints = &world->joints;
    size_t awake = 0;
    for (size_t i = 0; i < joints->records.count; i++)
        awake += is_awake_joint(world, &joints->records.items[i]);
    if (!joints_sort(world) || !arena_array(world->heap, &world->arena, solver->joints, awake))
        return false;
    for (size_t i = 0; i < joints->by_id.count; i++) {
        const JointRecord *record = &joints->records.items[joints->by_id.items[i].value];
        if (is_awake_joint(world, record))
            joint_solver_prepare(&solver->joints[solver->joint_count++], &record->joint,
                                 end_of(world, record->slots[0]), end_of(world, record->slots[1]),
                                 &solver->bodies, solver->substep_s);
    }
    return true;
}
