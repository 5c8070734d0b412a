#include "dynamics/continuous/toi_queue.h"

#include "dynamics/walker/contact_order.h"
#include "world/internal.h"

// Fractions of the tick that differ by less than this share differ by rounding.
#define SAME_MOMENT 0x1p-20

static uint8_t bounces_of(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move ? move->bounces : 0;
}

static bool is_sooner(const ToiEvent *one, const ToiEvent *other) {
    double when = one->toi.hit.fraction;
    return when != other->toi.hit.fraction ? when < other->toi.hit.fraction : one->key < other->key;
}

bool toi_queue_push(World *world, ToiQueue *queue, const TimeOfImpact *toi) {
    if (queue->count == queue->capacity) {
        ToiEvent *events;
        queue->capacity = 2 * queue->capacity + 16;
        if (!arena_array(world->heap, &world->arena, events, queue->capacity))
            return false;
        for (size_t i = 0; i < queue->count; i++)
            events[i] = queue->events[i];
        queue->events = events;
    }
    ToiEvent event = {*toi, walker_contacts_key(world, toi->a, toi->b), bounces_of(world, toi->a),
                      bounces_of(world, toi->b)};
    size_t at = queue->count++;
    for (; at > 0 && is_sooner(&event, &queue->events[(at - 1) / 2]); at = (at - 1) / 2)
        queue->events[at] = queue->events[(at - 1) / 2];
    queue->events[at] = event;
    return true;
}

static ToiEvent take_soonest(ToiQueue *queue) {
    ToiEvent *events = queue->events;
    ToiEvent soonest = events[0];
    const ToiEvent *last = &events[--queue->count];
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

// NULL if none is left.
static const TimeOfImpact *peek(const World *world, ToiQueue *queue) {
    for (; queue->count > 0; take_soonest(queue)) {
        const ToiEvent *event = queue->events;
        if (event->bounces_a == bounces_of(world, event->toi.a) &&
            event->bounces_b == bounces_of(world, event->toi.b))
            return &event->toi;
    }
    return NULL;
}

bool toi_queue_pop(const World *world, ToiQueue *queue, TimeOfImpact *toi) {
    if (!peek(world, queue))
        return false;
    *toi = take_soonest(queue).toi;
    return true;
}

bool toi_queue_pop_twin(const World *world, ToiQueue *queue, const TimeOfImpact *first,
                        TimeOfImpact *twin) {
    const TimeOfImpact *next = peek(world, queue);
    if (!next || next->hit.fraction > first->hit.fraction * (1 + SAME_MOMENT) ||
        !(world_flags(world, first->b) & world_flags(world, next->b) & IS_DYNAMIC))
        return false;
    int shared = (next->a == first->a) + (next->a == first->b) + (next->b == first->a) +
                 (next->b == first->b);
    return shared == 1 && toi_queue_pop(world, queue, twin);
}
