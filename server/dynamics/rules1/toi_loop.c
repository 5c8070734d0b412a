#include "dynamics/rules1/toi_loop.h"

#include "dynamics/continuous/toi_manifold.h"
#include "dynamics/continuous/toi_queue.h"
#include "dynamics/rules1/impact_rounds.h"
#include "world/internal.h"

enum {
    // After this many in one tick, a body waits where it is for the next. It keeps its velocity.
    MOST_BOUNCES = 16,
    // In a crowd, each bounce foresees an impact with every other body. Once a tick has foreseen
    // this many, and some more for each body, a body's next bounce is its last.
    CROWD_EVENTS = 1 << 20,
    EVENTS_PER_BODY = 4 * MOST_BOUNCES,
};

typedef struct Queue {
    World *world;
    ToiQueue events;
    size_t predicted; // all are real impacts, so the broad phase cannot change their number
    Slot searcher, searched;
} Queue;

static bool can_bounce(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return (world_flags(world, slot) & IS_DYNAMIC) &&
           (!move || (move->bounces < MOST_BOUNCES && !move->escaped));
}

// How far the pair may move against each other and still be left to the solver.
static double safe_travel(const World *world, Slot a, Slot b) {
    const MassData *mass_data = world->sprites.mass_data;
    if (!(world_flags(world, b) & IS_DYNAMIC) && moves_last_bounce(world, a) > 0)
        return 0;
    // A body that sank into a ledge would meet the next one in a row from its side, and fall
    // through.
    if (world_flags(world, b) & IS_LEDGE)
        return 0;
    return world_flags(world, b) & (IS_DYNAMIC | IS_SWEPT)
               ? real_min(mass_data[a].half_thickness, mass_data[b].half_thickness)
               : mass_data[a].half_thickness;
}

static bool is_fast(const World *world, Slot a, Slot b) {
    const MassData *mass_data = world->sprites.mass_data;
    time_of_impact_order(world, &a, &b);
    double from = real_max(moves_last_bounce(world, a), moves_last_bounce(world, b));
    Path path_a = moves_path(world, a, from, 1);
    Path path_b = moves_path(world, b, from, 1);
    double travel = vec_length(vec_sub(path_a.shift, path_b.shift)) +
                    fabs(path_a.turn) * mass_data[a].turn_radius +
                    fabs(path_b.turn) * mass_data[b].turn_radius;
    return travel > safe_travel(world, a, b);
}

static bool predict(Queue *queue, Slot a, Slot b) {
    World *world = queue->world;
    TimeOfImpact toi;
    if (!pair_is_solid(world_flags(world, a) | world_flags(world, b)) ||
        !(can_bounce(world, a) || can_bounce(world, b)) || pair_is_exempt(world, a, b) ||
        !is_fast(world, a, b) || !time_of_impact_find(world, a, b, &toi, NULL))
        return true;
    queue->predicted++;
    return toi_queue_push(world, &queue->events, &toi);
}

static bool predict_with_searcher(void *context, uint32_t other) {
    Queue *queue = context;
    return other == queue->searcher || other == queue->searched ||
           predict(queue, queue->searcher, other);
}

// Sends a body on from the impact, at its new velocity.
static bool redirect(const Queue *queue, Slot slot, double fraction) {
    World *world = queue->world;
    Move *move = world_move(world, slot);
    if (!moves_add_bounce(world, move, fraction))
        return false;
    if (queue->predicted > CROWD_EVENTS + EVENTS_PER_BODY * world->sprites.dynamic_count)
        move->bounces = MOST_BOUNCES;
    const Motion *motion = &world->sprites.motion[slot];
    double left_s = move->bounces < MOST_BOUNCES ? (1 - fraction) / world->settings.rate : 0;
    moves_advance(world, move, vec_scale(motion->vel, left_s), motion->spin * left_s);
    world->sprites.header[slot].flags |= IS_SWEPT;
    broad_phase_update_proxy(world, slot);
    return true;
}

static bool apply_impact(World *world, const TimeOfImpact *toi) {
    Impact impact = toi_impact(world, toi);
    rules1_impact_aim(world, &impact, (1 - toi->hit.fraction) / world->settings.rate);
    rules1_impacts_absorb(world, &impact, 1);
    rules1_impacts_rebound(world, &impact, 1);
    return toi_add_touch(world, toi, &impact);
}

static bool resolve(Queue *queue, const TimeOfImpact *toi) {
    World *world = queue->world;
    const Slot slots[] = {toi->a, toi->b};
    const bool bouncing[] = {can_bounce(world, toi->a), can_bounce(world, toi->b)};
    if (!moves_wake(world, toi->a) || !moves_wake(world, toi->b) || !apply_impact(world, toi))
        return false;
    for (int i = 0; i < 2; i++)
        if (bouncing[i] && !redirect(queue, slots[i], toi->hit.fraction))
            return false;
    queue->searched = NO_SLOT;
    for (int i = 0; i < 2; i++) {
        queue->searcher = slots[i];
        if (bouncing[i] &&
            !broad_phase_visit_partners(world, slots[i], predict_with_searcher, queue))
            return false;
        queue->searched = bouncing[i] ? slots[i] : NO_SLOT;
    }
    return true;
}

static bool resolve_all(World *world) {
    Queue queue = {.world = world};
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        Pair pair = world->broad_phase.pairs.items[i];
        uint32_t flags = world_flags(world, pair.a) | world_flags(world, pair.b);
        if ((flags & IS_MOVING) && (flags & (IS_SWEPT | IS_LEDGE)) &&
            !predict(&queue, pair.a, pair.b))
            return false;
    }
    for (TimeOfImpact toi; toi_queue_pop(world, &queue.events, &toi);)
        if (!resolve(&queue, &toi))
            return false;
    return true;
}

bool rules1_continuous_resolve(World *world, Error *error) {
    broad_phase_update_moved(world);
    if (world->sprites.dynamic_count == 0 ||
        !(world->moves.any_swept || world->sprites.ledge_count > 0))
        return true;
    return pairs_update(world, error) && (resolve_all(world) || error_out_of_memory(error));
}
