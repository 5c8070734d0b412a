// After each hit, the rest of the move is projected on the surface and swept again. A projection
// that goes into the surface before, with no progress between the two, is a corner, and ends it.
// How it is projected is what makes ground differ from a wall. A step is three trial sweeps: up,
// across and down.
#include "dynamics/walker/motion/slide.h"

#include "dynamics/walker/motion/push.h"
#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"
#include "dynamics/walker/query/steps.h"
#include "world/contacts/materials.h"

enum {
    MAX_SLIDE_SWEEPS = 12,
    MAX_LIFTED = 4, // walkers side by side on one head
    // A walk along the ground goes in strides, so that it follows the ground's bends.
    MAX_STRIDES = 64,
    // In tolerances: how far into its ledge a drop takes a walker, at least.
    DROP_TOLERANCES = 2 * CONTACT_TOLERANCES,
};

// The longest stride, as a share of the walker's extent.
#define STRIDE_SHARE 0.25

typedef struct Slide {
    Character *character;
    bool is_own;       // the walker's own move, and not its ground's
    bool grounded;     // it has been on the ground in this stride
    double done, span; // the shares of the whole move before this stride, and in it
} Slide;

static bool can_lift(const Character *character, const CastHit *hit, Vec2 shift) {
    return (hit->obstacle.flags & IS_WALKER) &&
           character_can_stand_on(character, vec_neg(hit->normal)) &&
           (character_rises(character, shift) || character_bears(character, hit->obstacle.slot));
}

// As character_sweep, but it lifts the walkers that it meets overhead.
static bool sweep_lifting(Character *character, Vec2 shift, CastHit *hit) {
    double left = 1;
    for (int i = 0; character_sweep(character, vec_scale(shift, left), hit); i++) {
        double blocked = left * (1 - hit->fraction);
        if (i == MAX_LIFTED || !can_lift(character, hit, shift) ||
            !character_push_other(character, hit->obstacle.slot, character->up,
                                  blocked * vec_dot(shift, hit->normal) /
                                      vec_dot(character->up, hit->normal))) {
            hit->fraction = i == 0 ? hit->fraction : 1 - blocked;
            return true;
        }
        left = blocked;
    }
    return false;
}

// Returns how far it rose. Its riders go up too, and come down with it when they are carried.
static double rise_for_step(Character *character, double limit) {
    Vec2 start = character->pose.pos;
    Vec2 shift = vec_scale(character->up, limit);
    CastHit hit;
    if (character_sweep(character, shift, &hit) && character_bears(character, hit.obstacle.slot))
        sweep_lifting(character, vec_scale(shift, 1 - hit.fraction), &hit);
    return vec_dot(vec_sub(character->pose.pos, start), character->up);
}

// Whether the hit is on an upright face that goes on above the step. It spares the three sweeps.
static bool is_high_wall(const Character *character, const CastHit *hit) {
    const Box *core = &hit->obstacle.box.core;
    Vec2 raised =
        vec_add_scaled(character->pose.pos, character->up, character->step + character->tolerance);
    return hit->obstacle.aligned && character->up.x == 0 && hit->normal.y == 0 &&
           core->min.y < raised.y && raised.y < core->max.y;
}

// Returns the share of `across` that the walker gained by climbing, or 0 if it stays.
static double step_up(Character *character, const CastHit *riser, Vec2 across) {
    Vec2 start = character->pose.pos;
    double limit = step_limit(character, riser);
    double gained = step_mount(character, riser, across, rise_for_step(character, limit), limit);
    if (gained == 0)
        character->pose.pos = start;
    return gained;
}

