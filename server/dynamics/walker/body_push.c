#include "dynamics/walker/body_push.h"

#include "dynamics/velocity.h"
#include "dynamics/walker/query/body_row.h"
#include "dynamics/walker/query/ground.h"
#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"

#include <string.h>

// A body stands its ground if it moves at less than this share of the speed at which it is pushed.
#define STANDING_SHARE 0.125
// A push that is within this many radians of level is made level.
#define LEVEL_SINE 0.25

double walker_mass(const World *world, Slot slot) {
    Traits traits = world_traits(world, slot);
    return traits_mass(&traits).mass;
}

Vec2 body_arm_to(const World *world, Slot body, Vec2 point) {
    return vec_sub(point,
                   pose_apply(world_pose(world, body), world->sprites.mass_data[body].pivot));
}

bool bodies_reserve_accelerations(World *world) {
    size_t count = world->sprites.capacity;
    if (world->moves.walker_accelerations)
        return true;
    if (!arena_array(world->heap, &world->arena, world->moves.walker_accelerations, count))
        return false;
    memset(world->moves.walker_accelerations, 0, count * sizeof(Velocity));
    return true;
}

void body_add_force(World *world, Slot body, Vec2 force, double torque) {
    const MassData *mass_data = &world->sprites.mass_data[body];
    Velocity *acceleration = &world->moves.walker_accelerations[body];
    acceleration->linear = vec_add_scaled(acceleration->linear, force, mass_data->inverse_mass);
    acceleration->spin += torque * mass_data->inverse_moment;
}

static bool apply_force(const Character *character, Slot body, Vec2 force, double torque) {
    World *world = character->world;
    if (character_is_in_tick(character)) {
        if (!moves_wake(world, body) || !bodies_reserve_accelerations(world))
            return false;
        body_add_force(world, body, force, torque);
        return true;
    }
    Sprite sprite = world_sprite(world, body);
    PendingInput *pending = &sprite.pending;
    pending->force = vec_capped(vec_add(pending->force, force), LIMIT_FORCE / 2);
    pending->torque = real_clamp(pending->torque + torque, -LIMIT_FORCE, LIMIT_FORCE);
    return world_put(world, &sprite, &(Error){0});
}

static bool apply_impulse(const Character *character, Slot body, Vec2 impulse, double angular) {
    World *world = character->world;
    const MassData *mass_data = &world->sprites.mass_data[body];
    const Motion *motion = &world->sprites.motion[body];
    Velocity velocity = {vec_add_scaled(motion->vel, impulse, mass_data->inverse_mass),
                         motion->spin + angular * mass_data->inverse_moment};
    if (character_is_in_tick(character)) {
        if (!moves_wake(world, body))
            return false;
        velocity_set(world, body, velocity);
        return true;
    }
    Sprite sprite = world_sprite(world, body);
    sprite.vel = (Vec2){tidy_speed(velocity.linear.x, 0), tidy_speed(velocity.linear.y, 0)};
    sprite.spin = tidy_speed(velocity.spin, 0);
    return world_put(world, &sprite, &(Error){0});
}

// The point velocity that the forces so far will have given a body by the end of the tick.
static Vec2 coming_velocity(const World *world, Slot body, Vec2 point) {
    const MassData *mass_data = &world->sprites.mass_data[body];
    const PendingInput *pending = sprites_pending_input(&world->sprites, body);
    Velocity gain = {vec_scale(pending->force, mass_data->inverse_mass),
                     pending->torque * mass_data->inverse_moment};
    if ((world_flags(world, body) & IS_MOVING) && world->moves.walker_accelerations) {
        gain.linear = vec_add(gain.linear, world->moves.walker_accelerations[body].linear);
        gain.spin += world->moves.walker_accelerations[body].spin;
    }
    return vec_scale(
        vec_add_scaled(gain.linear, vec_perp(body_arm_to(world, body, point)), gain.spin),
        1 / world->settings.rate);
}

// One body's part in a collision with the walker, along the push.
typedef struct Target {
    Slot body;
    double lever, mass; // the mass is the one that is felt with that lever
    double receding, closing;
} Target;

static Target target_of(const World *world, Slot body, Vec2 point, Vec2 direction, double speed) {
    const MassData *mass_data = &world->sprites.mass_data[body];
    double lever = vec_cross(body_arm_to(world, body, point), direction);
    double receding = vec_dot(world_velocity_at(world, body, point), direction);
    double coming = real_max(vec_dot(coming_velocity(world, body, point), direction), 0);
    return (Target){body, lever,
                    1 / (mass_data->inverse_mass + lever * lever * mass_data->inverse_moment),
                    receding, speed - receding - coming};
}

// What lies behind the first target shares the push. Sized for a light body alone, it would not
// move a heavier one behind. Returns the number of targets.
static uint32_t add_row(World *world, Target targets[MAX_ROW], Vec2 direction, double speed) {
    BodyRow row = body_row_find(world, targets[0].body, direction);
    for (uint32_t i = 1; i < row.count; i++) {
        Slot body = row.slots[i];
        Vec2 centre = pose_apply(world_pose(world, body), world->sprites.mass_data[body].pivot);
        targets[i] = target_of(world, body, centre, direction, speed);
    }
    return row.count;
}

