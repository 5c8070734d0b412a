// A walk is a series of casts, each of which ends exactly at a touch: there is no skin, because
// sliding along a surface is no hit. After a hit, what is left of the wished move is turned along
// that one surface and cast again. Surfaces are not remembered, so a false one (the side of the
// next box in a floor) costs a cast but cannot stop the walker; a real corner stops it by stalling
// it.
#include "dynamics/walker/walker.h"

#include "dynamics/rules1/walker/slide_queries.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/part.h"
#include "world/broad_phase/broad_phase_query.h"

enum {
    MAX_CASTS = 12, // in one slide
    MAX_STALLS = 3, // hits in a row with no headway
    // A walk along the ground goes in strides, so that it follows the ground's bends.
    MAX_STRIDES = 64,
    MAX_SHOVES = 8,
    // In tolerances: it rests on what is this near, and is through a ledge when this deep.
    CONTACT_RANGE = 16,
};

// The default step and snap, and the longest stride, as a share of the walker's height.
#define STEP_SHARE 0.25

typedef struct Journey {
    Walking self;
    Walk walk;
    bool grounded;    // it has been on the ground in this stride
    double done, leg; // the shares of its own move before the present slide, and in it
} Journey;

Walker walker_default(const Shape *shape, Vec2 up) {
    Box upright = shape_bounds_along(shape, vec_unit(up));
    double step = STEP_SHARE * (upright.max.x - upright.min.x);
    return (Walker){.up = up, .max_slope = PI / 4, .step = step, .snap = step};
}

static void advance(Walking *self, Vec2 shift, double fraction) {
    self->pose.pos = vec_add_scaled(self->pose.pos, shift, fraction);
}

static Vec2 without(Vec2 v, Vec2 unit) {
    return vec_add_scaled(v, unit, -vec_dot(v, unit));
}

// Where up is not along an axis, a level move rises or falls a little by rounding.
static bool rises(const Walking *self, Vec2 move) {
    return vec_dot(move, self->up) > TOUCH_SHARE * vec_length(move);
}

static WalkHit *find_hit(Walk *walk, Slot slot) {
    for (uint32_t i = 0; i < walk->hit_count; i++)
        if (walk->hits[i].slot == slot)
            return &walk->hits[i];
    return NULL;
}

// `progress` is through the present slide.
static void note_hit(Journey *journey, WalkHit hit, double progress) {
    Walk *walk = &journey->walk;
    hit.hit.fraction = real_min(journey->done + journey->leg * progress, 1);
    if (!find_hit(walk, hit.slot) && walk->hit_count < WALK_MAX_HITS)
        walk->hits[walk->hit_count++] = hit;
}

// Goes as far as it can, and tells whether something stopped it.
static bool go(Walking *self, Vec2 shift, WalkHit *hit) {
    bool stopped = walking_cast(self, shift, hit);
    advance(self, shift, stopped ? hit->hit.fraction : 1);
    return stopped;
}

// Returns the share of the shift that it went.
static double go_as_far_as(Walking *self, Vec2 shift) {
    WalkHit hit;
    return go(self, shift, &hit) ? hit.hit.fraction : 1;
}

// Moves down on to the ground if there is any within `depth`.
static bool settle(Walking *self, double depth, WalkHit *hit, Vec2 *normal) {
    Walking lowered = *self;
    if (!go(&lowered, vec_scale(self->up, -depth - CONTACT_RANGE * self->tolerance), hit) ||
        !walking_footing(&lowered, hit, normal))
        return false;
    *self = lowered;
    return true;
}

// Up, across and down again. Returns the share of `across` that it gained, or 0 if it stays.
static double step_over(Walking *self, Vec2 across) {
    Walking climber = *self;
    double rise = self->step * go_as_far_as(&climber, vec_scale(self->up, self->step));
    double gained = go_as_far_as(&climber, across);
    if (gained * vec_length(across) <= self->tolerance)
        return 0;
    WalkHit hit;
    Vec2 normal;
    if (go(&climber, vec_scale(self->up, -rise), &hit) &&
        (!walking_footing(&climber, &hit, &normal) ||
         walking_height_of(self, hit.hit.point) > self->step + self->tolerance))
        return 0;
    *self = climber;
    return gained;
}

