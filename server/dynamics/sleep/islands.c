#include "dynamics/sleep/islands.h"

#include "dynamics/velocity.h"
#include "world/broad_phase/broad_phase_query.h"

// An end is NO_SLOT where the link itself disturbs the other: a motor, or a removed support.
typedef void LinkVisitor(Islands *islands, Slot a, Slot b);

static Slot survivor(const World *world, Slot slot, uint32_t id) {
    return world_id(world, slot) == id && !(world_flags(world, slot) & MARK_NEW) ? slot : NO_SLOT;
}

static inline void visit_links(Islands *islands, LinkVisitor *visit) {
    const World *world = islands->world;
    const Contacts *contacts = &world->contacts;
    for (size_t i = 0; i < contacts->list.count; i++) {
        const Contact *contact = &contacts->list.items[i];
        if (contact->manifolds == NO_MANIFOLD)
            continue;
        if (contacts->passes == 0)
            visit(islands, survivor(world, contact->a, (uint32_t)(contact->key >> 32)),
                  survivor(world, contact->b, (uint32_t)contact->key));
        else
            visit(islands, contact->a, contact->b);
    }
    for (size_t i = 0; i < world->joints.records.count; i++) {
        const JointRecord *record = &world->joints.records.items[i];
        visit(islands, record->slots[0], record->slots[1]);
        if (record->joint.has_motor && record->joint.motor_speed != 0 &&
            record->joint.motor_max > 0) {
            visit(islands, record->slots[0], NO_SLOT);
            visit(islands, record->slots[1], NO_SLOT);
        }
    }
}

static bool disturbs(const World *world, Slot slot) {
    if (slot == NO_SLOT || (world_flags(world, slot) & (IS_DYNAMIC | MARK_WAKE)))
        return true;
    if ((world_flags(world, slot) & HAS_SURFACE_EFFECTS) &&
        world_profile(world, slot)->surface_speed != 0)
        return true;
    Velocity velocity = velocity_of(world, slot);
    return !vec_is_zero(velocity.linear) || velocity.spin != 0;
}

// The member that this link disturbs, or NO_SLOT.
static inline Slot disturbed_by_link(const Islands *islands, Slot a, Slot b) {
    bool a_is_member = islands_hold(islands, a);
    if (a_is_member == islands_hold(islands, b) || !disturbs(islands->world, a_is_member ? b : a))
        return NO_SLOT;
    return a_is_member ? a : b;
}

static void stand_alone(Islands *islands, Slot slot) {
    if (!islands_hold(islands, slot))
        return;
    islands->parent[slot] = slot;
    islands->restless[slot] = false;
}

static void separate_ends(Islands *islands, Slot a, Slot b) {
    stand_alone(islands, a);
    stand_alone(islands, b);
}

static void join_ends(Islands *islands, Slot a, Slot b) {
    Slot disturbed = disturbed_by_link(islands, a, b);
    if (disturbed != NO_SLOT)
        islands->restless[islands_root(islands, disturbed)] = true;
    if (!islands_hold(islands, a) || !islands_hold(islands, b))
        return;
    Slot root_a = islands_root(islands, a);
    Slot root_b = islands_root(islands, b);
    islands->parent[root_b] = root_a;
    islands->restless[root_a] |= islands->restless[root_b];
}

static bool take_arrays(Islands *islands) {
    World *world = islands->world;
    return arena_array(world->heap, &world->arena, islands->parent, world->sprites.capacity) &&
           arena_array(world->heap, &world->arena, islands->restless, world->sprites.capacity);
}

static void look_for_disturbance(Islands *islands, Slot a, Slot b) {
    islands->any_disturbed |= disturbed_by_link(islands, a, b) != NO_SLOT;
}

static void wake_restless_ends(Islands *islands, Slot a, Slot b) {
    const Slot ends[] = {a, b};
    for (int i = 0; i < 2; i++)
        if (islands_hold(islands, ends[i]) && islands->restless[islands_root(islands, ends[i])])
            islands->out_of_memory |= !moves_wake(islands->world, ends[i]);
}

static bool wake_all(World *world) {
    for (Slot slot = 0; slot < world->sprites.capacity; slot++)
        if (!moves_wake(world, slot))
            return false;
    return true;
}

bool islands_wake_disturbed(World *world) {
    if (world->sprites.asleep_count == 0)
        return true;
    if (world->settings.gravity_changed)
        return wake_all(world);
    Islands islands = {.world = world, .members = IS_DYNAMIC | IS_ASLEEP};
    visit_links(&islands, look_for_disturbance);
    if (!islands.any_disturbed)
        return true;
    if (!take_arrays(&islands))
        return false;
    visit_links(&islands, separate_ends);
    visit_links(&islands, join_ends);
    visit_links(&islands, wake_restless_ends);
    return !islands.out_of_memory;
}

bool islands_reserve_awake(Islands *islands, World *world) {
    *islands = (Islands){.world = world, .members = IS_DYNAMIC | IS_MOVING};
    return take_arrays(islands);
}

void islands_find_awake(Islands *islands) {
    const Moves *moves = &islands->world->moves;
    for (size_t i = 0; i < moves->all.count; i++)
        stand_alone(islands, moves->all.items[i].slot);
    visit_links(islands, join_ends);
}
