#include "world/contacts/pair_filter.h"

#include "geometry/overlap/convex.h"
#include "world/state.h"

// Bounding circles are widened by this factor, for rounding.
#define WIDENING (1 + 0x1p-16)
// Between sizes further apart than this, floats would blur the smaller one's MTV.
#define MOST_UNEQUAL 512

typedef enum TestKind {
    TEST_POLYGONS,
    TEST_CIRCLE_ON_POLYGON,
    TEST_CIRCLES,
    TEST_NONE,
    TEST_KINDS,
} TestKind;

typedef struct Queue {
    uint32_t tests[FILTER_BATCH_PAIRS + GROUP], shapes_a[FILTER_BATCH_PAIRS + GROUP],
        shapes_b[FILTER_BATCH_PAIRS + GROUP];
    size_t count;
} Queue;

// The kept pairs that are solid, and had no manifold at their last look. One that had one most
// likely still does, and is not tested.
typedef struct Doubtful {
    uint32_t indexes[FILTER_BATCH_PAIRS];
    size_t count;
} Doubtful;

// Whether a pair is kept is unpredictable, so nothing here branches on it. Returns whether any pair
// is not solid, and so may take the SIMD test.
static bool keep_near_pairs(const World *world, Pair *pairs, size_t count, PairFilter *filter,
                            Doubtful *doubtful) {
    const SpriteHeader *header = world->sprites.header;
    const Pose *pose = world->sprites.pose;
    const float *travel = world->sprites.travel;
    bool any_to_test = false;
    size_t kept = 0;
    size_t doubts = 0;
    for (Pair *pair = pairs; pair < pairs + count; pair++) {
        __builtin_prefetch(&header[pair[PAIRS_AHEAD].b]);
        __builtin_prefetch(&pose[pair[PAIRS_AHEAD].b]);
        uint32_t flags = header[pair->a].flags | header[pair->b].flags;
        if (!pair_is_active(flags))
            continue;
        filter->pairs[kept] = pair;
        if (pair_is_solid(flags)) {
            bool is_due = travel[pair->a] + travel[pair->b] >= pair->apart_until;
            doubtful->indexes[doubts] = (uint32_t)kept;
            doubts += (is_due & (pair->apart_until != PAIR_HAD_MANIFOLD)) ? 1 : 0;
            kept += is_due;
            continue;
        }
        if (__builtin_expect(flags & IS_WALKER, 0) && !(flags & IS_SWEPT) &&
            pair_is_swept_clear(world, pair->a, pair->b, flags))
            continue;
        Vec2 offset = vec_sub(pose[pair->a].pos, pose[pair->b].pos);
        double reach = (header[pair->a].reach + header[pair->b].reach) * WIDENING;
        kept += (vec_dot(offset, offset) <= reach * reach) | !!(flags & IS_SWEPT);
        any_to_test = true;
    }
    filter->count = kept;
    doubtful->count = doubts;
    return any_to_test;
}

// The bounding circles' gap, less the clearance. A pair's span is at most the sum of its reaches.
static inline float circles_gap(const World *world, Slot a, Slot b) {
    const Sprites *sprites = &world->sprites;
    Vec2 offset = vec_sub(sprites->pose[a].pos, sprites->pose[b].pos);
    return sqrtf((float)vec_dot(offset, offset)) -
           (sprites->header[a].reach + sprites->header[b].reach) *
               (float)(WIDENING * (1 + clearance_share(world)));
}

