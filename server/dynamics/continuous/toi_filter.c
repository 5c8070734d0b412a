#include "dynamics/continuous/toi_filter.h"

#include "dynamics/continuous/time_of_impact.h"

// Two bodies in a crowd are swept only once they pass each other by this many thicknesses in a
// tick. Their contacts act on them at every substep, and sweeps would cost many times the tick.
#define CROWD_THICKNESSES 4.0F

// From this restitution on, a pair is swept at a far lower speed. It would otherwise bounce from
// deep in an overlap: off its true normal, and with a push-out that adds to its energy.
#define ELASTIC 0.75F
#define ELASTIC_THICKNESSES 0.0625F

static inline float lesser(float a, float b) {
    return a < b ? a : b;
}

// A dynamic sprite's, outside a crowd.
static inline float leeway_of(const World *world, Slot slot) {
    if (world_flags(world, slot) & IS_LEDGE)
        return 0;
    return world->sprites.mass_data[slot].restitution >= ELASTIC ? 2 * ELASTIC_THICKNESSES : 1;
}

static inline Sweep sweep_at_rest(const World *world, Slot slot) {
    return (Sweep){.share = 1,
                   .half_thickness = world->sprites.mass_data[slot].half_thickness,
                   .leeway = world_flags(world, slot) & IS_DYNAMIC ? leeway_of(world, slot) : 0};
}

static inline void set_motion(Sweep *sweep, Vec2 shift, double turn, double turn_radius) {
    sweep->shift_x = (float)shift.x;
    sweep->shift_y = (float)shift.y;
    sweep->turn = (float)turn;
    sweep->turn_reach = (float)(fabs(turn) * turn_radius);
}

void toi_filter_update(ToiFilter *filter, Slot slot) {
    const World *world = filter->world;
    double from = moves_last_bounce(world, slot);
    Path path = moves_path(world, slot, from, 1);
    double pace = from < 1 ? 1 / (1 - from) : 0;
    Sweep *sweep = toi_filter_sweep(filter, slot);
    set_motion(sweep, vec_scale(path.shift, pace), path.turn * pace,
               world->sprites.mass_data[slot].turn_radius);
    sweep->share = (float)(1 - from);
}

void toi_filter_wake(ToiFilter *filter, Slot slot) {
    *toi_filter_sweep(filter, slot) = sweep_at_rest(filter->world, slot);
}

static void find_crowds(ToiFilter *filter) {
    const World *world = filter->world;
    const ContactArray *list = &world->contacts.list;
    for (const Contact *contact = list->items; contact < list->items + list->count; contact++) {
        uint32_t counts =
            (contact->manifolds != NO_MANIFOLD) & !(contact->flags & CONTACT_ANCHORED);
        toi_filter_sweep(filter, contact->a)->neighbours += counts;
        toi_filter_sweep(filter, contact->b)->neighbours += counts;
    }
    filter->sweeps[0].neighbours = 0;
    for (Sweep *sweep = filter->sweeps; sweep <= filter->sweeps + world->moves.all.count; sweep++)
        if (sweep->neighbours >= CROWD_NEIGHBOURS && sweep->leeway == 1)
            sweep->leeway = 2 * CROWD_THICKNESSES;
}

bool toi_filter_create(World *world, ToiFilter *filter) {
    const Sprites *sprites = &world->sprites;
    size_t count = world->moves.all.count + 1;
    *filter = (ToiFilter){.world = world};
    if (!arena_array(world->heap, &world->arena, filter->sweeps, count + sprites->asleep_count))
        return false;
    filter->sweeps[0] = (Sweep){.share = 1};
    for (size_t i = 1; i < count; i++) {
        const Move *move = &world->moves.all.items[i - 1];
        const MassData *mass_data = &sprites->mass_data[move->slot];
        Vec2 shift = vec_sub(pose_apply(sprites->pose[move->slot], mass_data->pivot),
                             pose_apply(move->pose, mass_data->pivot));
        filter->sweeps[i] = sweep_at_rest(world, move->slot);
        set_motion(&filter->sweeps[i], shift,
                   sprites->motion[move->slot].angle - move->motion.angle, mass_data->turn_radius);
    }
    if (world->moves.any_swept)
        find_crowds(filter);
    return true;
}

// As if all turning took the two towards each other.
static inline bool may_travel_beyond(const Sweep *one, const Sweep *other, float distance) {
    float share = lesser(one->share, other->share);
    float x = (one->shift_x - other->shift_x) * share;
    float y = (one->shift_y - other->shift_y) * share;
    float slack = distance - (one->turn_reach + other->turn_reach) * share;
    return (slack < 0) | (x * x + y * y > slack * slack);
}

