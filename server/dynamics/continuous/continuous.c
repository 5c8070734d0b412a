// The solver has put each body at the end of a straight path. Here the impacts on those paths are
// taken in order of time: the pair is put back to that moment, gets its impulse, and goes on along
// new paths, which are searched in turn.
//
// That could go on for ever, so a body has a number of bounces, and the tick an allowance of work.
// Past either, a body loses time instead: it waits at its next impact for the next tick, and keeps
// its velocity. That keeps momentum and energy, and never lets it through a wall.
#include "dynamics/continuous/continuous.h"

#include "dynamics/continuous/toi_filter.h"
#include "dynamics/continuous/toi_fragile.h"
#include "dynamics/continuous/toi_manifold.h"
#include "dynamics/continuous/toi_queue.h"
#include "dynamics/impacts/impact_solver.h"

enum {
    MOST_BOUNCES = 16,

    // Work is counted in looks at a neighbour, from the state alone.
    PREDICTION_WORK = 32,
    IMPACT_WORK = 64,
    BASE_WORK = 1 << 15,
    WORK_PER_BODY = 128,

    // The boxes round many long paths would all meet one another. So where more bodies than this
    // travel far, paths enter the broad phase in stages, each longer than the last.
    FEW_LONG_PATHS = 32,
    LONG_PATH_SIZES = 8,
    STAGE_GROWTH = 8,
};

// A body with no bounces left still goes on if an impact changes its velocity by less than this
// share, so that a plough is not held up by gravel.
#define SLIGHT_CHANGE 0.0625

typedef struct Continuous {
    World *world;
    ToiFilter filter;
    ToiQueue queue;
    ToiFragile fragile;
    int64_t work_left;
    double now, horizon; // fractions of the tick; later impacts are left to a later stage

    // While a body looks for impacts along its new path.
    Slot searcher, searched;
    Box path_box;
} Continuous;

static bool can_bounce(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return (world_flags(world, slot) & IS_DYNAMIC) &&
           (!move || (move->progress != MOVE_WAITING && !move->escaped));
}

static bool predict(Continuous *tick, Slot a, Slot b) {
    World *world = tick->world;
    TimeOfImpact toi;
    if (!(can_bounce(world, a) || can_bounce(world, b)) || pair_is_exempt(world, a, b) ||
        pair_is_riding(world, a, b) || !time_of_impact_find(world, a, b, &toi) ||
        toi.hit.fraction < tick->now || toi.hit.fraction > tick->horizon)
        return true;
    tick->work_left -= PREDICTION_WORK;
    return toi_queue_push(world, &tick->queue, &toi);
}

static bool predict_with_searcher(void *context, Slot other) {
    Continuous *tick = context;
    const World *world = tick->world;
    Slot slot = tick->searcher;
    if (other == slot || other == tick->searched ||
        !pair_is_solid(world_flags(world, slot) | world_flags(world, other)))
        return true;
    // What the index offers is a cache, so only a body that started on the path counts as work.
    Vec2 centre =
        pose_apply(world_pose_before(world, other), world->sprites.mass_data[other].pivot);
    tick->work_left -= (world_flags(world, other) & IS_DYNAMIC) &&
                       box_meets(tick->path_box, (Box){centre, centre});
    return !toi_filter_is_fast(&tick->filter, slot, other) ||
           !world_pair_meets(world, slot, other) || predict(tick, slot, other);
}

static bool search_new_path(Continuous *tick, Slot slot) {
    World *world = tick->world;
    tick->searcher = slot;
    tick->path_box = moves_last_segment_box(world, slot);
    return broad_phase_query_box(world, tick->path_box, world_profile(world, slot)->mask,
                                 predict_with_searcher, tick);
}