// At most the gap between two sprites, from the boxes that hold them.
static inline float least_gap(const World *world, Slot a, Slot b) {
    const Sprites *sprites = &world->sprites;
    Pose relative = pose_relative(sprites->pose[a], sprites->pose[b]);
    Vec2 between =
        vec_sub(pose_apply(relative, sprites->mass_data[b].pivot), sprites->mass_data[a].pivot);
    float x = (float)between.x;
    float y = (float)between.y;
    float cos = (float)relative.rot.cos;
    float sin = (float)relative.rot.sin;
    float reach_a = sprites->header[a].reach;
    float reach_b = sprites->header[b].reach;
    const float half_a[] = {(float)sprites->mass_data[a].hull[0] * HULL_UNIT * reach_a,
                            (float)sprites->mass_data[a].hull[1] * HULL_UNIT * reach_a};
    const float half_b[] = {(float)sprites->mass_data[b].hull[0] * HULL_UNIT * reach_b,
                            (float)sprites->mass_data[b].hull[1] * HULL_UNIT * reach_b};
    const float along[] = {fabsf(x), fabsf(y), fabsf(x * cos + y * sin), fabsf(y * cos - x * sin)};
    cos = fabsf(cos);
    sin = fabsf(sin);
    float gap = -INFINITY;
    for (int i = 0; i < 2; i++) {
        float on_a = along[i] - half_a[i] - (half_b[i] * cos + half_b[1 - i] * sin);
        float on_b = along[2 + i] - half_b[i] - (half_a[i] * cos + half_a[1 - i] * sin);
        gap = on_a > gap ? on_a : gap;
        gap = on_b > gap ? on_b : gap;
    }
    return gap - (float)(WIDENING - 1) * (along[0] + along[1] + reach_a + reach_b);
}

static inline float boxes_gap(const World *world, Slot a, Slot b) {
    return least_gap(world, a, b) - (float)clearance_share(world) * pair_span(world, a, b);
}

// Notes how long each doubtful pair will stay apart, and leaves in doubt those that are near. The
// second loop is one of its own, or each pair's load would wait for the last one's verdict.
static inline __attribute__((always_inline)) void
measure_doubtful(const World *world, const PairFilter *filter, Doubtful *doubtful,
                 float (*gap_of)(const World *, Slot, Slot)) {
    const float *travel = world->sprites.travel;
    bool is_near[FILTER_BATCH_PAIRS];
    for (size_t i = 0; i < doubtful->count; i++) {
        Pair *pair = filter->pairs[doubtful->indexes[i]];
        float gap = gap_of(world, pair->a, pair->b);
        const float untils[] = {pair_apart_until_gap(travel[pair->a] + travel[pair->b], gap), 0};
        is_near[i] = !(gap > 0);
        pair->apart_until = untils[is_near[i]];
    }
    size_t kept = 0;
    for (size_t i = 0; i < doubtful->count; i++) {
        doubtful->indexes[kept] = doubtful->indexes[i];
        kept += is_near[i];
    }
    doubtful->count = kept;
}

// Drops the solid pairs that can neither keep a manifold nor get one. In a crowd that moves, that
// is most, and their circles show it.
static void drop_solids_apart(const World *world, PairFilter *filter, Doubtful *doubtful) {
    bool is_kept[FILTER_BATCH_PAIRS];
    memset(is_kept, true, sizeof is_kept);
    for (size_t i = 0; i < doubtful->count; i++)
        is_kept[doubtful->indexes[i]] = false;
    measure_doubtful(world, filter, doubtful, circles_gap);
    measure_doubtful(world, filter, doubtful, boxes_gap);
    for (size_t i = 0; i < doubtful->count; i++)
        is_kept[doubtful->indexes[i]] = true;
    size_t kept = 0;
    for (size_t i = 0; i < filter->count; i++) {
        filter->pairs[kept] = filter->pairs[i];
        kept += is_kept[i];
    }
    filter->count = kept;
}

static inline TestKind kind_of(const SpriteHeader *a, const SpriteHeader *b) {
    const uint32_t testable = IS_CIRCLE | HAS_SIMD_SHAPE;
    bool applies = !!(a->flags & testable) & !!(b->flags & testable) &
                   (a->reach < MOST_UNEQUAL * b->reach) & (b->reach < MOST_UNEQUAL * a->reach);
    return applies ? !!(a->flags & IS_CIRCLE) + !!(b->flags & IS_CIRCLE) : TEST_NONE;
}

// A sprite without a SimdShape has a stale index, which is harmless to prefetch.
static inline void prefetch_simd_shape(const World *world, const SpriteHeader *header) {
    const SimdCorner *corners = world->simd_shapes.all.items[header->simd_shape].corners;
    __builtin_prefetch(corners);
    __builtin_prefetch(corners + SIMD_SHAPE_CORNERS / 2);
    __builtin_prefetch(&corners[SIMD_SHAPE_CORNERS - 1].normal_y);
}

