// Seeded crowds fall in on themselves with no outside force, at every speed.
#include "dynamics/bodies/bodies.h"
#include "dynamics/step.h"
#include "support/random.h"

// Velocities are floats, and each is rounded some hundreds of times in a run.
#define ROUNDING 1e-5
// An impulse acts at the arms that the tick began with, and an overlap is undone by moving bodies.
// Each errs by a small share of a body's size, in an arm that is at least about that size.
#define ARM_ERROR 0.0625

#define SPACING 1.2

enum {
    MATERIALS = 12, // 3 restitutions, with and without friction, of one density or many
};

static const double SPEEDS[] = {1, 10, 30, 100, 1e3, 1e4, 1e6};

static void add_crowd(Lab *lab, uint32_t count, double speed, uint32_t seed) {
    Random random = {.seed = seed};
    uint32_t columns = (uint32_t)ceil(sqrt(count));
    uint32_t last_row = (count - 1) / columns;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / columns;
        Vec2 place = {i % columns - (columns - 1) / 2.0, row - last_row / 2.0};
        Thing body = {.pos = vec_scale(place, SPACING),
                      .vel = vec_scale(place, -2 * speed / columns),
                      .restitution = seed % 3 / 2.0,
                      .friction = seed % 6 < 3 ? 0 : 0.6};
        body.vel.x += speed * random_between(&random, -0.3, 0.3);
        body.vel.y += speed * random_between(&random, -0.3, 0.3);
        body.angle = random_between(&random, -3, 3);
        body.spin = speed * random_between(&random, -1, 1);
        body.density = seed % MATERIALS < 6 ? 1 : 1 << random_below(&random, 11);
        lab_add(lab, i + 1, SPRITE_DYNAMIC, body_shape(random_below(&random, STOUT_SHAPES)), body);
    }
}

// Returns whether the first body hit anything.
static bool run_crowd(uint32_t count, double speed, uint32_t seed) {
    Lab *lab = open_plain_lab(false);
    add_crowd(lab, count, speed, seed);
    Totals start = totals_of(lab, count);
    for (int tick = 1; tick <= 4 + 90 / speed; tick++) {
        lab_tick(lab);
        Totals now = totals_of(lab, count);
        double linear = vec_length(vec_sub(now.momentum, start.momentum)) / start.momentum_scale;
        // A rounded velocity counts for more, the further its body has flown.
        double angular = fabs(now.angular_momentum - start.angular_momentum) /
                         (start.angular_scale + ROUNDING * now.angular_scale);
        double gain = now.energy / start.energy - 1;
        if (!(linear <= ROUNDING && angular <= ARM_ERROR && gain <= ROUNDING))
            fail_msg("%u bodies at %g, seed %u, tick %d: momentum is off by %g, angular momentum "
                     "by %g, and energy has gained %g",
                     count, speed, seed, tick, linear, angular, gain);
    }
    bool hit = lab->begins[1] > 0;
    lab_close(lab);
    return hit;
}

static void run_crowds(uint32_t count, uint32_t seeds) {
    uint32_t seed = 0;
    for (size_t i = 0; i < COUNT_OF(SPEEDS); i++) {
        uint32_t hits = 0;
        for (uint32_t run = 0; run < seeds; run++)
            hits += run_crowd(count, SPEEDS[i], seed++);
        assert_true(2 * hits >= seeds);
    }
}

TEST(a_pair_keeps_its_momenta_and_gains_no_energy) {
    run_crowds(2, 10 * MATERIALS);
}

TEST(five_bodies_keep_their_momenta_and_gain_no_energy) {
    run_crowds(5, 4 * MATERIALS);
}

TEST(thirty_bodies_keep_their_momenta_and_gain_no_energy) {
    run_crowds(30, 4);
}

TEST(three_hundred_bodies_keep_their_momenta_and_gain_no_energy) {
    run_crowd(300, 10, 9);
    run_crowd(300, 100, 2);
    run_crowd(300, 1e6, 10);
}

// Here the tick's allowance of work runs out, which must follow from the state alone.
TEST(a_copy_of_a_fast_crowd_runs_on_like_its_original) {
    Lab *lab = open_plain_lab(true);
    const Vec2 pen[] = {{-7, -7}, {7, -7}, {7, 7}, {-7, 7}, {-7, -7}};
    lab_static(lab, 100, shape_through(SHAPE_CHAIN, pen), .friction = 0.5);
    add_crowd(lab, 64, 1e5, 11);
    for (int tick = 0; tick < 8; tick++) {
        Error error;
        World *copy = world_copy(lab->world, &lab->heap);
        assert_non_null(copy);
        assert_true(world_step(copy, &error));
        lab_tick(lab);
        assert_int_equal(world_hash(copy), world_hash(lab->world));
        world_destroy(copy);
    }
    for (uint32_t id = 1; id <= 64; id++)
        assert_vec_near(centre_of_mass(lab, id), 0, 0, 7);
    lab_close(lab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pair_keeps_its_momenta_and_gains_no_energy),
        cmocka_unit_test(five_bodies_keep_their_momenta_and_gain_no_energy),
        cmocka_unit_test(thirty_bodies_keep_their_momenta_and_gain_no_energy),
        cmocka_unit_test(three_hundred_bodies_keep_their_momenta_and_gain_no_energy),
        cmocka_unit_test(a_copy_of_a_fast_crowd_runs_on_like_its_original),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
