// The character controller of rules 1: collide and slide, after depenetration.
//
// A walk is a series of casts, each of which ends exactly at a touch. There is no skin, because
// sliding along a surface is no hit. After a hit, the rest of the move is projected on that one
// surface and cast again. Surfaces are not remembered, so a ghost collision (with the side of the
// next box in a floor) costs a cast but cannot stop the walker. A real corner ends the slide by
// MAX_STALLS hits with no progress.
#include "dynamics/rules1/walker/slide_walk.h"

#include "dynamics/rules1/walker/slide_queries.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/part.h"
#include "world/broad_phase/broad_phase_query.h"

enum {
    MAX_CASTS = 12, // in one slide
    MAX_STALLS = 3, // hits in a row with no progress
    // A walk along the ground goes in strides, so that it follows the ground's bends.
    MAX_STRIDES = 64,
    MAX_PUSHES = 8,
    // In tolerances: a walker rests on a solid this near, and is through a ledge when this deep.
    CONTACT_RANGE = 16,
};

// The longest stride, as a share of the walker's height.
#define STRIDE_SHARE 0.25

typedef struct WalkState {
    SlideWalker self;
    Walk walk;
    bool grounded;             // the walker has been on the ground in this stride
    double done, stride_share; // the shares of its own move before the present slide, and in it
} WalkState;

static void advance(SlideWalker *self, Vec2 shift, double fraction) {
    self->pose.pos = vec_add_scaled(self->pose.pos, shift, fraction);
}

static Vec2 rejection(Vec2 v, Vec2 unit) {
    return vec_add_scaled(v, unit, -vec_dot(v, unit));
}

// Where up is not along an axis, a level move rises or falls a little by rounding.
static bool rises(const SlideWalker *self, Vec2 move) {
    return vec_dot(move, self->up) > TOUCH_SHARE * vec_length(move);
}

static WalkHit *find_hit(Walk *walk, Slot slot) {
    for (uint32_t i = 0; i < walk->hit_count; i++)
        if (walk->hits[i].slot == slot)
            return &walk->hits[i];
    return NULL;
}

// `progress` is through the present slide.
static void note_hit(WalkState *state, WalkHit hit, double progress) {
    Walk *walk = &state->walk;
    hit.hit.fraction = real_min(state->done + state->stride_share * progress, 1);
    if (!find_hit(walk, hit.slot) && walk->hit_count < WALK_MAX_HITS)
        walk->hits[walk->hit_count++] = hit;
}

// Moves the walker up to the first hit. Returns whether there was one.
static bool move_until_hit(SlideWalker *self, Vec2 shift, WalkHit *hit) {
    bool stopped = slide_cast(self, shift, hit);
    advance(self, shift, stopped ? hit->hit.fraction : 1);
    return stopped;
}

// Returns the share of the shift that the walker moved.
static double move_share(SlideWalker *self, Vec2 shift) {
    WalkHit hit;
    return move_until_hit(self, shift, &hit) ? hit.hit.fraction : 1;
}

// Moves down on to the ground if there is any within `depth`.
static bool snap_down(SlideWalker *self, double depth, WalkHit *hit, Vec2 *normal) {
    SlideWalker lowered = *self;
    if (!move_until_hit(&lowered, vec_scale(self->up, -depth - CONTACT_RANGE * self->tolerance),
                        hit) ||
        !slide_ground_normal(&lowered, hit, normal))
        return false;
    *self = lowered;
    return true;
}

// Climbs a step by three casts: up, across, down. Returns the share of `across` gained, or 0.
static double step_up(SlideWalker *self, Vec2 across) {
    SlideWalker raised = *self;
    double rise = self->step * move_share(&raised, vec_scale(self->up, self->step));
    double gained = move_share(&raised, across);
    if (gained * vec_length(across) <= self->tolerance)
        return 0;
    WalkHit hit;
    Vec2 normal;
    if (move_until_hit(&raised, vec_scale(self->up, -rise), &hit) &&
        (!slide_ground_normal(&raised, &hit, &normal) ||
         slide_height_of(self, hit.hit.point) > self->step + self->tolerance))
        return 0;
    *self = raised;
    return gained;
}

// Projects a move on the ground along `up`, so the walker neither slows on a slope nor slides down.
static Vec2 along_ground(const SlideWalker *self, Vec2 wish, Vec2 normal) {
    Vec2 across = rejection(wish, self->up);
    return vec_add_scaled(across, self->up, -vec_dot(across, normal) / vec_dot(self->up, normal));
}

