#include "dynamics/walker/body_push.h"

#include "dynamics/velocity.h"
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

static void push_body(Character *character, const CharacterHit *hit, Slot base, double mass) {
    const World *world = character->world;
    Slot body = hit->first.slot;
    const MassData *mass_data = world->sprites.mass_data;
    Vec2 direction = vec_neg(hit->push.normal);
    // A push along the normal of a crate that is a little askew would lift it.
    if (fabs(vec_dot(direction, character->up)) < LEVEL_SINE)
        direction = vec_unit(vec_rejection(direction, character->up));
    Vec2 velocity = vec_scale(hit->shift, world->settings.rate);
    if (base != NO_SLOT)
        velocity = vec_add(velocity, ground_velocity(world, base, character->pose.pos));
    double receding = vec_dot(world_velocity_at(world, body, hit->push.point), direction);
    double closing = vec_dot(velocity, direction) - receding -
                     real_max(vec_dot(coming_velocity(world, body, hit->push.point), direction), 0);
    if (closing <= 0)
        return;
    // A body bounces off when it is first struck, but not while it is pushed along.
    double run_up = hit->push.fraction * vec_length(hit->shift);
    bool was_apart = run_up > MARGIN_SHARE * pair_size(world, character->slot, body);
    bool struck = was_apart && receding <= 0;
    double restitution = struck ? hit->restitution : 0;
    double lever = vec_cross(body_arm_to(world, body, hit->push.point), direction);
    double give = mass_data[body].inverse_mass + lever * lever * mass_data[body].inverse_moment;
    double slowing = closing / (1 + mass * give);
    double impulse = (1 + restitution) * mass * slowing;
    if (character->has_gravity)
        character->vel = vec_add_scaled(
            character->vel, direction, -real_clamp(vec_dot(character->vel, direction), 0, slowing));
    // A body that stands its ground is leant on, since a blow in every tick would work it into a
    // wall.
    bool leans = !was_apart && fabs(receding) < STANDING_SHARE * closing;
    impulse *= leans ? world->settings.rate : 1;
    character->out_of_memory |= !(leans ? apply_force : apply_impulse)(
        character, body, vec_scale(direction, impulse), impulse * lever);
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
