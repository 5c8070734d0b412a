#include "geometry/casts/ray_cast.h"
#include "support/random.h"
#include "support/tested_rules.h"
#include "world/query/rays.h"

#include <string.h>

enum {
    CROWD = 300,
};

static Heap heap;
static World *world;
static QueryHits hits;
static Error error;
static const QueryFilter everything = {.mask = UINT32_MAX};
static const QueryCast nearest = {0};

static int open_world(void **state) {
    (void)state;
    world = world_create(&heap, (WorldSettings){.rules = tested_rules(), .rate = 60},
                         backend_fastest());
    return world ? 0 : -1;
}

static int close_world(void **state) {
    (void)state;
    array_free(&hits);
    world_destroy(world);
    return heap.used_bytes == 0 ? 0 : -1;
}

static Shape *make(ShapeDef def) {
    Shape *shape = shape_create(&heap, &def, &(Error){0});
    assert_non_null(shape);
    return shape;
}

static Sprite sprite_at(uint32_t id, ShapeDef def, double x, double y) {
    Sprite sprite = sprite_default(id);
    sprite.traits.shape = make(def);
    sprite.pos = (Vec2){x, y};
    return sprite;
}

static void put(Sprite sprite) {
    assert_true(world_put(world, &sprite, &(Error){0}));
    world_commit(world);
    shape_release(sprite.traits.shape);
}

static ShapeDef box_def(double width, double height) {
    return (ShapeDef){SHAPE_BOX, .size = {width, height}};
}

static Vec2 random_spot(Random *random) {
    double x = random_between(random, 0, 200);
    return (Vec2){x, random_between(random, 0, 200)};
}

static void put_random(Random *random, uint32_t id) {
    static const Vec2 arrow[] = {{0, 0}, {-6, -5}, {8, 0}, {-6, 5}};
    const ShapeDef defs[] = {{SHAPE_CIRCLE, .radius = 5},
                             box_def(3, 14),
                             {SHAPE_CAPSULE, .count = 2, .points = arrow, .radius = 2},
                             {SHAPE_POLYGON, .count = 4, .points = arrow},
                             {SHAPE_CHAIN, .count = 4, .points = arrow},
                             {SHAPE_TILES, .count = 2, .columns = 3, .tiles = "#.####", {4, 4}}};
    Vec2 pos = random_spot(random);
    Sprite sprite = sprite_at(id, defs[random_below(random, COUNT_OF(defs))], pos.x, pos.y);
    sprite.angle = random_between(random, -4, 4);
    sprite.traits.type = id % 3 ? SPRITE_KINEMATIC : SPRITE_STATIC;
    sprite.traits.layer = 1U << id % 2;
    put(sprite);
}

static const QueryHit *hit_of(uint32_t id) {
    for (size_t i = 0; i < hits.count; i++)
        if (hits.items[i].id == id)
            return &hits.items[i];
    return NULL;
}

typedef enum Kind {
    POINT,
    OVERLAP,
    RAY,
    SWEEP,
} Kind;

typedef struct Question {
    Kind kind;
    const Shape *shape;
    Vec2 from, by;
    QueryCast cast;
} Question;

static bool ask(const Question *question, const QueryFilter *filter) {
    Vec2 from = question->from;
    if (question->kind == POINT)
        return query_point(world, filter, from, &hits, &error);
    if (question->kind == OVERLAP)
        return query_overlap(world, filter, question->shape, pose_of(from, 1), &hits, &error);
    if (question->kind == RAY)
        return query_ray(world, filter, from, vec_add(from, question->by), question->cast, &hits,
                         &error);
    return query_sweep(world, filter, question->shape, from, 1, question->by, question->cast, &hits,
                       &error);
}

// The fraction at which one sprite answers, or -1.
static double answer_of(const Question *question, Slot slot) {
    const Shape *shape = world_shape(world, slot);
    Pose pose = world_pose(world, slot);
    bool around = question->kind == POINT || question->kind == RAY
                      ? shape_contains(shape, pose, question->from)
                      : shapes_overlap(question->shape, pose_of(question->from, 1), shape, pose);
    if (around || question->kind < RAY)
        return around && (question->kind < RAY || question->cast.inside) ? 0 : -1;
    Hit hit = {.fraction = -1};
    Ray ray = ray_of(question->from, question->by);
    Path path = path_straight(question->from, 1, question->by);
    Path still = {.start = pose.pos, .angle = world_motion(world, slot).angle};
    if (question->kind == RAY)
        shape_ray(shape, pose, &ray, &hit);
    else
        shapes_sweep(question->shape, &path, shape, &still, &hit);
    return hit.fraction;
}