// Projects a move on a wall, ceiling or steep slope, without letting the walker climb that slope.
static Vec2 along_wall(const SlideWalker *self, Vec2 wish, Vec2 normal) {
    Vec2 along = rejection(wish, normal);
    double rise = vec_dot(wish, self->up);
    if (vec_dot(normal, self->up) <= 0 || vec_dot(rejection(wish, self->up), normal) >= 0)
        return along;
    if (rise <= 0)
        return rejection(vec_scale(self->up, rise), normal);
    return vec_scale(along, rise / real_max(vec_dot(along, self->up), rise));
}

typedef struct Slide {
    Vec2 wish;
    double left; // the share of the wish that is still to go
    Vec2 shift;  // the next cast
    WalkHit stalls[MAX_STALLS];
    int stall_count;
} Slide;

// Reports the hits made at one place, except ghost collisions: those that `onward` moves into.
static void note_stalls(WalkState *state, Slide *slide, Vec2 onward) {
    for (int i = 0; i < slide->stall_count; i++)
        if (vec_dot(onward, slide->stalls[i].hit.normal) >= -state->self.tolerance)
            note_hit(state, slide->stalls[i], 1 - slide->left);
    slide->stall_count = 0;
}

static void deflect(WalkState *state, Slide *slide, const WalkHit *hit) {
    SlideWalker *self = &state->self;
    Vec2 normal = hit->hit.normal;
    Vec2 wish = vec_scale(slide->wish, slide->left);
    Vec2 across = rejection(wish, self->up);
    if (slide_is_walkable(self, normal)) {
        state->grounded = true;
        slide->shift = along_ground(self, wish, normal);
        return;
    }
    Vec2 top;
    bool on_corner = slide_ground_normal(self, hit, &top) && !rises(self, wish);
    state->grounded |= on_corner;
    bool may_step =
        state->grounded && self->step > 0 && !rises(self, wish) && vec_dot(across, normal) < 0;
    double gained = may_step ? step_up(self, across) : 0;
    if (gained > 0) {
        note_stalls(state, slide, (Vec2){0, 0});
        slide->left *= 1 - gained;
        slide->shift = vec_scale(slide->wish, slide->left);
    } else {
        slide->shift = on_corner ? across : along_wall(self, wish, normal);
    }
}

static void slide_by(WalkState *state, Vec2 wish) {
    Slide slide = {.wish = wish, .left = 1, .shift = wish};
    for (int cast = 0; cast < MAX_CASTS && slide.stall_count < MAX_STALLS; cast++) {
        WalkHit hit;
        if (!move_until_hit(&state->self, slide.shift, &hit)) {
            note_stalls(state, &slide, slide.shift);
            return;
        }
        Vec2 moved = vec_scale(slide.shift, hit.hit.fraction);
        if (vec_length(moved) > state->self.tolerance)
            note_stalls(state, &slide, moved);
        slide.left *= 1 - hit.hit.fraction;
        slide.stalls[slide.stall_count++] = hit;
        deflect(state, &slide, &hit);
    }
    note_stalls(state, &slide, (Vec2){0, 0});
}

// Moves a walker that is carried or pushed: every solid is a wall, and no step is climbed.
static void displace(WalkState *state, Vec2 shift, Slot mover) {
    SlideWalker *self = &state->self;
    Vec2 up = self->up;
    self->up = (Vec2){0, 0};
    self->exempt = mover;
    slide_by(state, shift);
    self->up = up;
    self->exempt = NO_SLOT;
}

// Lifts the walker back on to a turning ledge, which does not carry it exactly along its face.
static void stay_on_ledge(WalkState *state, Slot ground, Vec2 start) {
    SlideWalker *self = &state->self;
    const Traits traits = world_traits(self->world, ground);
    Pose pose = world_pose(self->world, ground);
    Overlap overlap;
    if (!vec_is_zero(traits.one_way) && !self->drop &&
        shapes_mtv_along(self->shape, self->pose, traits.shape, pose,
                         ledge_facing(traits.one_way, pose.rot), &overlap) &&
        !shapes_overlap(self->shape, (Pose){start, self->pose.rot}, traits.shape,
                        world_pose_before(self->world, ground)))
        displace(state, vec_scale(overlap.normal, overlap.depth), ground);
}