// Starts a new segment at the present moment.
static bool redirect(Continuous *tick, Slot slot, MoveProgress progress, Vec2 shift, double turn) {
    World *world = tick->world;
    Move *move = world_move(world, slot);
    if (!moves_add_bounce(world, move, tick->now))
        return false;
    move->progress = progress;
    moves_advance(world, move, shift, turn);
    toi_filter_update(&tick->filter, slot);
    broad_phase_refit_proxy(world, slot);
    return true;
}

// A body that waited on a moving wall would be left behind it, so it moves with it instead.
static bool carry(Continuous *tick, Slot slot, Slot wall) {
    const World *world = tick->world;
    Path path = moves_path(world, wall, tick->now, 1);
    Vec2 centre = moves_path(world, slot, tick->now, tick->now).start;
    Vec2 arm = vec_sub(centre, path.start);
    Vec2 shift = vec_add(path.shift, vec_sub(rot_apply(rot_of(path.turn), arm), arm));
    return redirect(tick, slot, MOVE_CARRIED, shift,
                    world->sprites.mass_data[slot].inverse_moment > 0 ? path.turn : 0);
}

// A body that keeps its path must end near its true line of travel, or its angular momentum would
// change by the distance between the two.
static bool changed_slightly(const World *world, Slot slot, const Motion *before, double left_s) {
    const Motion *after = &world->sprites.motion[slot];
    double radius = world->sprites.mass_data[slot].turn_radius;
    double change =
        vec_length(vec_sub(after->vel, before->vel)) + fabs(after->spin - before->spin) * radius;
    double speed = vec_length(before->vel);
    return change < SLIGHT_CHANGE * (speed + fabs(before->spin) * radius) &&
           fabs(vec_cross(before->vel, after->vel)) * left_s <=
               SLIGHT_CHANGE * speed * world->sprites.header[slot].reach;
}

// Sends a body on from an impact with `other`. `has_new_path` tells whether it must search again.
static bool send_on(Continuous *tick, Slot slot, Slot other, const Motion *before,
                    bool *has_new_path) {
    const World *world = tick->world;
    const Move *move = world_move(world, slot);
    const Motion *motion = &world->sprites.motion[slot];
    uint32_t other_flags = world_flags(world, other);
    // What is about to be removed must not ricochet into anything else.
    bool is_free = move->progress == MOVE_FREE && !world_profile(world, slot)->fragile;
    double left_s = (1 - tick->now) / world->settings.rate;
    *has_new_path = true;
    if (is_free && move->bounces < MOST_BOUNCES && tick->work_left > 0)
        return redirect(tick, slot, MOVE_FREE, vec_scale(motion->vel, left_s),
                        motion->spin * left_s);
    if (is_free && (other_flags & (IS_DYNAMIC | IS_MOVING)) == IS_MOVING)
        return carry(tick, slot, other);
    *has_new_path = false;
    if (is_free && (other_flags & IS_DYNAMIC) && changed_slightly(world, slot, before, left_s))
        return true;
    return redirect(tick, slot, MOVE_WAITING, (Vec2){0, 0}, 0);
}

static bool wake(Continuous *tick, Slot slot) {
    if (!(world_flags(tick->world, slot) & IS_ASLEEP))
        return true;
    if (!moves_wake(tick->world, slot))
        return false;
    toi_filter_wake(&tick->filter, slot);
    return true;
}

static bool resolve(Continuous *tick, const TimeOfImpact *toi) {
    World *world = tick->world;
    bool is_void;
    if (!toi_fragile_take(world, &tick->fragile, toi, &is_void))
        return false;
    if (is_void)
        return true;
    const Slot slots[] = {toi->a, toi->b};
    const bool bouncing[] = {can_bounce(world, toi->a), can_bounce(world, toi->b)};
    const Motion before[] = {world->sprites.motion[toi->a], world->sprites.motion[toi->b]};
    if (!wake(tick, toi->a) || !wake(tick, toi->b))
        return false;
    tick->now = toi->hit.fraction;
    tick->work_left -= IMPACT_WORK;
    Impact impact = toi_impact(world, toi);
    impact_aim(world, &impact, (1 - tick->now) / world->settings.rate, 0);
    impacts_solve(world, &impact, 1);
    if (!toi_add_touch(world, toi, &impact))
        return false;

    bool has_new_path[] = {false, false};
    for (int i = 0; i < 2; i++)
        if (bouncing[i] && !send_on(tick, slots[i], slots[1 - i], &before[i], &has_new_path[i]))
            return false;
    tick->searched = NO_SLOT;
    for (int i = 0; i < 2; i++) {
        if (has_new_path[i] && !search_new_path(tick, slots[i]))
            return false;
        tick->searched = has_new_path[i] ? slots[i] : NO_SLOT;
    }
    return true;
}

