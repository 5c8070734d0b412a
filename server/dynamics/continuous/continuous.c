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
#include "dynamics/continuous/toi_impacts.h"
#include "dynamics/continuous/toi_queue.h"

enum {
    MOST_BOUNCES = 16,

    // Work is counted from the state alone, in the sweeps' own units of a few nanoseconds.
    NEIGHBOUR_WORK = 16,
    PREDICTION_WORK = 256,
    IMPACT_WORK = 512,
    BASE_WORK = 1 << 18,
    WORK_PER_BODY = 768,

    // The boxes round many long paths would all meet one another. So where more bodies than this
    // travel far, paths enter the broad phase in stages, each longer than the last.
    FEW_LONG_PATHS = 32,
    LONG_PATH_REACHES = 16,
    FIRST_STAGE_REACHES = 2,
    STAGE_GROWTH = 8,
};

// A body with no bounces left still goes on if an impact changes its velocity by less than this
// share, so that a plough is not held up by gravel.
#define SLIGHT_CHANGE 0.0625
// A change of less than this share is none.
#define NO_CHANGE 0x1p-16

typedef struct Continuous {
    World *world;
    ToiFilter filter;
    ToiQueue queue;
    ToiFragile fragile;
    ToiImpacts impacts;
    int64_t work, allowance;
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

// `work` may be NULL.
static bool predict(Continuous *tick, Slot a, Slot b, int64_t *work) {
    World *world = tick->world;
    TimeOfImpact toi;
    if (!(can_bounce(world, a) || can_bounce(world, b)) || pair_is_exempt(world, a, b) ||
        pair_is_riding(world, a, b) || !time_of_impact_find(world, a, b, &toi, work))
        return true;
    tick->work += PREDICTION_WORK;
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
    if ((world_flags(world, other) & IS_DYNAMIC) &&
        box_meets(tick->path_box, (Box){centre, centre}))
        tick->work += NEIGHBOUR_WORK;
    return !toi_filter_is_fast(&tick->filter, slot, other) ||
           !world_pair_meets(world, slot, other) || predict(tick, slot, other, &tick->work);
}

static bool search_new_path(Continuous *tick, Slot slot) {
    World *world = tick->world;
    tick->searcher = slot;
    tick->path_box = moves_last_segment_box(world, slot);
    return broad_phase_query_box(world, tick->path_box, world_profile(world, slot)->mask,
                                 predict_with_searcher, tick);
}

// How far a body would go in a whole tick on its present path, in its own reaches.
static double reaches_per_tick(const Continuous *tick, size_t move) {
    const World *world = tick->world;
    Slot slot = world->moves.all.items[move].slot;
    const Sweep *sweep = &tick->filter.sweeps[move + 1];
    if (!(world_flags(world, slot) & IS_DYNAMIC))
        return 0;
    return (fabsf(sweep->shift_x) + fabsf(sweep->shift_y)) / world->sprites.header[slot].reach;
}

// Starts a new segment at the present moment.
static bool redirect(Continuous *tick, Slot slot, MoveProgress progress, Vec2 shift, double turn) {
    World *world = tick->world;
    Move *move = world_move(world, slot);
    if (!moves_add_bounce(world, move, tick->now))
        return false;
    // A new proxy has its pairs found again, which only the box round a long path is worth.
    bool was_long =
        tick->horizon < 1 || reaches_per_tick(tick, world->sprites.move[slot]) > LONG_PATH_REACHES;
    move->progress = progress;
    moves_advance(world, move, shift, turn);
    toi_filter_update(&tick->filter, slot);
    (was_long ? broad_phase_refit_proxy : broad_phase_update_proxy)(world, slot);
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

// Of the speed of any of its points.
static double speed_change(const World *world, Slot slot, const Motion *before) {
    const Motion *after = &world->sprites.motion[slot];
    return vec_length(vec_sub(after->vel, before->vel)) +
           fabs(after->spin - before->spin) * world->sprites.mass_data[slot].turn_radius;
}

// A body that keeps its path must end near its true line of travel, or its angular momentum would
// change by the distance between the two.
static bool changed_slightly(const World *world, Slot slot, const Motion *before, double left_s) {
    const Motion *after = &world->sprites.motion[slot];
    double radius = world->sprites.mass_data[slot].turn_radius;
    double change = speed_change(world, slot, before);
    double speed = vec_length(before->vel);
    return change < SLIGHT_CHANGE * (speed + fabs(before->spin) * radius) &&
           fabs(vec_cross(before->vel, after->vel)) * left_s <=
               SLIGHT_CHANGE * speed * world->sprites.header[slot].reach;
}

// Whether a body would set out on the very path that it is on, and so have the same impact again
// until it has no bounces left.
static bool is_stalled(const Continuous *tick, Slot slot, Slot other, const Motion *before) {
    const World *world = tick->world;
    return !(world_flags(world, other) & IS_DYNAMIC) && world_move(world, slot)->bounces > 0 &&
           moves_last_bounce(world, slot) == tick->now &&
           speed_change(world, slot, before) <= NO_CHANGE * vec_length(before->vel);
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
    if (is_free && move->bounces < MOST_BOUNCES && tick->work < tick->allowance &&
        !is_stalled(tick, slot, other, before))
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

// A sprite that takes part in the impacts of one moment.
typedef struct Party {
    Slot slot, other;
    bool bounces, has_new_path;
    Motion before;
} Party;

static size_t add_party(const World *world, Party *parties, size_t count, Slot slot, Slot other) {
    for (size_t i = 0; i < count; i++)
        if (parties[i].slot == slot)
            return count;
    parties[count] =
        (Party){slot, other, can_bounce(world, slot), false, world->sprites.motion[slot]};
    return count + 1;
}

// Takes one impact, or two that a body has at one moment.
static bool resolve(Continuous *tick, const TimeOfImpact *tois, size_t count) {
    World *world = tick->world;
    Party parties[3];
    size_t party_count = 0;
    for (const TimeOfImpact *toi = tois; toi < tois + count; toi++) {
        party_count = add_party(world, parties, party_count, toi->a, toi->b);
        party_count = add_party(world, parties, party_count, toi->b, toi->a);
        if (!wake(tick, toi->a) || !wake(tick, toi->b))
            return false;
        tick->work += IMPACT_WORK;
    }
    tick->now = tois[0].hit.fraction;
    if (!toi_impacts_apply(world, &tick->impacts, tois, count))
        return false;
    for (Party *party = parties; party < parties + party_count; party++)
        if (party->bounces &&
            !send_on(tick, party->slot, party->other, &party->before, &party->has_new_path))
            return false;
    tick->searched = NO_SLOT;
    for (const Party *party = parties; party < parties + party_count; party++) {
        if (party->has_new_path && !search_new_path(tick, party->slot))
            return false;
        tick->searched = party->has_new_path ? party->slot : NO_SLOT;
    }
    return true;
}

static bool resolve_queue(Continuous *tick) {
    World *world = tick->world;
    for (TimeOfImpact tois[2]; toi_queue_pop(world, &tick->queue, &tois[0]);) {
        size_t found = toi_queue_pop_twin(world, &tick->queue, &tois[0], &tois[1]) ? 2 : 1;
        size_t count = 0;
        for (size_t i = 0; i < found; i++) {
            bool is_void;
            if (!toi_fragile_take(world, &tick->fragile, &tois[i], &is_void))
                return false;
            tois[count] = tois[i];
            count += !is_void;
        }
        if (count > 0 && !resolve(tick, tois, count))
            return false;
    }
    return true;
}

static bool predict_fast_pairs(Continuous *tick) {
    const PairArray *pairs = &tick->world->broad_phase.pairs;
    const uint64_t *fast = toi_filter_pairs(&tick->filter);
    for (size_t first = 0; fast && first < pairs->count; first += 64) {
        for (uint64_t bits = fast[first / 64]; bits != 0; bits &= bits - 1) {
            const Pair *pair = &pairs->items[first + (size_t)__builtin_ctzll(bits)];
            if (!predict(tick, pair->a, pair->b, NULL))
                return false;
        }
    }
    return fast != NULL;
}

static bool predict_pressed_contacts(Continuous *tick) {
    const Contacts *contacts = &tick->world->contacts;
    for (size_t i = 0; i < contacts->anchored.count; i++) {
        const Contact *contact = &contacts->list.items[contacts->anchored.items[i]];
        if (((world_flags(tick->world, contact->a) | world_flags(tick->world, contact->b)) &
             IS_MOVING) &&
            toi_filter_is_pressed(&tick->filter, contact) &&
            !predict(tick, contact->a, contact->b, NULL))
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
    return (predict_fast_pairs(tick) && predict_pressed_contacts(tick) && resolve_queue(tick)) ||
           error_out_of_memory(error);
}

static double next_horizon(const Continuous *tick) {
    size_t long_paths = 0;
    double longest = 0;
    for (size_t i = 0; tick->world->moves.any_swept && i < tick->world->moves.all.count; i++) {
        double reaches = reaches_per_tick(tick, i);
        long_paths += reaches > LONG_PATH_REACHES;
        longest = real_max(longest, reaches);
    }
    if (long_paths <= FEW_LONG_PATHS)
        return 1;
    // Whole powers of two make the hidden share exact.
    double horizon = tick->horizon > 0 ? STAGE_GROWTH * tick->horizon : 0x1p-40;
    while (2 * horizon * longest <= FIRST_STAGE_REACHES)
        horizon *= 2;
    return real_min(horizon, 1);
}

// With no work left, a long path that has met a body already would only meet more.
static bool stop_long_paths(Continuous *tick) {
    const Moves *moves = &tick->world->moves;
    tick->now = tick->horizon;
    for (size_t i = 0; tick->work >= tick->allowance && i < moves->all.count; i++)
        if (moves->all.items[i].bounces > 0 && moves->all.items[i].progress == MOVE_FREE &&
            reaches_per_tick(tick, i) > LONG_PATH_REACHES &&
            !redirect(tick, moves->all.items[i].slot, MOVE_WAITING, (Vec2){0, 0}, 0))
            return false;
    return true;
}

bool continuous_resolve(World *world, Error *error) {
    if (world->sprites.dynamic_count == 0) {
        broad_phase_update_moved(world);
        return true;
    }
    Continuous tick = {.world = world,
                       .allowance =
                           BASE_WORK + (int64_t)WORK_PER_BODY * world->sprites.dynamic_count};
    if (!toi_filter_create(world, &tick.filter) || !contacts_list_anchored(world))
        return error_out_of_memory(error);
    bool resolved = true;
    while (resolved && tick.horizon < 1) {
        tick.horizon = next_horizon(&tick);
        resolved = run_stage(&tick, error) &&
                   (tick.horizon == 1 || stop_long_paths(&tick) || error_out_of_memory(error));
    }
    world->moves.hidden_share = 0;
    return resolved;
}
