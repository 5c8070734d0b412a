#include "dynamics/rules1/walker/slide_queries.h"

#include "geometry/casts/ray_cast.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/part.h"
#include "world/broad_phase/broad_phase_query.h"

enum {
    // A way out of several solids is given up after leaving this many.
    MAX_EXITS = 16,
    // In tolerances: how far from a corner its top is looked for.
    CORNER_PROBE = 256,
    // In its own extents: a sprite that ends the tick farther past the walker does not shove it.
    SHOVE_RANGE = 2,
};

// A slope of exactly max_slope is walkable, even one drawn in single precision.
#define SLOPE_SLACK 0x1p-16
// No ground is steeper than this cosine, or a step along it would be a leap.
#define STEEPEST_COSINE 0x1p-6
// A move is along a surface, not into it, within this many radians.
#define ALONG_SINE 0x1p-40

Walking walking_start(World *world, Slot slot, bool drop) {
    const Traits traits = world_traits(world, slot);
    Walking walking = {.world = world,
                       .slot = slot,
                       .shape = traits.shape,
                       .pose = world_pose(world, slot),
                       .angle = world_motion(world, slot).angle,
                       .up = vec_unit(traits.walker.up),
                       .step = traits.walker.step,
                       .snap = traits.walker.snap,
                       .tolerance = shapes_tolerance(traits.shape, traits.shape),
                       .drop = drop,
                       .exempt = NO_SLOT};
    double steepest = real_min(traits.walker.max_slope, PI / 2);
    walking.slope_cosine = real_max(rot_of(steepest).cos - SLOPE_SLACK, STEEPEST_COSINE);
    walking.sole = -shape_bounds_along(walking.shape, rot_undo(walking.pose.rot, walking.up)).min.x;
    return walking;
}

static bool is_ledge(const Traits *traits) {
    return !vec_is_zero(traits->one_way);
}

static bool walking_is_blocked_by(const Walking *walking, Slot slot) {
    const Traits traits = world_traits(walking->world, slot);
    return slot != walking->exempt && !traits.sensor && !(walking->drop && is_ledge(&traits)) &&
           world_pair_meets(walking->world, walking->slot, slot);
}

static Box walking_box(const Walking *walking) {
    return box_placed(walking->shape->bounds, walking->pose);
}

static uint32_t walking_mask(const Walking *walking) {
    return world_traits(walking->world, walking->slot).mask;
}

// Sweeps the walker against a sprite that comes to where it is by `shift`.
static bool sweep_against(const Walking *walking, const Path *path, Slot slot, Vec2 shift,
                          Hit *hit) {
    const Traits traits = world_traits(walking->world, slot);
    Pose pose = world_pose(walking->world, slot);
    Vec2 facing = ledge_facing(traits.one_way, pose.rot);
    Path other =
        path_straight(vec_sub(pose.pos, shift), world_motion(walking->world, slot).angle, shift);
    if (!shapes_sweep_ledge(walking->shape, path, traits.shape, &other, facing, hit))
        return false;
    // It may always leave an overlap, or go along one.
    Vec2 closing = vec_sub(shift, path->shift);
    if (vec_dot(closing, hit->normal) <= ALONG_SINE * vec_length(closing))
        return false;
    if (!is_ledge(&traits))
        return true;
    // A floor that it can jump through is no wall, and does not catch it by the arms.
    if (walking_can_stand_on(walking, facing) && !walking_can_stand_on(walking, hit->normal))
        return false;
    return shape_is_convex(walking->shape) ||
           !shapes_overlap(walking->shape, path_pose(path, 0), traits.shape, path_pose(&other, 0));
}

typedef struct Cast {
    const Walking *walking;
    Path path;
    double grain; // hits within one grain of the way are at the same time
    double first; // the least fraction of any
    WalkHit best;
} Cast;

// Of hits at the same time, the most head-on wins: the floor, not the side of its next box.
static bool hit_is_better(const Cast *cast, const WalkHit *hit) {
    const WalkHit *best = &cast->best;
    if (best->slot == NO_SLOT)
        return true;
    double later = floor(hit->hit.fraction / cast->grain) - floor(best->hit.fraction / cast->grain);
    if (later != 0)
        return later < 0;
    double milder =
        vec_dot(hit->hit.normal, cast->path.shift) - vec_dot(best->hit.normal, cast->path.shift);
    if (milder != 0)
        return milder < 0;
    return world_id(cast->walking->world, hit->slot) < world_id(cast->walking->world, best->slot);
}

static double cast_at(void *context, Slot slot) {
    Cast *cast = context;
    WalkHit hit = {.slot = slot};
    if (walking_is_blocked_by(cast->walking, slot) &&
        sweep_against(cast->walking, &cast->path, slot, (Vec2){0, 0}, &hit.hit)) {
        cast->first = real_min(cast->first, hit.hit.fraction);
        if (hit_is_better(cast, &hit))
            cast->best = hit;
    }
    return real_min(cast->first + 2 * cast->grain, 1);
}

bool walking_cast(const Walking *walking, Vec2 shift, WalkHit *hit) {
    double length = vec_length(shift);
    if (length == 0)
        return false;
    Cast cast = {walking,
                 path_straight(walking->pose.pos, walking->angle, shift),
                 walking->tolerance / length,
                 1,
                 {.slot = NO_SLOT}};
    broad_phase_cast(walking->world, walking_box(walking), shift, walking_mask(walking), cast_at,
                     &cast);
    *hit = cast.best;
    hit->hit.fraction = cast.first;
    return hit->slot != NO_SLOT;
}

