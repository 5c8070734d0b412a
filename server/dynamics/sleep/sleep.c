// Each body counts the ticks for which it has been at rest, by speeds that follow from its size and
// from gravity. Islands are found only in a tick in which some body's count is high enough, and one
// sleeps when all of its bodies' are. The constants below say what else counts as rest, and why.
#include "dynamics/sleep/sleep.h"

#include "dynamics/force_fields.h"
#include "dynamics/sleep/islands.h"

#define REST_BEFORE_SLEEP_S 0.5
// A body is at rest below this many of its sizes a second,
#define REST_SIZES_PER_S 0.05
// and below the speed that gravity gives it in this time, so that a slow fall is not taken for
// rest.
#define REST_FALL_S 0.01
// With no gravity, damping or load a slow drift would never end, so it must be slower still.
#define REST_ADRIFT_SIZES_PER_S 0x1p-12
// A pendulum at its turn is slow too, and so is a ball that starts down a slight slope. So a small
// island stays awake while a velocity changes by this share of its speed of rest in a second.
#define STEADY_SHARE_PER_S 0.0625
// It must be steady for this many ticks, since for one a turn looks like a quiver.
#define STEADY_TICKS 2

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

static double rest_speed(const World *world, Slot slot, double gravity) {
    const Traits *traits = world_profile(world, slot);
    double size = world->sprites.mass_data[slot].size;
    // A field may hold a free body up, and carry it on for ever at any low speed.
    if (force_fields_act_on(world, slot) && !world_move(world, slot)->is_pressed)
        return REST_ADRIFT_SIZES_PER_S * size;
    bool is_plain = !(world_flags(world, slot) & IS_DAMPED_OR_SCALED);
    double fall = REST_FALL_S * gravity * (is_plain ? 1 : fabs(traits->gravity_scale));
    if (fall > 0)
        return real_min(REST_SIZES_PER_S * size, fall);
    bool is_held = (!is_plain && traits->damping > 0) || world_move(world, slot)->is_pressed;
    return (is_held ? REST_SIZES_PER_S : REST_ADRIFT_SIZES_PER_S) * size;
}

static bool is_slower(const World *world, const Move *move, double speed) {
    const Sprites *sprites = &world->sprites;
    const Motion *motion = &sprites->motion[move->slot];
    // A ball that spins on the spot is not at rest, though its outline is.
    double radius = real_max(sprites->mass_data[move->slot].turn_radius,
                             sprites->mass_data[move->slot].size / 2);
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
    double radius = world->sprites.mass_data[move->slot].size / 2;
    double turning = motion->spin * move->motion.spin * radius * radius;
    return vec_dot(motion->vel, move->motion.vel) + turning < 0;
}

static bool is_at_rest(const World *world, const Move *move, double gravity) {
    double speed = rest_speed(world, move->slot, gravity);
    return is_slower(world, move, quivers(world, move) ? STRAGGLER_SPEED * speed : speed);
}

// A stack that is still springing back slows for ever. What swings or rolls may be about to turn.
static bool is_settling(const World *world, const Move *move, Vec2 change) {
    const Motion *motion = &world->sprites.motion[move->slot];
    double rolling = fabs(motion->spin) * world->sprites.mass_data[move->slot].size;
    return world->settings.rules->pressed_bodies_rest &&
           !(world_flags(world, move->slot) & HAS_JOINTS) && vec_dot(change, motion->vel) < 0 &&
           rolling < vec_length(motion->vel);
}

static bool is_accelerating(const World *world, const Move *move, double gravity) {
    double speed = rest_speed(world, move->slot, gravity);
    Vec2 change = vec_sub(world->sprites.motion[move->slot].vel, move->motion.vel);
    return vec_length(change) * world->settings.rate > STEADY_SHARE_PER_S * speed &&
           !quivers(world, move) && !is_settling(world, move, change);
}

static void mark_pressed_bodies(World *world) {
    const ContactArray *list = &world->contacts.list;
    for (const Contact *contact = list->items; contact < list->items + list->count; contact++) {
        if (!(contact->flags & CONTACT_HAS_IMPULSE) || contact->impulse == 0)
            continue;
        Move *moves[] = {world_move(world, contact->a), world_move(world, contact->b)};
        for (int i = 0; i < 2; i++)
            if (moves[i])
                moves[i]->is_pressed = true;
    }
}

typedef struct RestCount {
    World *world;
    uint16_t enough;
    atomic_bool any_ready;
} RestCount;

