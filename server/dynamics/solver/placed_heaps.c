// The solver's second pass takes the push-out speed out of one overlap, but not out of a long row
// of them, and a heap would burst. So an island with such overlaps may gain no more kinetic energy
// than forces give it. The velocities are blended towards those that it had, moved as one: both
// have the island's momentum, so the blend does too.
#include "dynamics/solver/placed_heaps.h"

#include "dynamics/force_fields.h"
#include "dynamics/impacts/impact.h"
#include "dynamics/sleep/islands.h"
#include "dynamics/solver/state.h"
#include "dynamics/velocity.h"

#include <string.h>

// Sums over an island. The last two are taken about its centre of mass, and weighted by inertia.
typedef struct HeapSums {
    bool is_heap;
    double mass, work;
    Vec2 momentum_before, momentum_after;
    double before_by_change, change_squared;
} HeapSums;

static bool is_placed(const World *world, const Contact *contact) {
    if (!(contact->flags & CONTACT_MAY_BE_PLACED))
        return false;
    const Manifold *manifold = &world->contacts.manifolds.items[contact->manifolds];
    return manifold->is_placed && is_awake_body(world, contact->a) &&
           manifold_separation(manifold) < -MARGIN_SHARE * pair_size(world, contact->a, contact->b);
}

static HeapSums *sums_of(Islands *islands, HeapSums *by_move, Slot slot) {
    return &by_move[islands->world->sprites.move[islands_root(islands, slot)]];
}

// Joints, fields and moving walls give energy that is not counted, so their islands are left alone.
static void mark_heaps(Islands *islands, const Contact *first, HeapSums *by_move) {
    const World *world = islands->world;
    const ContactArray *list = &world->contacts.list;
    memset(by_move, 0, world->moves.all.count * sizeof *by_move);
    for (const Contact *contact = first; contact < list->items + list->count; contact++)
        if (is_placed(world, contact))
            sums_of(islands, by_move, contact->a)->is_heap = true;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        Slot slot = world->moves.all.items[i].slot;
        if (islands_hold(islands, slot) &&
            ((world_flags(world, slot) & HAS_JOINTS) || force_fields_act_on(world, slot) ||
             islands->restless[islands_root(islands, slot)]))
            sums_of(islands, by_move, slot)->is_heap = false;
    }
}

// In id order, each with the number of its island's sums as its extra.
static bool list_members(Islands *islands, HeapSums *by_move, KeyedArray *members) {
    World *world = islands->world;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        Slot slot = world->moves.all.items[i].slot;
        const HeapSums *sums = islands_hold(islands, slot) ? sums_of(islands, by_move, slot) : NULL;
        if (sums && sums->is_heap)
            members->items[members->count++] =
                (Keyed){world_id(world, slot), slot, (uint32_t)(sums - by_move)};
    }
    return world_sort(world, members);
}

// A member's velocity as the tick began and its change since, less those of its heap.
static void motion_within(const World *world, Slot slot, const HeapSums *sums, Velocity *before,
                          Velocity *change) {
    const Motion *old = &world_move(world, slot)->motion;
    const Motion *now = &world->sprites.motion[slot];
    Vec2 start = vec_add_scaled(old->vel, sums->momentum_before, -1 / sums->mass);
    Vec2 end = vec_add_scaled(now->vel, sums->momentum_after, -1 / sums->mass);
    bool turns = world->sprites.mass_data[slot].inverse_moment > 0;
    *before = (Velocity){start, turns ? old->spin : 0};
    *change = (Velocity){vec_sub(end, start), turns ? now->spin - old->spin : 0};
}

static double weighted_dot(const MassData *mass_data, Velocity one, Velocity other) {
    double turning =
        mass_data->inverse_moment > 0 ? one.spin * other.spin / mass_data->inverse_moment : 0;
    return vec_dot(one.linear, other.linear) / mass_data->inverse_mass + turning;
}

static void add_momentum(const World *world, Slot slot, HeapSums *sums) {
    double mass = 1.0 / world->sprites.mass_data[slot].inverse_mass;
    const PendingInput *pending = sprites_pending_input(&world->sprites, slot);
    Path path = moves_path(world, slot, 0, 1);
    sums->work +=
        vec_dot(vec_add_scaled(pending->force, gravity_on(world, slot), mass), path.shift) +
        pending->torque * path.turn;
    sums->mass += mass;
    sums->momentum_before =
        vec_add_scaled(sums->momentum_before, world_move(world, slot)->motion.vel, mass);
    sums->momentum_after =
        vec_add_scaled(sums->momentum_after, world->sprites.motion[slot].vel, mass);
}

static void add_energy(const World *world, Slot slot, HeapSums *sums) {
    Velocity before;
    Velocity change;
    motion_within(world, slot, sums, &before, &change);
    sums->before_by_change += weighted_dot(&world->sprites.mass_data[slot], before, change);
    sums->change_squared += weighted_dot(&world->sprites.mass_data[slot], change, change);
}

// A share s of the change adds s * before_by_change + s * s * change_squared / 2 to the energy.
static void take_back(World *world, Slot slot, const HeapSums *sums) {
    double common = (vec_dot(sums->momentum_after, sums->momentum_after) -
                     vec_dot(sums->momentum_before, sums->momentum_before)) /
                    (2 * sums->mass);
    double allowed = real_max(sums->work - common, 0);
    double linear = sums->before_by_change;
    if (linear + sums->change_squared / 2 <= allowed)
        return;
    double excess = 1 - (sqrt(linear * linear + 2 * sums->change_squared * allowed) - linear) /
                            sums->change_squared;
    Velocity before;
    Velocity change;
    motion_within(world, slot, sums, &before, &change);
    Velocity now = velocity_of(world, slot);
    velocity_set(world, slot,
                 (Velocity){vec_add_scaled(now.linear, change.linear, -excess),
                            now.spin - excess * change.spin});
}

bool placed_heaps_calm(World *world) {
    const ContactArray *list = &world->contacts.list;
    const Contact *first = list->items;
    while (first < list->items + list->count && !is_placed(world, first))
        first++;
    if (first == list->items + list->count)
        return true;
    Islands islands;
    KeyedArray members = {0};
    HeapSums *by_move;
    if (!islands_reserve_awake(&islands, world) ||
        !arena_array(world->heap, &world->arena, members.items, world->moves.all.count) ||
        !arena_array(world->heap, &world->arena, by_move, world->moves.all.count))
        return false;
    islands_find_awake(&islands);
    mark_heaps(&islands, first, by_move);
    if (!list_members(&islands, by_move, &members))
        return false;
    const Keyed *end = members.items + members.count;
    for (const Keyed *member = members.items; member < end; member++)
        add_momentum(world, member->value, &by_move[member->extra]);
    for (const Keyed *member = members.items; member < end; member++)
        add_energy(world, member->value, &by_move[member->extra]);
    for (const Keyed *member = members.items; member < end; member++)
        take_back(world, member->value, &by_move[member->extra]);
    return true;
}
