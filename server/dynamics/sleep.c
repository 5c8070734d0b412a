#include "dynamics/sleep.h"

#include "dynamics/velocity.h"
#include "world/nearby.h"
#include "world/records.h"

#define REST_BEFORE_SLEEP_S 0.5
// A body is at rest below this many of its sizes a second,
#define REST_SIZES_PER_S 0.05
// and below the speed that gravity gives it in this time, so that a slow fall is not taken for
// rest.
#define REST_FALL_S 0.01
// With neither gravity nor damping a slow drift would never end, so it must be slower still.
#define REST_ADRIFT_SIZES_PER_S 0x1p-12
// A pendulum at its turn is slow too, and so is a ball that starts down a slight slope. So a small
// island stays awake while a velocity changes by this share of its speed of rest in a second.
#define STEADY_SHARE_PER_S 0.0625

// Nothing stops a ball that rocks in a hollow, and it would keep a whole pile awake. So where an
// island has this many bodies at rest for each one that is not,
#define RESTING_PER_STRAGGLER 8
// those that move at less than this many times their speed of rest
#define STRAGGLER_SPEED 24.0
// are slowed further while they slow down anyway, at up to this rate. Whatever rolls steadily,
// falls or is pushed goes on.
#define STRAGGLER_DAMPING_PER_S 12.0

// In a great pile some body may rattle for ever, damped or not. With this many at rest for each
// such one, the island sleeps as they turn round.
#define RESTING_PER_RATTLER 512

// Union-find over slots. Only the slots that a link names are ever set or read.
typedef struct Islands {
    World *world;
    Slot *parent;
    bool *restless;   // by root
    uint32_t members; // the flags that a member has: IS_ASLEEP or IS_MOVING, and IS_DYNAMIC
    bool any_disturbed, out_of_memory;
} Islands;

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

static inline bool is_member(const Islands *islands, Slot slot) {
    return slot != NO_SLOT &&
           (world_flags(islands->world, slot) & islands->members) == islands->members;
}

static bool disturbs(const World *world, Slot slot) {
    if (slot == NO_SLOT || (world_flags(world, slot) & (IS_DYNAMIC | MARK_STIRRED)))
        return true;
    Velocity velocity = velocity_of(world, slot);
    return !vec_is_zero(velocity.linear) || velocity.spin != 0;
}

// The member that this link disturbs, or NO_SLOT.
static inline Slot disturbed_by_link(const Islands *islands, Slot a, Slot b) {
    bool a_is_member = is_member(islands, a);
    if (a_is_member == is_member(islands, b) || !disturbs(islands->world, a_is_member ? b : a))
        return NO_SLOT;
    return a_is_member ? a : b;
}

static Slot root_of(Islands *islands, Slot slot) {
    while (islands->parent[slot] != slot)
        slot = islands->parent[slot] = islands->parent[islands->parent[slot]];
    return slot;
}

static void stand_alone(Islands *islands, Slot slot) {
    if (!is_member(islands, slot))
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
        islands->restless[root_of(islands, disturbed)] = true;
    if (!is_member(islands, a) || !is_member(islands, b))
        return;
    Slot root_a = root_of(islands, a);
    Slot root_b = root_of(islands, b);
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
        if (is_member(islands, ends[i]) && islands->restless[root_of(islands, ends[i])])
            islands->out_of_memory |= !moves_wake(islands->world, ends[i]);
}

static bool wake_all(World *world) {
    for (Slot slot = 0; slot < world->sprites.capacity; slot++)
        if (!moves_wake(world, slot))
            return false;
    return true;
}