static bool predict_fast_pairs(Continuous *tick) {
    const World *world = tick->world;
    const PairArray *pairs = &world->broad_phase.pairs;
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        uint32_t a = world_flags(world, pair->a);
        uint32_t b = world_flags(world, pair->b);
        bool may_be_fast = !(a & b & IS_DYNAMIC) || ((a | b) & (IS_SWEPT | IS_LEDGE));
        if (may_be_fast && ((a | b) & IS_MOVING) && pair_is_solid(a | b) &&
            toi_filter_is_fast(&tick->filter, pair->a, pair->b) && !predict(tick, pair->a, pair->b))
            return false;
    }
    return true;
}

static bool predict_pressed_contacts(Continuous *tick) {
    const Contacts *contacts = &tick->world->contacts;
    for (size_t i = 0; i < contacts->anchored.count; i++) {
        const Contact *contact = &contacts->list.items[contacts->anchored.items[i]];
        if (toi_filter_is_pressed(&tick->filter, contact) && !predict(tick, contact->a, contact->b))
            return false;
    }
    return true;
}

static bool run_stage(Continuous *tick, Error *error) {
    World *world = tick->world;
    world->moves.hidden_share = 1 - tick->horizon;
    broad_phase_update_moved(world);
    if (!pairs_update(world, error))
        return false;
    if (!predict_fast_pairs(tick) || !predict_pressed_contacts(tick))
        return error_out_of_memory(error);
    for (TimeOfImpact toi; toi_queue_pop(world, &tick->queue, &toi);)
        if (!resolve(tick, &toi))
            return error_out_of_memory(error);
    return true;
}

// The share of the tick in which no body travels far; or 1, if few do.
static double first_horizon(const Continuous *tick) {
    const World *world = tick->world;
    size_t long_paths = 0;
    double longest = 0;
    for (size_t i = 0; world->moves.any_swept && i < world->moves.all.count; i++) {
        Slot slot = world->moves.all.items[i].slot;
        const Sweep *sweep = &tick->filter.sweeps[i + 1];
        double sizes =
            (fabsf(sweep->shift_x) + fabsf(sweep->shift_y)) / world->sprites.header[slot].reach;
        if (!(world_flags(world, slot) & IS_DYNAMIC) || sizes <= 2 * LONG_PATH_SIZES)
            continue;
        long_paths++;
        longest = real_max(longest, sizes);
    }
    return long_paths > FEW_LONG_PATHS ? real_max(2 * LONG_PATH_SIZES / longest, 0x1p-30) : 1;
}

bool continuous_resolve(World *world, Error *error) {
    if (world->sprites.dynamic_count == 0) {
        broad_phase_update_moved(world);
        return true;
    }
    Continuous tick = {.world = world,
                       .work_left =
                           BASE_WORK + (int64_t)WORK_PER_BODY * world->sprites.dynamic_count};
    if (!toi_filter_create(world, &tick.filter) || !contacts_list_anchored(world))
        return error_out_of_memory(error);
    tick.horizon = first_horizon(&tick);
    while (run_stage(&tick, error)) {
        if (tick.horizon == 1)
            return true;
        tick.now = tick.horizon;
        tick.horizon = real_min(STAGE_GROWTH * tick.horizon, 1);
    }
    world->moves.hidden_share = 0;
    return false;
}