// A large sprite's turning counts only where the other is, and not if it takes the other along.
static bool travels_beyond_in_frame(const ToiFilter *filter, Slot slot, Slot frame,
                                    float distance) {
    const Sprites *sprites = &filter->world->sprites;
    const Sweep *own = toi_filter_sweep(filter, slot);
    const Sweep *other = toi_filter_sweep(filter, frame);
    Vec2 arm = vec_sub(pose_apply(sprites->pose[slot], sprites->mass_data[slot].pivot),
                       pose_apply(sprites->pose[frame], sprites->mass_data[frame].pivot));
    Vec2 shift = {own->shift_x - other->shift_x, own->shift_y - other->shift_y};
    double travel = vec_length(vec_add_scaled(shift, vec_perp(arm), -other->turn)) +
                    fabsf(other->turn) * (fabs(shift.x) + fabs(shift.y)) +
                    fabsf(own->turn - other->turn) * sprites->mass_data[slot].turn_radius;
    return travel * lesser(own->share, other->share) > distance;
}

static inline bool travels_beyond(const ToiFilter *filter, Slot a, Slot b, float distance) {
    const Sweep *one = toi_filter_sweep(filter, a);
    const Sweep *other = toi_filter_sweep(filter, b);
    if (!may_travel_beyond(one, other, distance))
        return false;
    if (one->turn_reach > other->turn_reach)
        SWAP(a, b);
    return one->turn_reach == other->turn_reach || travels_beyond_in_frame(filter, a, b, distance);
}

static inline float bodies_limit(const Sweep *one, const Sweep *other) {
    return lesser(one->half_thickness, other->half_thickness) * lesser(one->leeway, other->leeway);
}

static bool bodies_are_fast(const ToiFilter *filter, Slot a, Slot b, uint32_t flags) {
    const World *world = filter->world;
    Sweep one = world_move(world, a) ? *toi_filter_sweep(filter, a) : sweep_at_rest(world, a);
    Sweep other = world_move(world, b) ? *toi_filter_sweep(filter, b) : sweep_at_rest(world, b);
    return ((flags & IS_SWEPT) || lesser(one.leeway, other.leeway) < 1) &&
           travels_beyond(filter, a, b, bodies_limit(&one, &other));
}

static inline bool has_bounced(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move && move->bounces > 0;
}

// False only if the pair is not fast. It reads little, and has no branch to mispredict.
static inline bool may_be_fast(const ToiFilter *filter, Slot a, Slot b) {
    const Sweep *one = toi_filter_sweep(filter, a);
    const Sweep *other = toi_filter_sweep(filter, b);
    return may_travel_beyond(one, other, bodies_limit(one, other));
}

static bool is_fast(const ToiFilter *filter, Slot a, Slot b) {
    const World *world = filter->world;
    uint32_t flags = world_flags(world, a) | world_flags(world, b);
    if (world_flags(world, a) & world_flags(world, b) & IS_DYNAMIC)
        return bodies_are_fast(filter, a, b, flags);
    Slot body = world_flags(world, a) & IS_DYNAMIC ? a : b;
    // A body that sank into a ledge would meet the next one in a row from its side, and fall
    // through. One that has bounced has no manifold that tells how deep it is.
    bool is_strict = (flags & IS_LEDGE) || has_bounced(world, body);
    return travels_beyond(filter, a, b, is_strict ? 0 : depth_limit_of(world, body));
}

bool toi_filter_is_fast(const ToiFilter *filter, Slot a, Slot b) {
    return may_be_fast(filter, a, b) && is_fast(filter, a, b);
}

size_t toi_filter_pairs(const ToiFilter *filter, const Pair *pairs, size_t count,
                        const Pair **fast) {
    const World *world = filter->world;
    size_t flagged = 0;
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        uint32_t a = world_flags(world, pair->a);
        uint32_t b = world_flags(world, pair->b);
        fast[flagged] = pair;
        bool are_slow_bodies =
            !!(a & b & IS_DYNAMIC) & !((a | b) & (IS_SWEPT | IS_LEDGE | IS_BOUNCY));
        flagged += pair_is_solid(a | b) & !!((a | b) & IS_MOVING) & !are_slow_bodies;
    }
    size_t likely = 0;
    for (size_t i = 0; i < flagged; i++) {
        const Pair *pair = fast[likely] = fast[i];
        likely += may_be_fast(filter, pair->a, pair->b);
    }
    const float *travel = world->sprites.travel;
    size_t found = 0;
    for (size_t i = 0; i < likely; i++) {
        const Pair *pair = fast[found] = fast[i];
        found += travel[pair->a] + travel[pair->b] >= pair->apart_until &&
                 is_fast(filter, pair->a, pair->b);
    }
    return found;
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
