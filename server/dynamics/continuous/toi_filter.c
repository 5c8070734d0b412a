#include "dynamics/continuous/toi_filter.h"

#include "dynamics/continuous/time_of_impact.h"
#include "dynamics/crowd.h"

// Two bodies in a crowd are swept only once they pass each other by this many thicknesses in a
// tick.
#define CROWD_THICKNESSES 4.0F
// The same if one is at its edge, with one neighbour. It is too little for their centres to pass.
#define FRINGE_THICKNESSES 1.0F

// In the body's reaches: a shape this large is mostly far from the body, even within its bounds.
#define LARGE_REACHES 8

// From this restitution on, a pair is swept at a far lower speed. It would otherwise bounce from
// deep in an overlap: off its true normal, and with a push-out that adds to its energy.
#define ELASTIC 0.75F
#define ELASTIC_THICKNESSES 0.0625F

enum {
    WORD_PAIRS = 64,
    WORD_NS = 4 * WORD_PAIRS,
};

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
        uint32_t counts = contact_joins_bodies(contact);
        toi_filter_sweep(filter, contact->a)->neighbours += counts;
        toi_filter_sweep(filter, contact->b)->neighbours += counts;
    }
    filter->sweeps[0].neighbours = 0;
    for (Sweep *sweep = filter->sweeps; sweep <= filter->sweeps + world->moves.all.count; sweep++)
        if (sweep->neighbours >= CROWD_NEIGHBOURS && sweep->leeway == 1)
            sweep->leeway = 2 * CROWD_THICKNESSES;
}

static void measure_range(void *context, size_t first, size_t end) {
    const ToiFilter *filter = context;
    const World *world = filter->world;
    const Sprites *sprites = &world->sprites;
    for (size_t i = first; i < end; i++) {
        const Move *move = &world->moves.all.items[i - 1];
        const MassData *mass_data = &sprites->mass_data[move->slot];
        Vec2 shift = vec_sub(pose_apply(sprites->pose[move->slot], mass_data->pivot),
                             pose_apply(move->pose, mass_data->pivot));
        filter->sweeps[i] = sweep_at_rest(world, move->slot);
        set_motion(&filter->sweeps[i], shift,
                   sprites->motion[move->slot].angle - move->motion.angle, mass_data->turn_radius);
    }
}

bool toi_filter_create(World *world, ToiFilter *filter) {
    const size_t sweep_ns = 6;
    size_t count = world->moves.all.count + 1;
    *filter = (ToiFilter){.world = world};
    if (!arena_array(world->heap, &world->stage_arena, filter->sweeps,
                     count + world->sprites.asleep_count))
        return false;
    filter->sweeps[0] = (Sweep){.share = 1};
    jobs_run(world->team, 1, count, sweep_ns, measure_range, filter);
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
    float leeway = lesser(one.leeway, other.leeway);
    bool at_fringe =
        leeway == 1 && one.leeway != other.leeway && one.neighbours > 0 && other.neighbours > 0;
    return ((flags & IS_SWEPT) || leeway < 1) &&
           travels_beyond(filter, a, b,
                          bodies_limit(&one, &other) * (at_fringe ? 2 * FRINGE_THICKNESSES : 1));
}

static inline bool has_bounced(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move && move->bounces > 0;
}

static bool stop_at_part(void *context, uint32_t number, const Part *part) {
    (void)context, (void)number, (void)part;
    return false;
}

// Whether the solid is a large shape with no part near the way of the body's bounding circle.
static bool is_far_from_parts(const ToiFilter *filter, Slot body, Slot solid) {
    const Sprites *sprites = &filter->world->sprites;
    if (sprites->header[solid].flags & IS_CONVEX)
        return false;
    const Sweep *own = toi_filter_sweep(filter, body);
    const Sweep *other = toi_filter_sweep(filter, solid);
    Vec2 pivot = sprites->mass_data[body].pivot;
    Vec2 back =
        vec_scale((Vec2){other->shift_x - own->shift_x, other->shift_y - own->shift_y}, own->share);
    double way = fabs(back.x) + fabs(back.y);
    double reach = sprites->header[body].reach + fabs(pivot.x) + fabs(pivot.y);
    if (sprites->header[solid].reach < LARGE_REACHES * (reach + way))
        return false;
    Vec2 end = pose_undo(sprites->pose[solid], pose_apply(sprites->pose[body], pivot));
    double swing = fabsf(other->turn) * (fabs(end.x) + fabs(end.y) + way);
    Box box = box_swept((Box){end, end}, rot_undo(sprites->pose[solid].rot, back));
    return shape_visit_parts(world_shape(filter->world, solid),
                             box_grow(box, reach * (1 + MARGIN_SHARE) + swing), stop_at_part, NULL);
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
    return travels_beyond(filter, a, b, is_strict ? 0 : depth_limit_of(world, body)) &&
           !is_far_from_parts(filter, body, a ^ b ^ body);
}

bool toi_filter_is_fast(const ToiFilter *filter, Slot a, Slot b) {
    return may_be_fast(filter, a, b) && is_fast(filter, a, b);
}

// Each test is a pass of its own, over the pairs that the cheaper ones have left.
static uint64_t filter_word(const ToiFilter *filter, const Pair *pairs, size_t count) {
    const World *world = filter->world;
    uint64_t fast = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t a = world_flags(world, pairs[i].a);
        uint32_t b = world_flags(world, pairs[i].b);
        bool are_slow_bodies =
            !!(a & b & IS_DYNAMIC) & !((a | b) & (IS_SWEPT | IS_LEDGE | IS_BOUNCY));
        fast |= (uint64_t)(pair_is_solid(a | b) & !!((a | b) & IS_MOVING) & !are_slow_bodies) << i;
    }
    for (uint64_t left = fast; left != 0; left &= left - 1) {
        int i = __builtin_ctzll(left);
        fast ^= (uint64_t)!may_be_fast(filter, pairs[i].a, pairs[i].b) << i;
    }
    const float *travel = world->sprites.travel;
    for (uint64_t left = fast; left != 0; left &= left - 1) {
        int i = __builtin_ctzll(left);
        if (travel[pairs[i].a] + travel[pairs[i].b] < pairs[i].apart_until ||
            !is_fast(filter, pairs[i].a, pairs[i].b))
            fast ^= (uint64_t)1 << i;
    }
    return fast;
}

typedef struct FilterJob {
    const ToiFilter *filter;
    uint64_t *words;
} FilterJob;

static void filter_range(void *context, size_t first, size_t end) {
    const FilterJob *job = context;
    const PairArray *pairs = &job->filter->world->broad_phase.pairs;
    for (size_t word = first; word < end; word++) {
        size_t left = pairs->count - word * WORD_PAIRS;
        job->words[word] = filter_word(job->filter, pairs->items + word * WORD_PAIRS,
                                       left < WORD_PAIRS ? left : WORD_PAIRS);
    }
}

const uint64_t *toi_filter_pairs(const ToiFilter *filter) {
    World *world = filter->world;
    size_t count = (world->broad_phase.pairs.count + WORD_PAIRS - 1) / WORD_PAIRS;
    FilterJob job = {.filter = filter};
    if (!arena_array(world->heap, &world->arena, job.words, count + 1))
        return NULL;
    jobs_run(world->team, 0, count, WORD_NS, filter_range, &job);
    return job.words;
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