// Ticks beyond `enough` are those for which it has been steady as well.
static void count_rest_range(void *context, size_t first, size_t end) {
    RestCount *count = context;
    World *world = count->world;
    uint16_t enough = count->enough;
    double gravity = vec_length(world->settings.gravity);
    bool any_ready = false;
    for (size_t i = first; i < end; i++) {
        const Move *move = &world->moves.all.items[i];
        if (!(world_flags(world, move->slot) & IS_DYNAMIC))
            continue;
        uint16_t *ticks = &world->sprites.status[move->slot].rest_ticks;
        if (!is_at_rest(world, move, gravity))
            *ticks = 0;
        else if (*ticks >= enough && is_accelerating(world, move, gravity))
            *ticks = enough;
        else if (*ticks < enough + STEADY_TICKS)
            ++*ticks;
        any_ready |= *ticks >= enough;
    }
    if (any_ready)
        count->any_ready = true;
}

static bool count_rest(World *world, uint16_t enough) {
    const size_t body_ns = 8;
    if (world->settings.rules->pressed_bodies_rest &&
        (vec_length(world->settings.gravity) == 0 || world->sprites.scaled_count > 0 ||
         world->sprites.profiles.field_count > 0))
        mark_pressed_bodies(world);
    RestCount count = {.world = world, .enough = enough};
    jobs_run(world->team, 0, world->moves.all.count, body_ns, count_rest_range, &count);
    return count.any_ready;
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
    if ((world_flags(world, move->slot) & MARK_WAKE) ||
        !is_slower(world, move, STRAGGLER_SPEED * rest_speed(world, move->slot, gravity)))
        return;
    Motion *motion = &world->sprites.motion[move->slot];
    double radius = world->sprites.mass_data[move->slot].size / 2;
    double before = squared_speed(&move->motion, radius);
    double slowing = before > 0 ? real_min(squared_speed(motion, radius) / before, 1) : 1;
    double keep =
        real_max(slowing * slowing, 1 / (1 + STRAGGLER_DAMPING_PER_S / world->settings.rate));
    motion->vel = vec_scale(motion->vel, keep);
    motion->spin *= keep;
}

typedef struct IslandCounts {
    uint32_t resting, stragglers;
    uint32_t pausing; // stragglers that are at rest just now
    bool accelerating;
} IslandCounts;

static bool is_pausing(const World *world, Slot slot) {
    return world->sprites.status[slot].rest_ticks > 0 &&
           !(world_flags(world, slot) & (MARK_WAKE | HAS_JOINTS));
}

static bool may_sleep(const IslandCounts *counts) {
    if (counts->stragglers == 0)
        return !counts->accelerating || counts->resting >= RESTING_PER_STRAGGLER;
    return counts->pausing == counts->stragglers &&
           counts->resting / RESTING_PER_RATTLER >= counts->stragglers;
}

bool sleep_settle(World *world) {
    Islands islands;
    IslandCounts *by_root;
    if (!islands_reserve_awake(&islands, world) ||
        !arena_array(world->heap, &world->arena, by_root, world->sprites.capacity))
        return false;
    uint16_t enough = (uint16_t)(ceil(REST_BEFORE_SLEEP_S * world->settings.rate) + 1);
    if (!count_rest(world, enough))
        return true;
    const Move *first = world->moves.all.items;
    const Move *end = first + world->moves.all.count;
    for (const Move *move = first; move < end; move++)
        by_root[move->slot] = (IslandCounts){0};
    islands_find_awake(&islands);
    for (const Move *move = first; move < end; move++) {
        if (!islands_hold(&islands, move->slot))
            continue;
        IslandCounts *counts = &by_root[islands_root(&islands, move->slot)];
        uint16_t ticks = world->sprites.status[move->slot].rest_ticks;
        bool rests = ticks >= enough;
        counts->resting += rests;
        counts->stragglers += !rests;
        counts->pausing += !rests && is_pausing(world, move->slot);
        counts->accelerating |= ticks < enough + STEADY_TICKS;
    }
    for (const Move *move = first; move < end; move++) {
        if (!islands_hold(&islands, move->slot) ||
            islands.restless[islands_root(&islands, move->slot)])
            continue;
        IslandCounts counts = by_root[islands_root(&islands, move->slot)];
        if (may_sleep(&counts))
            put_to_sleep(&world->sprites, move->slot);
        else if (counts.resting >= RESTING_PER_STRAGGLER * counts.stragglers &&
                 world->sprites.status[move->slot].rest_ticks < enough)
            damp_if_slow(world, move);
    }
    return true;
}