// Projects a move on a wall, a ceiling or a steep slope. Pressing against a slope gains no height.
static Vec2 along_wall(const Character *character, Vec2 wish, Vec2 normal) {
    double rise = vec_dot(wish, character->up);
    bool presses_on_slope = vec_dot(normal, character->up) > 0 &&
                            vec_dot(vec_rejection(wish, character->up), normal) < 0;
    if (presses_on_slope && rise <= 0)
        return vec_rejection(vec_scale(character->up, rise), normal);
    Vec2 along = vec_rejection(wish, normal);
    double gain = vec_dot(along, character->up);
    return presses_on_slope && gain > rise ? vec_scale(along, rise / gain) : along;
}

// Takes out of a walker's velocity what a wall or ceiling blocks. Only the axis that meets it
// changes, so a fall on to a steep slope is not turned into a run.
static void block_velocity(Character *character, const CastHit *hit) {
    Vec2 axis = hit->normal;
    if (character_can_stand_on(character, vec_neg(axis)))
        axis = vec_neg(character->up);
    else
        axis = vec_unit(vec_rejection(axis, character->up));
    // Another walker blocks only what is faster than itself.
    const Motion *other = &character->world->sprites.motion[hit->obstacle.slot];
    double least = hit->obstacle.flags & IS_WALKER ? real_min(vec_dot(other->vel, axis), 0) : 0;
    double excess = least - vec_dot(character->vel, axis);
    if (excess > 0)
        character->vel = vec_add_scaled(character->vel, axis, excess);
}

// Notes a hit that has stopped the walker. `pace` is its motion there, for a whole tick.
static void note_block(const Slide *slide, const CastHit *hit, CharacterHit *noted, Vec2 pace) {
    Character *character = slide->character;
    bool is_ground = character_can_stand_on(character, hit->normal);
    if (!(hit->obstacle.flags & IS_DYNAMIC)) {
        if (slide->is_own && character->has_gravity && !is_ground)
            block_velocity(character, hit);
    } else if (noted && !noted->pushes && hit->obstacle.slot != character->ground &&
               (!is_ground || character->has_gravity)) {
        noted->pushes = true;
        noted->push = (Hit){hit->fraction, hit->normal,
                            obstacle_bearing_point(character, &hit->obstacle, hit->normal)};
        noted->restitution =
            parts_restitution(character->world, character->slot, hit->obstacle.own_part,
                              hit->obstacle.slot, hit->obstacle.part);
        noted->shift = slide->is_own ? pace : (Vec2){0, 0};
    }
}

// What the walker tries next, after a hit with `wish` still to go. Sets `gained` if it has stepped.
static Vec2 deflect(Slide *slide, const CastHit *hit, Vec2 wish, double *gained) {
    Character *character = slide->character;
    if (!slide->is_own || vec_is_zero(character->up))
        return vec_rejection(wish, hit->normal);
    Vec2 across = vec_rejection(wish, character->up);
    double into = -vec_dot(across, hit->normal);
    if (character_can_stand_on(character, hit->normal)) {
        // As far across as on the flat, so the walker neither slows on a slope nor slides down.
        slide->grounded = true;
        return vec_add_scaled(across, character->up, into / vec_dot(character->up, hit->normal));
    }
    if (character_rises(character, wish))
        return along_wall(character, wish, hit->normal);
    bool on_step = ground_supports(character, &(Ground){.hit = *hit});
    slide->grounded |= on_step;
    if (slide->grounded && into > 0 && character->step > 0 && !character->crushed &&
        !is_high_wall(character, hit))
        *gained = step_up(character, hit, across);
    if (*gained > 0)
        return vec_scale(wish, 1 - *gained);
    return on_step ? across : along_wall(character, wish, hit->normal);
}