// The speed that the walker loses in a collision which leaves no target slower than itself. Each
// round leaves out those that are fast enough already.
static double collision_slowing(const Target *targets, uint32_t count, double mass) {
    double slowing = 0;
    for (uint32_t round = 0; round < count; round++) {
        double momentum = 0;
        double total = mass;
        for (const Target *target = targets; target < targets + count; target++) {
            double share = target->closing >= slowing ? target->mass : 0;
            momentum += share * target->closing;
            total += share;
        }
        if (momentum / total <= slowing)
            break;
        slowing = momentum / total;
    }
    return slowing;
}

static void push_body(Character *character, const CharacterHit *hit, Slot base, double mass) {
    World *world = character->world;
    Slot body = hit->first.slot;
    Vec2 direction = vec_neg(hit->push.normal);
    // A push along the normal of a crate that is a little askew would lift it.
    if (fabs(vec_dot(direction, character->up)) < LEVEL_SINE)
        direction = vec_unit(vec_rejection(direction, character->up));
    Vec2 velocity = vec_scale(hit->shift, world->settings.rate);
    if (base != NO_SLOT)
        velocity = vec_add(velocity, ground_velocity(world, base, character->pose.pos));
    double speed = vec_dot(velocity, direction);
    Target first = target_of(world, body, hit->push.point, direction, speed);
    if (first.closing <= 0)
        return;
    // A body bounces off when it is first struck, but not while it is pushed along.
    double run_up = hit->push.fraction * vec_length(hit->shift);
    bool was_apart = run_up > MARGIN_SHARE * pair_size(world, character->slot, body);
    double restitution = was_apart && first.receding <= 0 ? hit->restitution : 0;
    Target targets[MAX_ROW];
    targets[0] = first;
    uint32_t count = restitution > 0 ? 1 : add_row(world, targets, direction, speed);
    double slowing = collision_slowing(targets, count, mass);
    if (character->has_gravity)
        character->vel = vec_add_scaled(
            character->vel, direction, -real_clamp(vec_dot(character->vel, direction), 0, slowing));
    // A body that stands its ground is leant on, since a blow in every tick would work it into a
    // wall.
    bool leans = !was_apart && fabs(first.receding) < STANDING_SHARE * first.closing;
    double scale = leans ? world->settings.rate : 1 + restitution;
    for (const Target *target = targets; target < targets + count; target++) {
        double push = scale * target->mass * (target->closing - slowing);
        if (push > 0)
            character->out_of_memory |= !(leans ? apply_force : apply_impulse)(
                character, target->body, vec_scale(direction, push), push * target->lever);
    }
}

void bodies_push(Character *character, Slot base) {
    const World *world = character->world;
    for (uint32_t i = 0; i < character->hit_count; i++)
        if (character->hits[i].pushes && !(world_flags(world, character->slot) & IS_SENSOR))
            push_body(character, &character->hits[i], base, walker_mass(world, character->slot));
}

typedef struct Approach {
    const Character *character;
    Vec2 shift;
    Obstacle body;
    Separation gap;
    double into; // the most that the shift goes into any body
} Approach;

static double note_approach(void *context, const Obstacle *obstacle) {
    Approach *approach = context;
    const Character *character = approach->character;
    if (!obstacle_is_free_body(character, obstacle))
        return 1;
    Separation gap = obstacle_gap(character, obstacle);
    double into = -vec_dot(approach->shift, gap.normal);
    bool is_most =
        into > approach->into || (into > 0 && into == approach->into &&
                                  obstacle_comes_first(character, obstacle, &approach->body));
    if (is_most && gap.distance <= pair_padding(character->world, character->slot, obstacle->slot))
        *approach = (Approach){character, approach->shift, *obstacle, gap, into};
    return 1;
}

static Approach find_approach(Character *character, Vec2 shift) {
    double margin = MARGIN_SHARE * character->world->sprites.mass_data[character->slot].size;
    Approach approach = {character, shift, .into = 0};
    obstacles_visit(character, (Vec2){0, 0}, margin, note_approach, &approach);
    return approach;
}

void bodies_back_off(Character *character, Vec2 shift) {
    Approach approach = find_approach(character, shift);
    CastHit hit;
    if (approach.into > 0 && approach.gap.distance < 0)
        character_sweep(
            character,
            vec_scale(vec_rejection(approach.gap.normal, character->up), -approach.gap.distance),
            &hit);
}

Vec2 bodies_shift_into(Character *character, Vec2 shift) {
    Vec2 rest = shift;
    // A shift that goes into a second body, once it is turned along the first, is wholly blocked.
    for (int i = 0; i < 2; i++) {
        Approach approach = find_approach(character, rest);
        if (approach.into <= character->tolerance)
            return vec_sub(shift, rest);
        rest = vec_add_scaled(rest, approach.gap.normal, approach.into);
    }
    return shift;
}