bool walking_footing(const Walking *walking, const WalkHit *hit, Vec2 *normal) {
    *normal = hit->hit.normal;
    if (walking_can_stand_on(walking, *normal))
        return true;
    // A round foot can rest on the corner of a step, where the normal is the foot's own.
    double rise = vec_dot(*normal, walking->up);
    if (rise < STEEPEST_COSINE ||
        walking_height_of(walking, hit->hit.point) > walking->step + walking->tolerance)
        return false;
    const Shape *shape = world_shape(walking->world, hit->slot);
    double reach = CORNER_PROBE * real_max(walking->tolerance, shape_point_tolerance(shape));
    Vec2 inward = vec_unit(vec_sub(vec_scale(walking->up, rise), *normal));
    Vec2 from = vec_add_scaled(hit->hit.point, vec_add_scaled(inward, walking->up, 4), reach);
    Ray ray = ray_of(from, vec_scale(walking->up, -8 * reach));
    Hit top;
    if (!shape_ray(shape, world_pose(walking->world, hit->slot), &ray, &top) || top.fraction == 0)
        return false;
    *normal = top.normal;
    return walking_can_stand_on(walking, top.normal);
}

typedef struct Exits {
    const Walking *walking;
    Vec2 direction; // zero for each solid's shortest
    Overlap deepest;
    uint32_t deepest_id;
} Exits;

static bool find_deepest(void *context, Slot slot) {
    Exits *exits = context;
    const Walking *walking = exits->walking;
    const Traits traits = world_traits(walking->world, slot);
    // Dynamic sprites give way instead.
    if (!walking_is_blocked_by(walking, slot) || is_ledge(&traits) || traits.type == SPRITE_DYNAMIC)
        return true;
    Pose pose = world_pose(walking->world, slot);
    uint32_t id = world_id(walking->world, slot);
    Overlap overlap;
    bool overlaps = vec_is_zero(exits->direction)
                        ? shapes_mtv(walking->shape, walking->pose, traits.shape, pose, &overlap)
                        : shapes_mtv_along(walking->shape, walking->pose, traits.shape, pose,
                                           exits->direction, &overlap);
    if (overlaps && (overlap.depth > exits->deepest.depth ||
                     (overlap.depth == exits->deepest.depth && id < exits->deepest_id))) {
        exits->deepest = overlap;
        exits->deepest_id = id;
    }
    return true;
}

// Leaves one solid after another, the deepest first. Returns how many, or -1 if it is still stuck.
static int leave_solids(Walking walking, Vec2 direction, Vec2 *move) {
    Vec2 start = walking.pose.pos;
    *move = (Vec2){0, 0};
    for (int count = 0; count < MAX_EXITS; count++) {
        Exits exits = {.walking = &walking, .direction = direction};
        broad_phase_query_box(walking.world, walking_box(&walking), walking_mask(&walking),
                              find_deepest, &exits);
        if (exits.deepest_id == 0)
            return count;
        *move = vec_add_scaled(*move, exits.deepest.normal, exits.deepest.depth);
        walking.pose.pos = vec_add(start, *move);
    }
    return -1;
}

Vec2 walking_way_out(const Walking *walking) {
    Vec2 best;
    int count = leave_solids(*walking, (Vec2){0, 0}, &best);
    if (count == 0 || count == 1)
        return best;
    // Solids that lie side by side may each push it into the other, so try going straight too.
    double least = count > 0 ? vec_length(best) : INFINITY;
    Vec2 direction = vec_is_zero(walking->up) ? (Vec2){0, -1} : walking->up;
    for (int turn = 0; turn < 4; turn++, direction = vec_perp(direction)) {
        Vec2 move;
        if (leave_solids(*walking, direction, &move) >= 0 && vec_length(move) < least) {
            best = move;
            least = vec_length(move);
        }
    }
    return least < INFINITY ? best : (Vec2){0, 0};
}

typedef struct Shoves {
    const Walking *walking;
    Path path;
    Box range;
    uint32_t after_id, id;
    WalkHit hit;
    double push;
} Shoves;

static bool find_shove(void *context, Slot slot) {
    Shoves *shoves = context;
    const Walking *walking = shoves->walking;
    const Traits traits = world_traits(walking->world, slot);
    uint32_t id = world_id(walking->world, slot);
    if (traits.type != SPRITE_KINEMATIC || traits.walks || id <= shoves->after_id ||
        (shoves->id != 0 && id > shoves->id) || !walking_is_blocked_by(walking, slot))
        return true;
    // How far its material has come, at the place where the walker is.
    Vec2 local = pose_undo(world_pose(walking->world, slot), walking->pose.pos);
    Vec2 shift = vec_sub(pose_apply(world_pose(walking->world, slot), local),
                         pose_apply(world_pose_before(walking->world, slot), local));
    Hit hit;
    if (vec_is_zero(shift) || !sweep_against(walking, &shoves->path, slot, shift, &hit) ||
        !box_meets(shoves->range,
                   box_placed(traits.shape->bounds, world_pose(walking->world, slot))))
        return true;
    shoves->id = id;
    shoves->hit = (WalkHit){.slot = slot, .hit = hit};
    shoves->push = vec_dot(vec_sub(shift, shoves->path.shift), hit.normal) * (1 - hit.fraction);
    return true;
}

bool walking_next_shove(const Walking *walking, Vec2 from, uint32_t after_id, WalkHit *hit,
                        double *push) {
    Shoves shoves = {walking, path_straight(from, walking->angle, vec_sub(walking->pose.pos, from)),
                     .after_id = after_id};
    // The index knows where sprites have got to, and a fast one is past the walker by now.
    shoves.range = box_grow(walking_box(walking), SHOVE_RANGE * box_extent(walking->shape->bounds));
    broad_phase_query_box(walking->world, shoves.range, walking_mask(walking), find_shove, &shoves);
    *hit = shoves.hit;
    *push = shoves.push;
    return shoves.id != 0;
}