bool sleep_wake_disturbed(World *world) {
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

static double rest_speed(const World *world, Slot slot, double gravity) {
    const Traits *traits = world_profile(world, slot);
    double size = world->sprites.matter[slot].size;
    bool is_plain = !(world_flags(world, slot) & IS_DAMPED_OR_SCALED);
    double fall = REST_FALL_S * gravity * (is_plain ? 1 : fabs(traits->gravity_scale));
    if (fall > 0)
        return real_min(REST_SIZES_PER_S * size, fall);
    return (!is_plain && traits->damping > 0 ? REST_SIZES_PER_S : REST_ADRIFT_SIZES_PER_S) * size;
}

static bool is_slower(const World *world, const Move *move, double speed) {
    const Sprites *sprites = &world->sprites;
    const Motion *motion = &sprites->motion[move->slot];
    // A ball that spins on the spot is not at rest, though its outline is.
    double radius =
        real_max(sprites->matter[move->slot].turn_radius, sprites->matter[move->slot].size / 2);
    double slack = speed - fabs(motion->spin) * radius;
    // Being pushed out of an overlap is motion without velocity.
    Vec2 shift =
        vec_scale(vec_sub(sprites->pose[move->slot].pos, move->pose.pos), world->settings.rate);
    return slack > 0 &&
           real_max(vec_dot(motion->vel, motion->vel), vec_dot(shift, shift)) < slack * slack;
}

// A body that is wedged under a great load can rock back and forth with every tick.
static bool quivers(const World *world, const Move *move) {
    const Motion *motion = &world->sprites.motion[move->slot];
    double radius = world->sprites.matter[move->slot].size / 2;
    double turning = motion->spin * move->motion.spin * radius * radius;
    return vec_dot(motion->vel, move->motion.vel) + turning < 0;
}

static bool is_at_rest(const World *world, const Move *move, double gravity) {
    double speed = rest_speed(world, move->slot, gravity);
    return is_slower(world, move, quivers(world, move) ? STRAGGLER_SPEED * speed : speed);
}

static bool is_accelerating(const World *world, const Move *move) {
    double speed = rest_speed(world, move->slot, vec_length(world->settings.gravity));
    Vec2 change = vec_sub(world->sprites.motion[move->slot].vel, move->motion.vel);
    return vec_length(change) * world->settings.rate > STEADY_SHARE_PER_S * speed &&
           !quivers(world, move);
}

static bool count_rest(World *world, uint16_t enough) {
    double gravity = vec_length(world->settings.gravity);
    bool any_ready = false;
    for (size_t i = 0; i < world->moves.all.count; i++) {
        const Move *move = &world->moves.all.items[i];
        if (!(world_flags(world, move->slot) & IS_DYNAMIC))
            continue;
        uint16_t *ticks = &world->sprites.status[move->slot].rest_ticks;
        *ticks = is_at_rest(world, move, gravity) ? (uint16_t)(*ticks + (*ticks < enough)) : 0;
        any_ready |= *ticks >= enough;
    }
    return any_ready;
}

static void put_to_sleep(Sprites *sprites, Slot slot) {
    sprites->motion[slot] = (Motion){.angle = sprites->motion[slot].angle};
    sprites->status[slot].rest_ticks = 0;
    sprites_set_asleep(sprites, slot, true);
}

static double squared_speed(const Motion *motion, double radius) {
    return vec_dot(motion->vel, motion->vel) + motion->spin * motion->spin * radius * radius;
}

static void damp_if_slow(World *world, const Move *move) {
    double gravity = vec_length(world->settings.gravity);
    if ((world_flags(world, move->slot) & MARK_STIRRED) ||
        !is_slower(world, move, STRAGGLER_SPEED * rest_speed(world, move->slot, gravity)))
        return;
    Motion *motion = &world->sprites.motion[move->slot];
    double radius = world->sprites.matter[move->slot].size / 2;
    double before = squared_speed(&move->motion, radius);
    double slowing = before > 0 ? real_min(squared_speed(motion, radius) / before, 1) : 1;
    double keep =
        real_max(slowing * slowing, 1 / (1 + STRAGGLER_DAMPING_PER_S / world->settings.rate));
    motion->vel = vec_scale(motion->vel, keep);
    motion->spin *= keep;
}

typedef struct Census {
    uint32_t resting, stragglers;
    uint32_t pausing;  // stragglers that are at rest just now
    bool accelerating; // known only for a small island
} Census;

static bool is_pausing(const World *world, Slot slot) {
    return world->sprites.status[slot].rest_ticks > 0 &&
           !(world_flags(world, slot) & (MARK_STIRRED | HAS_JOINTS));
}

static bool may_sleep(const Census *census) {
    if (census->stragglers == 0)
        return !census->accelerating;
    return census->pausing == census->stragglers &&
           census->resting / RESTING_PER_RATTLER >= census->stragglers;
}

bool sleep_settle(World *world) {
    Islands islands = {.world = world, .members = IS_DYNAMIC | IS_MOVING};
    Census *by_root;
    if (!take_arrays(&islands) ||
        !arena_array(world->heap, &world->arena, by_root, world->sprites.capacity))
        return false;
    uint16_t enough = (uint16_t)(ceil(REST_BEFORE_SLEEP_S * world->settings.rate) + 1);
    if (!count_rest(world, enough))
        return true;
    const Move *first = world->moves.all.items;
    const Move *end = first + world->moves.all.count;
    for (const Move *move = first; move < end; move++) {
        stand_alone(&islands, move->slot);
        by_root[move->slot] = (Census){0};
    }
    visit_links(&islands, join_ends);
    for (const Move *move = first; move < end; move++) {
        if (!is_member(&islands, move->slot))
            continue;
        Census *census = &by_root[root_of(&islands, move->slot)];
        bool rests = world->sprites.status[move->slot].rest_ticks >= enough;
        census->resting += rests;
        census->stragglers += !rests;
        census->pausing += !rests && is_pausing(world, move->slot);
        census->accelerating = census->resting < RESTING_PER_STRAGGLER &&
                               (census->accelerating || (rests && is_accelerating(world, move)));
    }
    for (const Move *move = first; move < end; move++) {
        if (!is_member(&islands, move->slot) || islands.restless[root_of(&islands, move->slot)])
            continue;
        Census census = by_root[root_of(&islands, move->slot)];
        if (may_sleep(&census))
            put_to_sleep(&world->sprites, move->slot);
        else if (census.resting >= RESTING_PER_STRAGGLER * census.stragglers &&
                 world->sprites.status[move->slot].rest_ticks < enough)
            damp_if_slow(world, move);
    }
    return true;
}
