#include "dynamics/step.h"
#include "support/fake_team.h"
#include "support/tested_rules.h"
#include "world/internal.h"

enum {
    COLUMNS = 30,
    BODIES = 600,
    TICKS = 12,
    STEP_BYTES = 64 << 10,
};

static World *falling_pile(Heap *heap) {
    Error error;
    World *world = world_create(
        heap, (WorldSettings){.rules = tested_rules(), .rate = 60, .gravity = {0, -10}},
        backend_fastest());
    Shape *circle = shape_create(heap, &(ShapeDef){.kind = SHAPE_CIRCLE, .radius = 1}, &error);
    for (uint32_t i = 0; i < BODIES; i++) {
        uint32_t row = i / COLUMNS;
        Sprite sprite = sprite_default(i + 1);
        sprite.traits.shape = circle;
        sprite.traits.type = row == 0 ? SPRITE_STATIC : SPRITE_DYNAMIC;
        sprite.pos = (Vec2){2.0 * (i % COLUMNS) + row % 2, 1.9 * row};
        sprite.vel.y = -2.0 * row;
        assert_true(world_put(world, &sprite, &error));
    }
    world_commit(world);
    shape_release(circle);
    return world;
}

static bool runs_within(size_t limit_bytes, JobLender *lender) {
    Heap heap = {0};
    World *world = falling_pile(&heap);
    heap.limit_bytes = limit_bytes;
    bool ran = true;
    for (int tick = 0; ran && tick < TICKS; tick++)
        ran = world_step_guarded(world, lender, NULL, NULL, &(Error){0});
    world_destroy(world);
    return ran;
}

TEST(a_room_that_fits_its_memory_on_one_thread_fits_on_several) {
    size_t least = STEP_BYTES;
    while (!runs_within(least, NULL))
        least += STEP_BYTES;
    for (size_t limit = least + STEP_BYTES; limit < least + least / 2; limit += STEP_BYTES) {
        FakeLender threads = fake_lender();
        assert_true(runs_within(limit, &threads.lender));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_that_fits_its_memory_on_one_thread_fits_on_several),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
