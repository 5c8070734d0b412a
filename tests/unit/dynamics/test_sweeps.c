// Fast kinematic sprites, through whole ticks.
#include "dynamics/lab.h"
#include "geometry/casts/sweep.h"
#include "support/random.h"

enum {
    SUBSTEPS = 400,
};

static const Vec2 arrow[] = {{0, 0}, {-0.6, -0.5}, {0.8, 0}, {-0.6, 0.5}};

static ShapeDef any_shape(Random *random) {
    const ShapeDef shapes[] = {ball(0.3), box(0.2, 1.4), capsule(arrow, 0.1),
                               shape_through(SHAPE_POLYGON, arrow),
                               shape_through(SHAPE_CHAIN, arrow)};
    return shapes[random_below(random, COUNT_OF(shapes))];
}

static Vec2 any_point(Random *random, double reach) {
    double x = random_between(random, -reach, reach);
    return (Vec2){x, random_between(random, -reach, reach)};
}

// When the last tick says that 1 and 2 first touched, or -1.
static double reported_toi(const Lab *lab) {
    ReportReader reader = report_reader(lab->world, REPORT_TICK);
    for (Report report; report_next(&reader, &report);) {
        if (report.phase != PHASE_BEGIN)
            continue;
        ReportDetail detail = report_detail(lab->world, &report);
        assert_true(detail.has_toi);
        return detail.toi;
    }
    return -1;
}

static void clear(Lab *lab) {
    lab_remove(lab, 1);
    lab_remove(lab, 2);
    lab_tick(lab);
}

static Path coming_path(const Lab *lab, uint32_t id) {
    Sprite sprite = world_sprite(lab->world, world_find(lab->world, id));
    return (Path){.start = sprite.pos,
                  .shift = vec_scale(sprite.vel, 1 / lab->setting.rate),
                  .angle = sprite.angle,
                  .turn = sprite.spin / lab->setting.rate};
}

LAB_TEST(a_tick_agrees_with_fine_steps) {
    Random random = {.seed = 1};
    int hits = 0;
    for (int i = 0; i < 150; i++) {
        const Shape *shapes[2];
        Path paths[2];
        for (uint32_t id = 1; id <= 2; id++) {
            Vec2 pos = vec_add(any_point(&random, 1), (Vec2){id == 1 ? -4 : 4, 0});
            Vec2 shift = vec_add_scaled(any_point(&random, 1), pos, -2);
            double turn = i % 3 ? random_between(&random, -9, 9) : 0;
            lab_kinematic(lab, id, any_shape(&random), .pos = pos, .angle = i,
                          .vel = vec_scale(shift, lab->setting.rate),
                          .spin = turn * lab->setting.rate, .sensor = i % 5 == 0);
            shapes[id - 1] = world_shape(lab->world, world_find(lab->world, id));
            paths[id - 1] = coming_path(lab, id);
        }
        lab_tick(lab);
        double toi = reported_toi(lab);
        for (int step = 0; step < SUBSTEPS; step++) {
            double at = (toi < 0 ? 1 : toi) * step / SUBSTEPS;
            assert_false(shapes_overlap(shapes[0], path_pose(&paths[0], at), shapes[1],
                                        path_pose(&paths[1], at)));
        }
        Overlap touch;
        assert_true(toi < 0 || shapes_touch(shapes[0], path_pose(&paths[0], toi), shapes[1],
                                            path_pose(&paths[1], toi), 0, &touch));
        hits += toi >= 0;
        clear(lab);
    }
    assert_in_range(hits, 50, 145);
}

LAB_TEST(no_shot_misses_a_thin_wall) {
    Random random = {.seed = (uint64_t)(lab->setting.rate + lab->setting.unit)};
    for (int i = 0; i < 2000; i++) {
        double reach = i % 2 ? 20 : 5e4;
        Vec2 from = {-random_between(&random, 2, reach), 0};
        Vec2 to = {random_between(&random, 2, reach), 0};
        to.y = random_between(&random, -100, 100);
        lab_static(lab, 1, box(1e-4, 400), .pos = {0, 0});
        lab_kinematic(lab, 2, any_shape(&random), .pos = from, .spin = i % 3 * 500);
        if (i % 4 < 2)
            lab_send_to(lab, 2, to);
        else
            lab_set_vel(lab, 2, vec_scale(vec_sub(to, from), lab->setting.rate));
        lab_tick(lab);
        assert_near(from.x + reported_toi(lab) * (to.x - from.x), -0.4, 0.5);
        lab_report(lab, 1, 2, PHASE_END);
        clear(lab);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_tick_agrees_with_fine_steps),
        IN_EVERY_SETTING(no_shot_misses_a_thin_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
