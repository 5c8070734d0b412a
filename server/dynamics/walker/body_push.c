#include "dynamics/walker/body_push.h"

#include "dynamics/velocity.h"
#include "dynamics/walker/query/ground.h"
#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"

double walker_mass(const World *world, Slot slot) {
    Traits traits = world_traits(world, slot);
    return traits_mass(&traits).mass;
}

Vec2 body_arm_to(const World *world, Slot body, Vec2 point) {
    return vec_sub(point,
                   pose_apply(world_pose(world, body), world->sprites.mass_data[body].pivot));
}

Velocity body_velocity_after(const World *world, Slot body, Vec2 impulse, double angular) {
    const MassData *mass_data = &world->sprites.mass_data[body];
    const Motion *motion = &world->sprites.motion[body];
    return (Velocity){vec_add_scaled(motion->vel, impulse, mass_data->inverse_mass),
                      motion->spin + angular * mass_data->inverse_moment};
}

static bool set_velocity(const Character *character, Slot body, Velocity velocity) {
    World *world = character->world;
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

static void push_body(Character *character, const CharacterHit *hit, Slot base, double mass) {
    const World *world = character->world;
    Slot body = hit->first.slot;
    const MassData *mass_data = world->sprites.mass_data;
    Vec2 direction = vec_neg(hit->push.normal);
    Vec2 velocity = vec_scale(hit->shift, world->settings.rate);
    if (base != NO_SLOT)
        velocity = vec_add(velocity, ground_velocity(world, base, character->pose.pos));
    double receding = vec_dot(world_velocity_at(world, body, hit->push.point), direction);
    double closing = vec_dot(velocity, direction) - receding;
    if (closing <= 0)
        return;
    // A body bounces off when it is first struck, but not while it is pushed along.
    bool struck = hit->push.fraction > 0 && receding <= 0;
    double restitution =
        struck ? real_max(mass_data[body].restitution, mass_data[character->slot].restitution) : 0;
    double lever = vec_cross(body_arm_to(world, body, hit->push.point), direction);
    double give = mass_data[body].inverse_mass + lever * lever * mass_data[body].inverse_moment;
    double slowing = closing / (1 + mass * give);
    double impulse = (1 + restitution) * mass * slowing;
    if (character->has_gravity)
        character->vel = vec_add_scaled(
            character->vel, direction, -real_clamp(vec_dot(character->vel, direction), 0, slowing));
    character->out_of_memory |= !set_velocity(
        character, body,
        body_velocity_after(world, body, vec_scale(direction, impulse), impulse * lever));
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
    Vec2 normal;
    double into; // the most that the shift goes into any body
} Approach;

static double note_approach(void *context, const Obstacle *obstacle) {
    Approach *approach = context;
    const Character *character = approach->character;
    if (!(obstacle->flags & IS_DYNAMIC) || obstacle->slot == character->ground)
        return 1;
    Separation gap = obstacle_gap(character, obstacle);
    double into = -vec_dot(approach->shift, gap.normal);
    bool is_most =
        into > approach->into || (into > 0 && into == approach->into &&
                                  obstacle_comes_first(character, obstacle, &approach->body));
    if (is_most && gap.distance <= pair_padding(character->world, character->slot, obstacle->slot))
        *approach = (Approach){character, approach->shift, *obstacle, gap.normal, into};
    return 1;
}

Vec2 bodies_shift_into(Character *character, Vec2 shift) {
    double margin = sprite_padding(character->world, character->slot);
    Vec2 rest = shift;
    // A shift that goes into a second body, once it is turned along the first, is wholly blocked.
    for (int i = 0; i < 2; i++) {
        Approach approach = {character, rest, .into = 0};
        obstacles_visit(character, (Vec2){0, 0}, margin, note_approach, &approach);
        if (approach.into <= character->tolerance)
            return vec_sub(shift, rest);
        rest = vec_add_scaled(rest, approach.normal, approach.into);
    }
    return shift;
}
