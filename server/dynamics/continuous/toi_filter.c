#include "dynamics/continuous/toi_filter.h"

#include "dynamics/continuous/time_of_impact.h"

#include <string.h>

// Two bodies that each bear on this many others are in a crowd,
#define CROWD_NEIGHBOURS 2
// where they are swept only once they pass each other by this many thicknesses in a tick. Their
// contacts act on them at every substep, and sweeps would cost many times the tick.
#define CROWD_THICKNESSES 4.0F

// From this restitution on, a pair is swept at a far lower speed. It would otherwise bounce from
// deep in an overlap: off its true normal, and with a push-out that adds to its energy.
#define ELASTIC 0.75F
#define ELASTIC_THICKNESSES 0.0625F

static inline uint32_t number_of(const World *world, Slot slot) {
    return world_flags(world, slot) & IS_MOVING ? world->sprites.move[slot] + 1 : 0;
}

void toi_filter_update(ToiFilter *filter, Slot slot) {
    const World *world = filter->world;
    double from = moves_last_bounce(world, slot);
    Path path = moves_path(world, slot, from, 1);
    double pace = from < 1 ? 1 / (1 - from) : 0;
    filter->sweeps[number_of(world, slot)] =
        (Sweep){(float)(path.shift.x * pace), (float)(path.shift.y * pace),
                (float)(fabs(path.turn) * pace * world->sprites.mass_data[slot].turn_radius),
                (float)(1 - from)};
}

void toi_filter_wake(ToiFilter *filter, Slot slot) {
    filter->neighbours[number_of(filter->world, slot)] = 0;
    filter->sweeps[number_of(filter->world, slot)] = (Sweep){.share = 1};
}

static void count_neighbours(ToiFilter *filter) {
    const World *world = filter->world;
    const ContactArray *list = &world->contacts.list;
    for (const Contact *contact = list->items; contact < list->items + list->count; contact++) {
        if (contact->manifolds == NO_MANIFOLD || (contact->flags & CONTACT_ANCHORED))
            continue;
        uint8_t *a = &filter->neighbours[number_of(world, contact->a)];
        uint8_t *b = &filter->neighbours[number_of(world, contact->b)];
        *a += *a < CROWD_NEIGHBOURS;
        *b += *b < CROWD_NEIGHBOURS;
    }
    filter->neighbours[0] = 0;
}

bool toi_filter_create(World *world, ToiFilter *filter) {
    const Sprites *sprites = &world->sprites;
    size_t count = world->moves.all.count + 1;
    *filter = (ToiFilter){.world = world};
    if (!arena_array(world->heap, &world->arena, filter->sweeps, count + sprites->asleep_count) ||
        !arena_array(world->heap, &world->arena, filter->neighbours, count + sprites->asleep_count))
        return false;
    memset(filter->neighbours, 0, count);
    filter->sweeps[0] = (Sweep){.share = 1};
    for (size_t i = 1; i < count; i++) {
        const Move *move = &world->moves.all.items[i - 1];
        const MassData *mass_data = &sprites->mass_data[move->slot];
        Vec2 shift = vec_sub(pose_apply(sprites->pose[move->slot], mass_data->pivot),
                             pose_apply(move->pose, mass_data->pivot));
        double turn = fabs(sprites->motion[move->slot].angle - move->motion.angle);
        filter->sweeps[i] =
            (Sweep){(float)shift.x, (float)shift.y, (float)(turn * mass_data->turn_radius), 1};
    }
    if (world->moves.any_swept)
        count_neighbours(filter);
    return true;
}

static inline bool travels_beyond(const ToiFilter *filter, Slot a, Slot b, float distance) {
    const Sweep *one = &filter->sweeps[number_of(filter->world, a)];
    const Sweep *other = &filter->sweeps[number_of(filter->world, b)];
    float share = one->share < other->share ? one->share : other->share;
    float x = (one->shift_x - other->shift_x) * share;
    float y = (one->shift_y - other->shift_y) * share;
    float slack = distance - (one->turn_reach + other->turn_reach) * share;
    return slack < 0 || x * x + y * y > slack * slack;
}

static bool bodies_are_fast(const ToiFilter *filter, Slot a, Slot b, uint32_t flags) {
    const World *world = filter->world;
    const MassData *mass_data = world->sprites.mass_data;
    float half = mass_data[a].half_thickness < mass_data[b].half_thickness
                     ? mass_data[a].half_thickness
                     : mass_data[b].half_thickness;
    if (mass_data[a].restitution >= ELASTIC || mass_data[b].restitution >= ELASTIC)
        return travels_beyond(filter, a, b, ELASTIC_THICKNESSES * 2 * half);
    bool in_crowd = filter->neighbours[number_of(world, a)] >= CROWD_NEIGHBOURS &&
                    filter->neighbours[number_of(world, b)] >= CROWD_NEIGHBOURS;
    return (flags & IS_SWEPT) &&
           travels_beyond(filter, a, b, in_crowd ? 2 * CROWD_THICKNESSES * half : half);
}

static inline bool has_bounced(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move && move->bounces > 0;
}

bool toi_filter_is_fast(const ToiFilter *filter, Slot a, Slot b) {
    const World *world = filter->world;
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    if (world_flags(world, a) & world_flags(world, b) & IS_DYNAMIC)
        return flags & IS_LEDGE ? travels_beyond(filter, a, b, 0)
                                : bodies_are_fast(filter, a, b, flags);
    Slot body = world_flags(world, a) & IS_DYNAMIC ? a : b;
    // A body that sank into a ledge would meet the next one in a row from its side, and fall
    // through. One that has bounced has no manifold that tells how deep it is.
    bool is_strict = (flags & IS_LEDGE) || has_bounced(world, body);
    return travels_beyond(filter, a, b, is_strict ? 0 : depth_limit_of(world, body));
}

bool toi_filter_is_pressed(const ToiFilter *filter, const Contact *contact) {
    const World *world = filter->world;
    float depth = 0;
    FOR_EACH_MANIFOLD (manifold, &world->contacts, contact)
        depth = -manifold_separation(manifold) > depth ? -manifold_separation(manifold) : depth;
    float room = depth_limit_of(world, contact_incident(contact)) - depth;
    return travels_beyond(filter, contact->a, contact->b, room > 0 ? room : 0) &&
           !toi_filter_is_fast(filter, contact->a, contact->b);
}