static inline void enqueue(const World *world, Pair pair, uint32_t number, SimdTest *test,
                           Queue *queues) {
    const SpriteHeader *header = world->sprites.header;
    uint32_t turned = !!(header[pair.b].flags & IS_CIRCLE);
    Slot slot_a = pair.a ^ ((pair.a ^ pair.b) & -turned);
    Slot slot_b = pair.a ^ pair.b ^ slot_a;
    const SpriteHeader *a = &header[slot_a];
    const SpriteHeader *b = &header[slot_b];
    const Pose *pose_a = &world->sprites.pose[slot_a];
    const Pose *pose_b = &world->sprites.pose[slot_b];
    *test =
        (SimdTest){.offset_x = (float)(pose_a->pos.x - pose_b->pos.x),
                   .offset_y = (float)(pose_a->pos.y - pose_b->pos.y),
                   .radius = a->reach,
                   .tie = (a->reach + b->reach) * (float)TOUCH_SHARE * (float)(1 - 2 * (int)turned),
                   .cos_a = (float)pose_a->rot.cos,
                   .sin_a = (float)pose_a->rot.sin,
                   .cos_b = (float)pose_b->rot.cos,
                   .sin_b = (float)pose_b->rot.sin};
    prefetch_simd_shape(world, a);
    prefetch_simd_shape(world, b);
    Queue *queue = &queues[kind_of(a, b)];
    queue->tests[queue->count] = number;
    queue->shapes_a[queue->count] = a->simd_shape;
    queue->shapes_b[queue->count++] = b->simd_shape;
}

static SimdTestList padded(Queue *queue) {
    for (size_t i = queue->count; i % GROUP != 0; i++) {
        queue->tests[i] = FILTER_BATCH_PAIRS;
        queue->shapes_a[i] = queue->shapes_b[i] = 0;
    }
    return (SimdTestList){queue->tests, queue->shapes_a, queue->shapes_b, queue->count};
}

static void test_circles(const World *world, const Queue *queue, PairFilter *filter) {
    for (size_t i = 0; i < queue->count; i++) {
        SimdTest *test = &filter->tests[queue->tests[i]];
        float length = sqrtf(test->offset_x * test->offset_x + test->offset_y * test->offset_y);
        if (length <= fabsf(test->tie))
            continue;
        float other_radius = world->sprites.header[filter->pairs[queue->tests[i]]->a].reach;
        test->distance = length - test->radius - other_radius;
        test->normal_x = test->offset_x / length;
        test->normal_y = test->offset_y / length;
    }
}

void pair_filter_run(const World *world, Pair *pairs, size_t count, PairFilter *filter) {
    Doubtful doubtful;
    bool any_to_test = keep_near_pairs(world, pairs, count, filter, &doubtful);
    if (doubtful.count > 0)
        drop_solids_apart(world, filter, &doubtful);
    if (!any_to_test)
        return;
    Queue queues[TEST_KINDS];
    for (int kind = 0; kind < TEST_KINDS; kind++)
        queues[kind].count = 0;
    for (uint32_t i = 0; i < filter->count; i++) {
        Pair pair = *filter->pairs[i];
        if (!pair_is_solid(world_flags(world, pair.a) | world_flags(world, pair.b)))
            enqueue(world, pair, i, &filter->tests[i], queues);
    }
    filter->tests[FILTER_BATCH_PAIRS] = (SimdTest){0};
    const SimdShape *simd_shapes = world->simd_shapes.all.items;
    KERNEL_FOR(world->backend, simd_test_polygons)
    (simd_shapes, padded(&queues[TEST_POLYGONS]), filter->tests);
    KERNEL_FOR(world->backend, simd_test_circles_on_polygons)
    (simd_shapes, padded(&queues[TEST_CIRCLE_ON_POLYGON]), filter->tests);
    test_circles(world, &queues[TEST_CIRCLES], filter);
}