static void check_against_every_sprite(Question question, const QueryFilter *filter) {
    assert_true(ask(&question, filter));
    for (uint32_t id = 1; id <= CROWD; id++) {
        bool wanted = (filter->mask >> id % 2 & 1) && id != filter->ignore.items[0] &&
                      id != filter->ignore.items[1] && id != filter->ignore.items[2];
        double fraction = wanted ? answer_of(&question, world_find(world, id)) : -1;
        assert_int_equal(hit_of(id) != NULL, fraction >= 0);
        if (fraction >= 0 && question.kind >= RAY)
            assert_near(hit_of(id)->hit.fraction, fraction, 1e-9);
    }
    for (size_t i = 1; i < hits.count; i++) {
        const QueryHit *hit = &hits.items[i];
        double later = question.kind >= RAY ? hit->hit.fraction - hit[-1].hit.fraction : 0;
        assert_true(later > 0 || (later == 0 && hit->id > hit[-1].id));
    }
    if (question.kind >= RAY && hits.count > 0) {
        uint32_t first = hits.items[0].id;
        question.cast.all = false;
        assert_true(ask(&question, filter));
        assert_int_equal(hits.count, 1);
        assert_int_equal(hits.items[0].id, first);
    }
}

TEST(queries_see_each_write_and_change_nothing) {
    Random random = {.seed = 1};
    Shape *probe = make(box_def(9, 4));
    for (uint32_t id = 1; id <= CROWD; id++)
        put_random(&random, id);
    for (uint32_t i = 0; i < 1200; i++) {
        put_random(&random, 1 + random_below(&random, CROWD));
        uint64_t hash = world_hash(world);
        Question question = {i % 4, probe, random_spot(&random), .cast = {true, i % 8 > 3}};
        question.by = vec_sub(random_spot(&random), question.from);
        uint32_t ignore[] = {i % 100, 100 + i % 100, 200 + i % 100};
        check_against_every_sprite(question,
                                   &(QueryFilter){1 + i % 3, {ignore, 3, 3}, .overlay = NULL});
        assert_int_equal(world_hash(world), hash);
    }
    shape_release(probe);
}

static void check_rays_in_bulk(Random *random, const QueryFilter *filter) {
    PackedRay rays[100];
    for (size_t i = 0; i < COUNT_OF(rays); i++) {
        Vec2 from = random_spot(random);
        Vec2 to = random_spot(random);
        rays[i] = (PackedRay){(float)from.x, (float)from.y, (float)(i % 5 ? to.x : from.x),
                              (float)(i % 7 ? to.y : from.y)};
    }
    PackedHit found[COUNT_OF(rays)];
    memcpy(found, rays, sizeof rays);
    assert_true(query_rays(world, filter, found, COUNT_OF(rays), &error));
    for (size_t i = 0; i < COUNT_OF(rays); i++) {
        assert_true(query_ray(world, filter, (Vec2){rays[i].from_x, rays[i].from_y},
                              (Vec2){rays[i].to_x, rays[i].to_y}, nearest, &hits, &error));
        assert_int_equal(found[i].id, hits.count ? hits.items[0].id : 0);
        assert_near(found[i].fraction, hits.count ? (float)hits.items[0].hit.fraction : 1, 0);
    }
}

// From an empty world to trees of three levels, with vacant places in them.
TEST(rays_in_bulk_agree_with_single_rays_on_every_back_end) {
    Random random = {.seed = 4};
    for (Backend backend = 0; backend < BACKEND_COUNT; backend++) {
        if (!backend_available(backend))
            continue;
        world_destroy(world);
        world = world_create(&heap, (WorldSettings){.rules = tested_rules(), .rate = 60}, backend);
        for (uint32_t id = 1; id <= CROWD; id++) {
            if (id < 20 || id % 20 == 0)
                check_rays_in_bulk(&random, &(QueryFilter){.mask = id % 3 ? UINT32_MAX : 2});
            put_random(&random, id);
            if (id % 9 == 0)
                assert_true(world_remove(world, world_find(world, id - 4), &error));
        }
    }
}

