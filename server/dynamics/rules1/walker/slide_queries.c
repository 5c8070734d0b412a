// The queries of the rules 1 controller. Each searches the broad phase and tests whole shapes.
// Ties are broken by id, so no answer depends on the order in which sprites are found.
#include "dynamics/rules1/walker/slide_queries.h"

#include "geometry/casts/ray_cast.h"
#include "geometry/overlap/overlap.h"
#include "geometry/shapes/part.h"
#include "world/broad_phase/broad_phase_query.h"

enum {
    // Depenetration gives up after leaving this many solids.
    MAX_EXITS = 16,
    // In tolerances: how far from a corner its top is looked for.
    CORNER_PROBE = 256,
    // In the walker's extents: a sprite that ends the tick farther past it does not push it.
    PUSH_RANGE = 2,
};

// A slope of exactly max_slope is walkable, even one drawn in single precision.
#define SLOPE_SLACK 0x1p-16
// No ground is steeper than this cosine, or a step along it would be a leap.
#define STEEPEST_COSINE 0x1p-6
// A move is along a surface, not into it, within this many radians.
#define ALONG_SINE 0x1p-40

SlideWalker slide_walker_of(World *world, Slot slot, bool drop) {
    const Traits traits = world_traits(world, slot);
    SlideWalker walker = {.world = world,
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
    walker.slope_cosine = real_max(rot_of(steepest).cos - SLOPE_SLACK, STEEPEST_COSINE);
    walker.foot_depth =
        -shape_bounds_along(walker.shape, rot_undo(walker.pose.rot, walker.up)).min.x;
    return walker;
}

static bool is_ledge(const Traits *traits) {
    return !vec_is_zero(traits->one_way);
}

static bool is_blocked_by(const SlideWalker *walker, Slot slot) {
    const Traits traits = world_traits(walker->world, slot);
    return slot != walker->exempt && !traits.sensor && !(walker->drop && is_ledge(&traits)) &&
           world_pair_meets(walker->world, walker->slot, slot);
}

static Box walker_box(const SlideWalker *walker) {
    return box_placed(walker->shape->bounds, walker->pose);
}

static uint32_t walker_mask(const SlideWalker *walker) {
    return world_traits(walker->world, walker->slot).mask;
}

// Sweeps the walker against a sprite that comes to where it is by `shift`.
static bool sweep_against(const SlideWalker *walker, const Path *path, Slot slot, Vec2 shift,
                          Hit *hit) {
    const Traits traits = world_traits(walker->world, slot);
    Pose pose = world_pose(walker->world, slot);
    Vec2 facing = ledge_facing(traits.one_way, pose.rot);
    Path other =
        path_straight(vec_sub(pose.pos, shift), world_motion(walker->world, slot).angle, shift);
    if (!shapes_sweep_ledge(walker->shape, path, traits.shape, &other, facing, hit))
        return false;
    // A walker may always leave an overlap, or go along one.
    Vec2 closing = vec_sub(shift, path->shift);
    if (vec_dot(closing, hit->normal) <= ALONG_SINE * vec_length(closing))
        return false;
    if (!is_ledge(&traits))
        return true;
    // A one-way floor is no wall, and does not catch the upper parts of a concave walker.
    if (slide_is_walkable(walker, facing) && !slide_is_walkable(walker, hit->normal))
        return false;
    return shape_is_convex(walker->shape) ||
           !shapes_overlap(walker->shape, path_pose(path, 0), traits.shape, path_pose(&other, 0));
}

typedef struct Cast {
    const SlideWalker *walker;
    Path path;
    double time_quantum; // hits whose fractions round to one multiple of this are simultaneous
    double first;        // the least fraction of any
    WalkHit best;
} Cast;

// Of hits at the same time, the most head-on wins: the floor, not the side of its next box.
static bool hit_is_better(const Cast *cast, const WalkHit *hit) {
    const WalkHit *best = &cast->best;
    if (best->slot == NO_SLOT)
        return true;
    double later = floor(hit->hit.fraction / cast->time_quantum) -
                   floor(best->hit.fraction / cast->time_quantum);
    if (later != 0)
        return later < 0;
    double less_direct =
        vec_dot(hit->hit.normal, cast->path.shift) - vec_dot(best->hit.normal, cast->path.shift);
    if (less_direct != 0)
        return less_direct < 0;
    return world_id(cast->walker->world, hit->slot) < world_id(cast->walker->world, best->slot);
}

static double cast_at(void *context, Slot slot) {
    Cast *cast = context;
    WalkHit hit = {.slot = slot};
    if (is_blocked_by(cast->walker, slot) &&
        sweep_against(cast->walker, &cast->path, slot, (Vec2){0, 0}, &hit.hit)) {
        cast->first = real_min(cast->first, hit.hit.fraction);
        if (hit_is_better(cast, &hit))
            cast->best = hit;
    }
    return real_min(cast->first + 2 * cast->time_quantum, 1);
}

bool slide_cast(const SlideWalker *walker, Vec2 shift, WalkHit *hit) {
    double length = vec_length(shift);
    if (length == 0)
        return false;
    Cast cast = {walker,
                 path_straight(walker->pose.pos, walker->angle, shift),
                 walker->tolerance / length,
                 1,
                 {.slot = NO_SLOT}};
    broad_phase_cast(walker->world, walker_box(walker), shift, walker_mask(walker), cast_at, &cast);
    *hit = cast.best;
    hit->hit.fraction = cast.first;
    return hit->slot != NO_SLOT;
}

bool slide_ground_normal(const SlideWalker *walker, const WalkHit *hit, Vec2 *normal) {
    *normal = hit->hit.normal;
    if (slide_is_walkable(walker, *normal))
        return true;
    // A round foot can rest on the corner of a step, where the normal is the foot's own.
    double rise = vec_dot(*normal, walker->up);
    if (rise < STEEPEST_COSINE ||
        slide_height_of(walker, hit->hit.point) > walker->step + walker->tolerance)
        return false;
    const Shape *shape = world_shape(walker->world, hit->slot);
    double reach = CORNER_PROBE * real_max(walker->tolerance, shape_point_tolerance(shape));
    Vec2 inward = vec_unit(vec_sub(vec_scale(walker->up, rise), *normal));
    Vec2 from = vec_add_scaled(hit->hit.point, vec_add_scaled(inward, walker->up, 4), reach);
    Ray ray = ray_of(from, vec_scale(walker->up, -8 * reach));
    Hit top;
    if (!shape_ray(shape, world_pose(walker->world, hit->slot), &ray, &top) || top.fraction == 0)
        return false;
    *normal = top.normal;
    return slide_is_walkable(walker, top.normal);
}

typedef struct OverlapSearch {
    const SlideWalker *walker;
    Vec2 direction; // zero for each solid's shortest
    Overlap deepest;
    uint32_t deepest_id;
} OverlapSearch;

static bool find_deepest(void *context, Slot slot) {
    OverlapSearch *search = context;
    const SlideWalker *walker = search->walker;
    const Traits traits = world_traits(walker->world, slot);
    // The solver resolves overlaps with dynamic sprites.
    if (!is_blocked_by(walker, slot) || is_ledge(&traits) || traits.type == SPRITE_DYNAMIC)
        return true;
    Pose pose = world_pose(walker->world, slot);
    uint32_t id = world_id(walker->world, slot);
    Overlap overlap;
    bool overlaps = vec_is_zero(search->direction)
                        ? shapes_mtv(walker->shape, walker->pose, traits.shape, pose, &overlap)
                        : shapes_mtv_along(walker->shape, walker->pose, traits.shape, pose,
                                           search->direction, &overlap);
    if (overlaps && (overlap.depth > search->deepest.depth ||
                     (overlap.depth == search->deepest.depth && id < search->deepest_id))) {
        search->deepest = overlap;
        search->deepest_id = id;
    }
    return true;
}

// Leaves one solid after another, the deepest first. Returns how many, or -1 if it is still stuck.
static int leave_solids(SlideWalker walker, Vec2 direction, Vec2 *move) {
    Vec2 start = walker.pose.pos;
    *move = (Vec2){0, 0};
    for (int count = 0; count < MAX_EXITS; count++) {
        OverlapSearch search = {.walker = &walker, .direction = direction};
        broad_phase_query_box(walker.world, walker_box(&walker), walker_mask(&walker), find_deepest,
                              &search);
        if (search.deepest_id == 0)
            return count;
        *move = vec_add_scaled(*move, search.deepest.normal, search.deepest.depth);
        walker.pose.pos = vec_add(start, *move);
    }
    return -1;
}

Vec2 slide_depenetration(const SlideWalker *walker) {
    Vec2 best;
    int count = leave_solids(*walker, (Vec2){0, 0}, &best);
    if (count == 0 || count == 1)
        return best;
    // Solids that lie side by side may each push it into the other, so try going straight too.
    double least = count > 0 ? vec_length(best) : INFINITY;
    Vec2 direction = vec_is_zero(walker->up) ? (Vec2){0, -1} : walker->up;
    for (int turn = 0; turn < 4; turn++, direction = vec_perp(direction)) {
        Vec2 move;
        if (leave_solids(*walker, direction, &move) >= 0 && vec_length(move) < least) {
            best = move;
            least = vec_length(move);
        }
    }
    return least < INFINITY ? best : (Vec2){0, 0};
}

typedef struct PushSearch {
    const SlideWalker *walker;
    Path path;
    Box range;
    uint32_t after_id, id;
    WalkHit hit;
    double push;
} PushSearch;

static bool find_push(void *context, Slot slot) {
    PushSearch *search = context;
    const SlideWalker *walker = search->walker;
    const Traits traits = world_traits(walker->world, slot);
    uint32_t id = world_id(walker->world, slot);
    if (traits.type != SPRITE_KINEMATIC || traits.walks || id <= search->after_id ||
        (search->id != 0 && id > search->id) || !is_blocked_by(walker, slot))
        return true;
    // The pusher's displacement at the walker's position.
    Vec2 local = pose_undo(world_pose(walker->world, slot), walker->pose.pos);
    Vec2 shift = vec_sub(pose_apply(world_pose(walker->world, slot), local),
                         pose_apply(world_pose_before(walker->world, slot), local));
    Hit hit;
    if (vec_is_zero(shift) || !sweep_against(walker, &search->path, slot, shift, &hit) ||
        !box_meets(search->range,
                   box_placed(traits.shape->bounds, world_pose(walker->world, slot))))
        return true;
    search->id = id;
    search->hit = (WalkHit){.slot = slot, .hit = hit};
    search->push = vec_dot(vec_sub(shift, search->path.shift), hit.normal) * (1 - hit.fraction);
    return true;
}

bool slide_next_push(const SlideWalker *walker, Vec2 from, uint32_t after_id, WalkHit *hit,
                     double *push) {
    PushSearch search = {walker,
                         path_straight(from, walker->angle, vec_sub(walker->pose.pos, from)),
                         .after_id = after_id};
    // The broad phase has final poses, and a fast pusher is past the walker by now.
    search.range = box_grow(walker_box(walker), PUSH_RANGE * box_extent(walker->shape->bounds));
    broad_phase_query_box(walker->world, search.range, walker_mask(walker), find_push, &search);
    *hit = search.hit;
    *push = search.push;
    return search.id != 0;
}
