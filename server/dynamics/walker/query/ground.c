#include "dynamics/walker/query/ground.h"

#include "dynamics/velocity.h"
#include "dynamics/walker/query/steps.h"
#include "dynamics/walker/speed_limit.h"

// In contact ranges: how far down a steep slope the other side of a wedge is looked for.
#define WEDGE_RANGES 16

bool ground_supports(Character *character, Ground *ground) {
    const CastHit *hit = &ground->hit;
    ground->normal = hit->normal;
    return character_can_stand_on(character, hit->normal) ||
           (vec_dot(hit->normal, character->up) > 0 &&
            step_find_top(character, hit, step_limit(character, hit), &ground->normal));
}

static bool sweep_down(Character *character, double depth, CastHit *hit) {
    return character_sweep(
        character, vec_scale(character->up, -depth - character_contact_range(character)), hit);
}

bool ground_snap(Character *character, double depth, Ground *ground) {
    Vec2 start = character->pose.pos;
    if (sweep_down(character, depth, &ground->hit) && ground_supports(character, ground))
        return true;
    character->pose.pos = start;
    return false;
}

// Whether a walker that rests on a steep slope is kept from sliding down it.
static bool is_wedged(Character *character, Ground *ground) {
    Vec2 downhill = vec_unit(vec_rejection(vec_neg(character->up), ground->hit.normal));
    Ground other;
    if (!character_sweep(character,
                         vec_scale(downhill, WEDGE_RANGES * character_contact_range(character)),
                         &other.hit))
        return false;
    ground->normal = character->up;
    if (ground_supports(character, &other))
        *ground = other;
    return true;
}

static bool find_support(Character *character, Ground *ground) {
    Vec2 start = character->pose.pos;
    bool found = sweep_down(character, 0, &ground->hit) &&
                 (ground_supports(character, ground) || is_wedged(character, ground));
    character->pose.pos = start;
    return found;
}

// A crusher that has gone past a walker's middle seems to face up, so what it is in comes second.
bool ground_find(Character *character, Ground *ground) {
    uint32_t passes = character->passes;
    character->passes |= PASS_OVERLAPS;
    bool found = character->crushed && find_support(character, ground);
    character->passes = passes;
    return found || find_support(character, ground);
}

// Between ticks, the velocity that a kinematic sprite will have in the next.
static Velocity planned_velocity(const World *world, Slot slot) {
    const Motion *motion = &world->sprites.motion[slot];
    const PendingInput *pending = sprites_pending_input(&world->sprites, slot);
    uint32_t flags = world_flags(world, slot);
    double rate = world->settings.rate;
    Velocity velocity = {motion->vel, motion->spin};
    if (flags & MARK_TO)
        velocity.linear = vec_scale(vec_sub(pending->to, world_pose(world, slot).pos), rate);
    if (flags & MARK_TO_ANGLE)
        velocity.spin = (pending->to_angle - motion->angle) * rate;
    if (!(flags & IS_WALKER)) {
        velocity.linear = world_cap_kinematic(world, slot, velocity.linear, 1);
        return velocity;
    }
    velocity.linear =
        velocity_off_ground(world, slot, speed_limit_velocity(world, slot, velocity.linear));
    return velocity;
}

Vec2 ground_velocity(const World *world, Slot slot, Vec2 point) {
    uint32_t flags = world_flags(world, slot);
    if (flags & (IS_STATIC | IS_DYNAMIC))
        return world_velocity_at(world, slot, point);
    Velocity velocity =
        flags & IS_MOVING ? velocity_of(world, slot) : planned_velocity(world, slot);
    Vec2 arm = vec_sub(point, world_pose(world, slot).pos);
    return vec_add_scaled(velocity.linear, vec_perp(arm), velocity.spin);
}