TEST(touching_answers_no_query) {
    put(sprite_at(1, (ShapeDef){SHAPE_TILES, .count = 2, .columns = 3, .tiles = "####.#", {8, 8}},
                  0, 0));
    Shape *ball = make((ShapeDef){SHAPE_CIRCLE, .radius = 1});
    for (Kind kind = POINT; kind <= SWEEP; kind++) {
        Question question = {kind, ball, {8, kind % 2 ? -1 : 0}, {30, 0}, {true, true}};
        assert_true(ask(&question, &everything));
        assert_int_equal(hits.count, 0);
        question.from.y += 0.01;
        assert_true(ask(&question, &everything));
        assert_int_equal(hits.count, 1);
    }
    shape_release(ball);
}

TEST(a_ledge_stops_only_what_arrives_at_its_solid_side) {
    Sprite ledge = sprite_at(1, box_def(2, 20), 0, 0);
    ledge.angle = PI / 2;
    ledge.traits.one_way = (Vec2){-3, 0};
    put(ledge);
    Shape *ball = make((ShapeDef){SHAPE_CIRCLE, .radius = 0.5});
    const Vec2 starts[] = {{0, -20}, {0, 20}, {-20, 0}, {-20, -0.9}};
    for (size_t i = 0; i < 2 * COUNT_OF(starts); i++) {
        Question question = {RAY + i % 2, ball, starts[i / 2], vec_scale(starts[i / 2], -2),
                             nearest};
        assert_true(ask(&question, &everything));
        assert_int_equal(hits.count, i < 2);
    }
    assert_true(query_point(world, &everything, (Vec2){5, 0}, &hits, &error));
    assert_int_equal(hits.count, 1);
    shape_release(ball);
}

TEST(an_overlay_stands_in_for_live_sprites) {
    put(sprite_at(1, box_def(2, 2), 10, 0));
    put(sprite_at(2, box_def(2, 2), 30, 0));
    const QuerySprite past[] = {
        {1, 1, world_shape(world, world_find(world, 1)), .pose = {{50, 0}, ROT_NONE}},
        {7, 2, world_shape(world, world_find(world, 1)), .pose = {{20, 0}, ROT_NONE}}};
    QueryOverlay overlay = {0};
    assert_true(array_push(&heap, &overlay.hidden, 1));
    for (size_t i = 0; i < COUNT_OF(past); i++)
        assert_true(array_push(&heap, &overlay.sprites, past[i]));
    assert_true(overlay_index(&overlay, &heap));
    QueryFilter filter = {.mask = 1, .overlay = &overlay};
    assert_true(query_ray(world, &filter, (Vec2){0, 0}, (Vec2){100, 0}, (QueryCast){.all = true},
                          &hits, &error));
    assert_int_equal(hits.count, 2);
    assert_int_equal(hits.items[0].id, 2);
    assert_near(hits.items[1].hit.fraction, 0.49, 1e-15);
    filter.mask = 3;
    assert_true(query_ray(world, &filter, (Vec2){0, 0}, (Vec2){100, 0}, nearest, &hits, &error));
    assert_int_equal(hits.items[0].id, 7);
    overlay_free(&overlay);
}

TEST(only_the_first_query_allocates_and_it_may_fail) {
    put(sprite_at(1, box_def(2, 2), 0, 0));
    heap.failing_allocation = heap.allocations + 1;
    assert_false(query_point(world, &everything, (Vec2){0, 0}, &hits, &error));
    assert_true(query_point(world, &everything, (Vec2){0, 0}, &hits, &error));
    size_t allocations = heap.allocations;
    assert_true(query_ray(world, &everything, (Vec2){-5, 0}, (Vec2){5, 0}, nearest, &hits, &error));
    assert_int_equal(hits.count, 1);
    assert_int_equal(heap.allocations, allocations);
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, open_world, close_world)

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(queries_see_each_write_and_change_nothing),
        WORLD_TEST(rays_in_bulk_agree_with_single_rays_on_every_back_end),
        WORLD_TEST(touching_answers_no_query),
        WORLD_TEST(a_ledge_stops_only_what_arrives_at_its_solid_side),
        WORLD_TEST(an_overlay_stands_in_for_live_sprites),
        WORLD_TEST(only_the_first_query_allocates_and_it_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