// Along the ground, as far across as was wished. So it neither slows on a slope nor slides down.
static Vec2 along_ground(const Walking *self, Vec2 wish, Vec2 normal) {
    Vec2 across = without(wish, self->up);
    return vec_add_scaled(across, self->up, -vec_dot(across, normal) / vec_dot(self->up, normal));
}

// Along a wall, a ceiling, or a slope that it must not be able to climb by pressing against it.
static Vec2 along_wall(const Walking *self, Vec2 wish, Vec2 normal) {
    Vec2 along = without(wish, normal);
    double rise = vec_dot(wish, self->up);
    if (vec_dot(normal, self->up) <= 0 || vec_dot(without(wish, self->up), normal) >= 0)
        return along;
    if (rise <= 0)
        return without(vec_scale(self->up, rise), normal);
    return vec_scale(along, rise / real_max(vec_dot(along, self->up), rise));
}

typedef struct Slide {
    Vec2 wish;
    double left; // the share of the wish that is still to go
    Vec2 shift;  // the next cast
    WalkHit stalls[MAX_STALLS];
    int stall_count;
} Slide;

// Notes the hits at one place, but for those that the way onward proves false.
static void note_stalls(Journey *journey, Slide *slide, Vec2 onward) {
    for (int i = 0; i < slide->stall_count; i++)
        if (vec_dot(onward, slide->stalls[i].hit.normal) >= -journey->self.tolerance)
            note_hit(journey, slide->stalls[i], 1 - slide->left);
    slide->stall_count = 0;
}

static void turn_aside(Journey *journey, Slide *slide, const WalkHit *hit) {
    Walking *self = &journey->self;
    Vec2 normal = hit->hit.normal;
    Vec2 wish = vec_scale(slide->wish, slide->left);
    Vec2 across = without(wish, self->up);
    if (walking_can_stand_on(self, normal)) {
        journey->grounded = true;
        slide->shift = along_ground(self, wish, normal);
        return;
    }
    Vec2 top;
    bool on_corner = walking_footing(self, hit, &top) && !rises(self, wish);
    journey->grounded |= on_corner;
    bool may_step =
        journey->grounded && self->step > 0 && !rises(self, wish) && vec_dot(across, normal) < 0;
    double gained = may_step ? step_over(self, across) : 0;
    if (gained > 0) {
        note_stalls(journey, slide, (Vec2){0, 0});
        slide->left *= 1 - gained;
        slide->shift = vec_scale(slide->wish, slide->left);
    } else {
        slide->shift = on_corner ? across : along_wall(self, wish, normal);
    }
}

static void slide_by(Journey *journey, Vec2 wish) {
    Slide slide = {.wish = wish, .left = 1, .shift = wish};
    for (int cast = 0; cast < MAX_CASTS && slide.stall_count < MAX_STALLS; cast++) {
        WalkHit hit;
        if (!go(&journey->self, slide.shift, &hit)) {
            note_stalls(journey, &slide, slide.shift);
            return;
        }
        Vec2 moved = vec_scale(slide.shift, hit.hit.fraction);
        if (vec_length(moved) > journey->self.tolerance)
            note_stalls(journey, &slide, moved);
        slide.left *= 1 - hit.hit.fraction;
        slide.stalls[slide.stall_count++] = hit;
        turn_aside(journey, &slide, &hit);
    }
    note_stalls(journey, &slide, (Vec2){0, 0});
}

// Moves it as others do: every solid is a wall, and no step is climbed.
static void displace(Journey *journey, Vec2 shift, Slot mover) {
    Walking *self = &journey->self;
    Vec2 up = self->up;
    self->up = (Vec2){0, 0};
    self->exempt = mover;
    slide_by(journey, shift);
    self->up = up;
    self->exempt = NO_SLOT;
}

// A ledge that turns does not carry it exactly along its face, and must not lose it through that.
static void stay_on_ledge(Journey *journey, Slot ground, Vec2 start) {
    Walking *self = &journey->self;
    const Traits traits = world_traits(self->world, ground);
    Pose pose = world_pose(self->world, ground);
    Overlap overlap;
    if (!vec_is_zero(traits.one_way) && !self->drop &&
        shapes_mtv_along(self->shape, self->pose, traits.shape, pose,
                         ledge_facing(traits.one_way, pose.rot), &overlap) &&
        !shapes_overlap(self->shape, (Pose){start, self->pose.rot}, traits.shape,
                        world_pose_before(self->world, ground)))
        displace(journey, vec_scale(overlap.normal, overlap.depth), ground);
}

