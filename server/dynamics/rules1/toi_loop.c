#include "dynamics/rules1/toi_loop.h"

#include "dynamics/continuous/time_of_impact.h"
#include "dynamics/continuous/toi_manifold.h"
#include "dynamics/impacts/impact.h"
#include "world/internal.h"

enum {
    // After this many in one tick, a body waits where it is for the next. It keeps its velocity.
    MOST_BOUNCES = 16,
    // In a crowd, each bounce foresees an impact with every other body. Once a tick has foreseen
    // this many, and some more for each body, a body's next bounce is its last.
    CROWD_EVENTS = 1 << 20,
    EVENTS_PER_BODY = 4 * MOST_BOUNCES,
};

// A patch is used if its normal has at least this cosine with the sweep's.
#define POINTS_AGREE 0.95

typedef struct Event {
    TimeOfImpact toi;
    uint64_t key;
    uint8_t bounces_a, bounces_b; // it is void if either has bounced since
} Event;

typedef struct Queue {
    World *world;
    Event *events; // a binary heap
    size_t count, capacity;
    size_t predicted; // all are real crossings, so the broad phase cannot change their number
    Slot searcher, searched;
} Queue;

static uint8_t bounces_of(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move ? move->bounces : 0;
}

static bool can_bounce(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return (world_flags(world, slot) & IS_DYNAMIC) &&
           (!move || (move->bounces < MOST_BOUNCES && !move->escaped));
}

static bool is_sooner(const Event *one, const Event *other) {
    double when = one->toi.hit.fraction;
    return when != other->toi.hit.fraction ? when < other->toi.hit.fraction : one->key < other->key;
}

static bool queue_push(Queue *queue, const Event *event) {
    if (queue->count == queue->capacity) {
        Event *events;
        queue->capacity = 2 * queue->capacity + 16;
        if (!arena_array(queue->world->heap, &queue->world->arena, events, queue->capacity))
            return false;
        for (size_t i = 0; i < queue->count; i++)
            events[i] = queue->events[i];
        queue->events = events;
    }
    size_t at = queue->count++;
    for (; at > 0 && is_sooner(event, &queue->events[(at - 1) / 2]); at = (at - 1) / 2)
        queue->events[at] = queue->events[(at - 1) / 2];
    queue->events[at] = *event;
    return true;
}

static Event queue_pop(Queue *queue) {
    Event *events = queue->events;
    Event soonest = events[0];
    const Event *last = &events[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; child = 2 * at + 1) {
        child += child + 1 < queue->count && is_sooner(&events[child + 1], &events[child]);
        if (!is_sooner(&events[child], last))
            break;
        events[at] = events[child];
        at = child;
    }
    events[at] = *last;
    return soonest;
}

static bool predict(Queue *queue, Slot a, Slot b) {
    World *world = queue->world;
    Event event;
    if (!pair_is_solid(world_flags(world, a) | world_flags(world, b)) ||
        !(can_bounce(world, a) || can_bounce(world, b)) || pair_is_exempt(world, a, b) ||
        !time_of_impact_find(world, a, b, &event.toi))
        return true;
    event.key = pair_key(world_id(world, a), world_id(world, b));
    event.bounces_a = bounces_of(world, event.toi.a);
    event.bounces_b = bounces_of(world, event.toi.b);
    queue->predicted++;
    return queue_push(queue, &event);
}

static bool predict_with_searcher(void *context, uint32_t other) {
    Queue *queue = context;
    return other == queue->searcher || other == queue->searched ||
           predict(queue, queue->searcher, other);
}

static ImpactPoint point_at(const Path *reference, const Path *incident, Vec2 point) {
    return (ImpactPoint){.arm_a = vec_sub(point, reference->start),
                         .arm_b = vec_sub(point, incident->start)};
}

// A sweep gives one point, but a box that lands flat strikes at two.
static Impact impact_of(const World *world, const TimeOfImpact *toi) {
    const Hit *hit = &toi->hit;
    Path incident = moves_path(world, toi->a, hit->fraction, hit->fraction);
    Path reference = moves_path(world, toi->b, hit->fraction, hit->fraction);
    Impact impact = {.a = toi->b,
                     .b = toi->a,
                     .normal = hit->normal,
                     .points = {point_at(&reference, &incident, hit->point)},
                     .count = 1};
    Pose frame = path_pose(&reference, 0);
    double size = pair_size(world, toi->a, toi->b);
    PartStore stores[2];
    ContactPoints points;
    if (toi->on_internal_edge ||
        !contact_points_find(shape_part(world_shape(world, toi->b), toi->part_b, &stores[0]),
                             shape_part(world_shape(world, toi->a), toi->part_a, &stores[1]),
                             pose_relative(frame, path_pose(&incident, 0)), MARGIN_SHARE * size,
                             &points) ||
        vec_dot(rot_apply(frame.rot, points.normal), hit->normal) < POINTS_AGREE)
        return impact;
    impact.normal = rot_apply(frame.rot, points.normal);
    impact.count = 0;
    for (uint32_t i = 0; i < points.count; i++)
        if (points.separations[i] <=
            real_max(contact_points_separation(&points), 0) + SLOP_SHARE * size)
            impact.points[impact.count++] =
                point_at(&reference, &incident, pose_apply(frame, points.points[i]));
    return impact;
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
    Impact impact = impact_of(world, toi);
    toi_manifold_widen(world, toi, &impact);
    impact_aim(world, &impact, (1 - toi->hit.fraction) / world->settings.rate);
    impacts_absorb(world, &impact, 1);
    impacts_rebound(world, &impact, 1);
    return contacts_add_touch(
        world,
        (Touch){.a = toi->a,
                .b = toi->b,
                .hit = toi->hit,
                .impulse = impact_impulse(&impact),
                .has_toi = (world_flags(world, toi->a) | world_flags(world, toi->b)) & IS_SWEPT,
                .has_impulse = true,
                .bounced = impact_bounces(&impact)});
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

bool continuous_resolve(World *world) {
    Queue queue = {.world = world};
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        Pair pair = world->broad_phase.pairs.items[i];
        uint32_t flags = world_flags(world, pair.a) | world_flags(world, pair.b);
        if ((flags & IS_MOVING) && (flags & (IS_SWEPT | IS_LEDGE)) &&
            !predict(&queue, pair.a, pair.b))
            return false;
    }
    while (queue.count > 0) {
        Event event = queue_pop(&queue);
        if (event.bounces_a == bounces_of(world, event.toi.a) &&
            event.bounces_b == bounces_of(world, event.toi.b) && !resolve(&queue, &event.toi))
            return false;
    }
    return true;
}
