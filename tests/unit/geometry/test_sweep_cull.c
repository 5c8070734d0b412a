#include "geometry/casts/sweep_cull.h"
#include "geometry/figures.h"
#include "geometry/overlap/convex.h"
#include "support/check.h"

enum {
    STEPS = 32,
};

static Path random_path(Random *random, double most_turn) {
    Path path = {.pivot = random_point(random, 3)};
    path.start = random_point(random, 15);
    path.shift = random_point(random, 10);
    path.angle = random_between(random, -3, 3);
    path.turn = random_between(random, -most_turn, most_turn);
    return path;
}

TEST(no_pair_is_cleared_that_comes_nearer_and_most_misses_are) {
    Random random = {.seed = 1};
    int misses = 0;
    int cleared = 0;
    for (int i = 0; i < 6000; i++) {
        Figure figures[2];
        Path paths[2];
        for (int k = 0; k < 2; k++) {
            figure_random_convex(&figures[k], &random, 1);
            paths[k] = random_path(&random, (i % 3) * (i % 3) * 0.3);
        }
        const Part *a = &figures[0].shape->convex;
        const Part *b = &figures[1].shape->convex;
        double least = INFINITY;
        for (int step = 0; step <= STEPS; step++) {
            double at = (double)step / STEPS;
            least = real_min(
                least,
                convex_gap(a, path_pose(&paths[0], at), b, path_pose(&paths[1], at)).distance);
        }
        SweepCull cull = sweep_cull_of(&paths[0], &paths[1]);
        assert_false(sweep_cull_clears(&cull, a, b, least));
        misses += least > 0;
        cleared += sweep_cull_clears(&cull, a, b, 0);
        shape_release(figures[0].shape);
        shape_release(figures[1].shape);
    }
    assert_true(cleared > misses / 2 && misses > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pair_is_cleared_that_comes_nearer_and_most_misses_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