// Returns what is left of its own move: a shove that goes its way is not added to it.
static Vec2 take_shoves(Journey *journey, Vec2 start, Vec2 by, Slot ground) {
    Walking *self = &journey->self;
    WalkHit hit;
    double push = 0;
    uint32_t id = 0;
    for (int i = 0; i < MAX_SHOVES && walking_next_shove(self, start, id, &hit, &push); i++) {
        id = world_id(self->world, hit.slot);
        if (hit.slot == ground)
            continue;
        double own = real_clamp(vec_dot(by, hit.hit.normal), 0, push);
        if (own < push)
            note_hit(journey, hit, 0);
        displace(journey, vec_scale(hit.hit.normal, push), hit.slot);
        by = vec_add_scaled(by, hit.hit.normal, -own);
    }
    return by;
}

static bool touches_ground(Walking self) {
    WalkHit hit;
    Vec2 normal;
    return settle(&self, 0, &hit, &normal);
}

static void walk_upright(Journey *journey, Vec2 by, bool had_ground) {
    Walking *self = &journey->self;
    WalkHit hit;
    Vec2 normal;
    bool snaps = !rises(self, by) && !self->drop;
    journey->grounded = had_ground || touches_ground(*self);
    double length = vec_length(without(by, self->up));
    double stride = STEP_SHARE * box_extent(self->shape->bounds);
    int strides = 1;
    while (strides < MAX_STRIDES && strides * stride < length)
        strides *= 2;
    if (strides > 1 && !journey->grounded && !walking_cast(self, by, &hit))
        strides = 1;

    journey->leg = 1.0 / strides;
    for (int i = 0; i < strides; i++, journey->done += journey->leg) {
        slide_by(journey, vec_scale(by, journey->leg));
        journey->grounded =
            journey->grounded && settle(self, snaps ? self->snap : 0, &hit, &normal);
        if (journey->grounded)
            note_hit(journey, hit, 1);
    }
}

// Dropping through a ledge must leave it in that ledge, however short the move.
static Vec2 sink_a_little(const Walking *self, Vec2 by) {
    Walking standing = *self;
    standing.drop = false;
    double least = CONTACT_RANGE * self->tolerance;
    if (rises(self, by) || vec_dot(by, self->up) < -least || !touches_ground(standing))
        return by;
    return vec_add_scaled(by, self->up, -least);
}

static void find_ground(Journey *journey) {
    Walking probe = journey->self;
    Walk *walk = &journey->walk;
    WalkHit hit;
    Vec2 normal;
    if (!settle(&probe, 0, &hit, &normal))
        return;
    walk->ground = hit.slot;
    walk->ground_normal = normal;
    walk->ground_point = hit.hit.point;
    if (walk->hit_count == WALK_MAX_HITS && !find_hit(walk, hit.slot))
        walk->hit_count--;
    note_hit(journey, hit, 1);
}

static Walk finish(Journey *journey) {
    const Walking *self = &journey->self;
    Walk *walk = &journey->walk;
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

Walk walker_walk(World *world, Slot slot, WalkOrder order) {
    Journey journey = {walking_start(world, slot, order.drop), .walk = {.ground = NO_SLOT}};
    Walking *self = &journey.self;
    Vec2 start = self->pose.pos;
    uint32_t ground_id = order.in_tick ? world_sprite(world, slot).ground : 0;
    Slot ground = ground_id ? world_find(world, ground_id) : NO_SLOT;
    Vec2 by = order.by;

    displace(&journey, order.carry, ground);
    if (ground != NO_SLOT)
        stay_on_ledge(&journey, ground, start);
    if (order.in_tick)
        by = take_shoves(&journey, start, by, ground);
    advance(self, walking_way_out(self), 1);

    if (vec_is_zero(self->up)) {
        journey.leg = 1;
        slide_by(&journey, by);
    } else {
        walk_upright(&journey, order.drop ? sink_a_little(self, by) : by, ground != NO_SLOT);
        find_ground(&journey);
    }
    return finish(&journey);
}