// Returns what is left of the walker's own move, which a push in its direction replaces.
static Vec2 apply_pushes(WalkState *state, Vec2 start, Vec2 by, Slot ground) {
    SlideWalker *self = &state->self;
    WalkHit hit;
    double push = 0;
    uint32_t id = 0;
    for (int i = 0; i < MAX_PUSHES && slide_next_push(self, start, id, &hit, &push); i++) {
        id = world_id(self->world, hit.slot);
        if (hit.slot == ground)
            continue;
        double own = real_clamp(vec_dot(by, hit.hit.normal), 0, push);
        if (own < push)
            note_hit(state, hit, 0);
        displace(state, vec_scale(hit.hit.normal, push), hit.slot);
        by = vec_add_scaled(by, hit.hit.normal, -own);
    }
    return by;
}

static bool touches_ground(SlideWalker self) {
    WalkHit hit;
    Vec2 normal;
    return snap_down(&self, 0, &hit, &normal);
}

static void walk_upright(WalkState *state, Vec2 by, bool had_ground) {
    SlideWalker *self = &state->self;
    WalkHit hit;
    Vec2 normal;
    bool snaps = !rises(self, by) && !self->drop;
    state->grounded = had_ground || touches_ground(*self);
    double length = vec_length(rejection(by, self->up));
    double stride = STRIDE_SHARE * box_extent(self->shape->bounds);
    int strides = 1;
    while (strides < MAX_STRIDES && strides * stride < length)
        strides *= 2;
    if (strides > 1 && !state->grounded && !slide_cast(self, by, &hit))
        strides = 1;

    state->stride_share = 1.0 / strides;
    for (int i = 0; i < strides; i++, state->done += state->stride_share) {
        slide_by(state, vec_scale(by, state->stride_share));
        state->grounded = state->grounded && snap_down(self, snaps ? self->snap : 0, &hit, &normal);
        if (state->grounded)
            note_hit(state, hit, 1);
    }
}

// Dropping through a ledge must leave the walker in that ledge, however short the move.
static Vec2 start_drop(const SlideWalker *self, Vec2 by) {
    SlideWalker standing = *self;
    standing.drop = false;
    double least = CONTACT_RANGE * self->tolerance;
    if (rises(self, by) || vec_dot(by, self->up) < -least || !touches_ground(standing))
        return by;
    return vec_add_scaled(by, self->up, -least);
}

static void find_ground(WalkState *state) {
    SlideWalker probe = state->self;
    Walk *walk = &state->walk;
    WalkHit hit;
    Vec2 normal;
    if (!snap_down(&probe, 0, &hit, &normal))
        return;
    walk->ground = hit.slot;
    walk->ground_normal = normal;
    walk->ground_vel = world_velocity_at(probe.world, hit.slot, hit.hit.point);
    if (walk->hit_count == WALK_MAX_HITS && !find_hit(walk, hit.slot))
        walk->hit_count--;
    note_hit(state, hit, 1);
}

static Walk finish(WalkState *state) {
    const SlideWalker *self = &state->self;
    Walk *walk = &state->walk;
    walk->pos = self->pose.pos;
    for (uint32_t i = 0; i < walk->hit_count; i++) {
        Slot slot = walk->hits[i].slot;
        Overlap touch;
        walk->hits[i].lasting =
            slot == walk->ground ||
            shapes_touch(self->shape, self->pose, world_shape(self->world, slot),
                         world_pose(self->world, slot), CONTACT_RANGE * self->tolerance, &touch);
    }
    return *walk;
}

Walk slide_walk(World *world, Slot slot, SlideOrder order) {
    WalkState state = {slide_walker_of(world, slot, order.drop), .walk = {.ground = NO_SLOT}};
    SlideWalker *self = &state.self;
    Vec2 start = self->pose.pos;
    uint32_t ground_id = order.in_tick ? world_sprite(world, slot).ground : 0;
    Slot ground = ground_id ? world_find(world, ground_id) : NO_SLOT;
    Vec2 by = order.by;

    displace(&state, order.carry, ground);
    if (ground != NO_SLOT)
        stay_on_ledge(&state, ground, start);
    if (order.in_tick)
        by = apply_pushes(&state, start, by, ground);
    advance(self, slide_depenetration(self), 1);

    if (vec_is_zero(self->up)) {
        state.stride_share = 1;
        slide_by(&state, by);
    } else {
        walk_upright(&state, order.drop ? start_drop(self, by) : by, ground != NO_SLOT);
        find_ground(&state);
    }
    return finish(&state);
}