static void slide_by(Slide *slide, Vec2 wish) {
    Character *character = slide->character;
    Vec2 shift = wish;
    Vec2 last_normal = {0, 0};
    double left = 1;
    CastHit hit;
    for (int i = 0; i < MAX_SLIDE_SWEEPS && sweep_lifting(character, shift, &hit); i++) {
        Vec2 pace = vec_scale(shift, 1 / (left * slide->span));
        bool progressed = (fabs(shift.x) + fabs(shift.y)) * hit.fraction > character->tolerance;
        left *= 1 - hit.fraction;
        double fraction = slide->is_own ? slide->done + slide->span * (1 - left) : 0;
        CharacterHit *noted = character_add_hit(character, hit.obstacle.slot,
                                                cast_hit_report(character, &hit, fraction));
        double gained = 0;
        shift = deflect(slide, &hit, vec_scale(wish, left), &gained);
        left *= 1 - gained;
        if (gained == 0)
            note_block(slide, &hit, noted, pace);
        if (gained == 0 && !progressed &&
            -vec_dot(shift, last_normal) > TOUCH_SHARE * (fabs(shift.x) + fabs(shift.y)))
            return;
        last_normal = gained == 0 ? hit.normal : (Vec2){0, 0};
    }
}

void character_carry(Character *character, Vec2 shift) {
    // The ground has moved already, so on the way up the walker may have to pass its edge.
    character->ignored = character_rises(character, shift) ? character->ground : NO_SLOT;
    slide_by(&(Slide){character, .span = 1}, shift);
    character->ignored = NO_SLOT;
}

static int count_strides(const Character *character, Vec2 by) {
    Vec2 across = vec_rejection(by, character->up);
    double stride = STRIDE_SHARE * box_extent(character->shape->bounds);
    int strides = 1;
    for (; strides < MAX_STRIDES && stride * stride < vec_dot(across, across); stride *= 2)
        strides *= 2;
    return strides;
}

// Returns whether the walker has snapped to the ground, which is then filled in.
static bool walk_upright(Character *character, Vec2 by, bool grounded, Ground *ground) {
    int strides = count_strides(character, by);
    if (strides > 1 && !grounded) {
        Vec2 start = character->pose.pos;
        if (!character_sweep(character, by, &ground->hit))
            return false;
        character->pose.pos = start;
    }
    bool snaps = !character_rises(character, by) && !(character->passes & PASS_LEDGES) &&
                 !character->crushed;
    Slide slide = {character, true, grounded, 0, 1.0 / strides};
    for (int i = 0; i < strides; i++) {
        slide_by(&slide, vec_scale(by, slide.span));
        slide.done += slide.span;
        slide.grounded = slide.grounded && snaps && ground_snap(character, character->snap, ground);
        if (slide.grounded && i + 1 < strides)
            character_add_hit(character, ground->hit.obstacle.slot,
                              cast_hit_report(character, &ground->hit, slide.done));
    }
    return slide.grounded;
}

static void stand_on(Character *character, const Ground *ground) {
    Slot slot = ground->hit.obstacle.slot;
    Hit hit = cast_hit_report(character, &ground->hit, 1);
    // The ground is always reported.
    if (!character_add_hit(character, slot, hit)) {
        character->hit_count--;
        character_add_hit(character, slot, hit);
    }
    character->ground = slot;
}

void character_walk(Character *character, Vec2 by, bool drop, Ground *ground) {
    Vec2 up = character->up;
    if (vec_is_zero(up)) {
        character->passes = drop ? PASS_LEDGES : 0;
        slide_by(&(Slide){character, .is_own = true, .span = 1}, by);
        character->ground = NO_SLOT;
        return;
    }
    bool grounded = character->ground != NO_SLOT || ground_find(character, ground);
    // A drop leaves the walker in its ledge however short the move, so it is not caught again.
    double sink = DROP_TOLERANCES * character->tolerance;
    if (drop && grounded && !character_rises(character, by) && vec_dot(by, up) > -sink)
        by = vec_add_scaled(by, up, -sink);
    if (character->crushed) {
        by = vec_rejection(by, up);
        character->vel =
            character->has_gravity ? vec_rejection(character->vel, up) : character->vel;
    }
    character->passes = drop ? PASS_LEDGES : 0;
    if (walk_upright(character, by, grounded, ground) || ground_find(character, ground))
        stand_on(character, ground);
    else
        character->ground = NO_SLOT;
}
