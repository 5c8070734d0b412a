// Joints under load, joints that cannot be satisfied, and how joints come and go.
#include "dynamics/lab.h"
#include "support/random.h"

enum {
    POST = 1,
    BODY,
    OTHER,
    LINKS = 30,
    WEIGHT = POST + LINKS + 1,
};

#define LINK_LENGTH 0.5

static const JointKind KINDS[] = {JOINT_DISTANCE, JOINT_REVOLUTE, JOINT_PRISMATIC, JOINT_WELD,
                                  JOINT_WHEEL};

// Lays a chain from the origin. Its weight is 4 times as dense as its links.
static void add_chain_of(Lab *lab, double angle, ShapeDef link, ShapeDef weight) {
    lab_gravity(lab, GRAVITY);
    lab_static(lab, POST, ball(0.1), .sensor = true);
    for (uint32_t id = POST + 1; id <= WEIGHT; id++) {
        Vec2 pos = vec_scale((Vec2){cos(angle), sin(angle)}, (id - POST - 0.5) * LINK_LENGTH);
        lab_dynamic(lab, id, id == WEIGHT ? weight : link, .pos = pos, .angle = angle,
                    .density = id == WEIGHT ? 4 : 1);
        lab_join(lab, .kind = JOINT_REVOLUTE, .a = id - 1, .b = id,
                 .anchor_a = {id - 1 == POST ? 0 : LINK_LENGTH / 2, 0},
                 .anchor_b = {-LINK_LENGTH / 2, 0});
    }
}

static void add_chain(Lab *lab, double angle) {
    add_chain_of(lab, angle, box(LINK_LENGTH, 0.1), box(LINK_LENGTH, 0.5));
}

// The gaps at all its joints, as a share of its length.
static double chain_stretch(const Lab *lab) {
    double gaps = 0;
    Vec2 end = {0, 0};
    for (uint32_t id = POST + 1; id <= WEIGHT; id++) {
        gaps += vec_length(vec_sub(lab_point(lab, id, (Vec2){-LINK_LENGTH / 2, 0}), end));
        end = lab_point(lab, id, (Vec2){LINK_LENGTH / 2, 0});
    }
    return gaps / (LINKS * LINK_LENGTH);
}

LAB_TEST(a_chain_holds_a_weight_of_twenty_links) {
    add_chain(lab, -PI / 2);
    lab_run(lab, 1);
    for (int i = 0; i < lab_ticks_in(lab, 14); i++) {
        lab_tick(lab);
        assert_near(chain_stretch(lab), 0, 0.015);
    }
    assert_near(chain_stretch(lab), 0, 0.01);
    assert_vec_near(lab_get(lab, WEIGHT).vel, 0, 0, 0.01);
}

static void check_swing(Lab *lab) {
    for (int i = 0; i < lab_ticks_in(lab, 8); i++) {
        lab_tick(lab);
        assert_near(chain_stretch(lab), 0, 0.08);
        assert_true(lab_get(lab, WEIGHT).pos.y < LINK_LENGTH);
    }
}

LAB_TEST(a_chain_survives_the_swing_of_its_weight) {
    add_chain(lab, 0);
    check_swing(lab);
}

LAB_TEST(a_string_of_beads_far_smaller_than_their_spacing_survives_too) {
    add_chain_of(lab, 0, ball(0.02), ball(0.04));
    check_swing(lab);
}

enum {
    BEADS = 5,
};

static double energy_of_beads(const Lab *lab, const double radii[BEADS]) {
    double energy = 0;
    for (uint32_t i = 0; i < BEADS; i++) {
        Thing bead = lab_get(lab, 1 + i);
        double squared = radii[i] * radii[i];
        energy +=
            PI * squared * (vec_dot(bead.vel, bead.vel) + squared / 2 * bead.spin * bead.spin) / 2;
    }
    return energy;
}

LAB_TEST(a_flung_linkage_of_unlike_beads_does_not_explode) {
    Random random = {.seed = 1};
    for (size_t round = 0; round < 4 * COUNT_OF(KINDS); round++) {
        JointKind kind = KINDS[round % COUNT_OF(KINDS)];
        double radii[BEADS];
        for (uint32_t i = 0; i < BEADS; i++) {
            radii[i] = 0.05 * pow(12, random_between(&random, 0, 1));
            Vec2 vel = {random_between(&random, -30, 30), 0};
            vel.y = random_between(&random, -30, 30);
            lab_dynamic(lab, 1 + i, ball(radii[i]), .pos = {2 * i, 0}, .vel = vel, .sensor = true);
            if (i > 0)
                lab_join(lab, .kind = kind, .a = i, .b = 1 + i, .axis = {1, 0}, .anchor_a = {1, 0},
                         .anchor_b = {-1, 0}, .lower = kind == JOINT_DISTANCE ? 0 : -0.3,
                         .upper = 0.3);
        }
        double energy = energy_of_beads(lab, radii);
        lab_run(lab, 2);
        assert_true(energy_of_beads(lab, radii) < energy);
        for (uint32_t i = 0; i < BEADS; i++)
            lab_remove(lab, 1 + i);
    }
}

LAB_TEST(a_welded_beam_comes_to_rest) {
    lab_gravity(lab, GRAVITY);
    lab_static(lab, POST, box(1, 0.5), .pos = {0, 0});
    for (uint32_t id = POST + 1; id <= 6; id++) {
        lab_dynamic(lab, id, box(1, 0.5), .pos = {id - POST, 0});
        lab_join(lab, .kind = JOINT_WELD, .a = id - 1, .b = id, .anchor_a = {0.5, 0},
                 .anchor_b = {-0.5, 0});
    }
    lab_run(lab, 10);
    assert_near(lab_get(lab, 6).pos.y, 0, 0.25);
    assert_vec_near(lab_get(lab, 6).vel, 0, 0, 0.02);
}

LAB_TEST(a_joint_made_far_apart_closes_at_a_bounded_speed) {
    lab_static(lab, POST, box(1, 1), .sensor = true);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 20});
        lab_join(lab, .kind = KINDS[i], .a = POST, .b = BODY, .axis = {1, 0});
        lab_run(lab, 0.1);
        assert_true(lab_get(lab, BODY).pos.y > 10);
        assert_vec_near(lab_get(lab, BODY).vel, 0, 0, 0.01);
        lab_run(lab, 1.5);
        assert_vec_near(lab_get(lab, BODY).pos, 0, 0, 1e-3);
        lab_remove(lab, BODY);
    }
}

static void join_with_everything(Lab *lab, JointKind kind, uint32_t a, uint32_t b) {
    lab_join(lab, .kind = kind, .a = a, .b = b, .axis = {1, 0}, .lower = 1, .upper = 2,
             .spring_hz = 3, .motor_speed = 1, .motor_max = 100);
}

LAB_TEST(a_joint_moves_nothing_that_is_not_dynamic) {
    lab_static(lab, POST, ball(1), .pos = {0, 0});
    lab_kinematic(lab, BODY, ball(1), .pos = {0, 5}, .vel = {1, 0});
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        join_with_everything(lab, KINDS[i], POST, BODY);
        lab_run(lab, 1);
        assert_vec_near(lab_get(lab, BODY).pos, i + 1.0, 5, 1e-6);
    }
}

LAB_TEST(a_joint_turns_nothing_whose_angle_is_fixed) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        lab_dynamic(lab, BODY, ball(1), .fixed_angle = true);
        lab_dynamic(lab, OTHER, ball(1), .fixed_angle = true);
        join_with_everything(lab, KINDS[i], BODY, OTHER);
        lab_run(lab, 1);
        assert_near(lab_get(lab, OTHER).angle, 0, 0);
        assert_vec_near(vec_add(lab_get(lab, BODY).pos, lab_get(lab, OTHER).pos), 0, 0, 1e-4);
        assert_vec_near(lab_get(lab, OTHER).pos, 0, 0, 1.001);
        lab_remove(lab, BODY);
        lab_remove(lab, OTHER);
    }
}

LAB_TEST(joints_that_contradict_each_other_stay_calm) {
    lab_static(lab, POST, ball(0.1), .sensor = true);
    lab_dynamic(lab, BODY, box(1, 1), .pos = {0, 0});
    lab_join(lab, .id = 1, .kind = JOINT_WELD, .a = POST, .b = BODY, .anchor_a = {-2, 0});
    lab_join(lab, .id = 2, .kind = JOINT_REVOLUTE, .a = POST, .b = BODY, .anchor_a = {2, 0});
    lab_run(lab, 10);
    assert_vec_near(lab_get(lab, BODY).pos, 0, 0, 2.1);
    assert_vec_near(lab_get(lab, BODY).vel, 0, 0, 0.01);
}

LAB_TEST(joined_sprites_collide_only_on_request) {
    lab_dynamic(lab, BODY, ball(1), .pos = {0, 0});
    lab_dynamic(lab, OTHER, ball(1), .pos = {1, 0});
    Joint rope = {.kind = JOINT_DISTANCE, .a = BODY, .b = OTHER, .length = 1, .upper = 5};
    lab_joint(lab, rope);
    lab_run(lab, 1);
    assert_near(lab_get(lab, OTHER).pos.x, 1, 0);
    assert_int_equal(lab->begins[BODY], 0);
    rope.collide = true;
    lab_joint(lab, rope);
    lab_run(lab, 2);
    assert_true(lab_get(lab, OTHER).pos.x - lab_get(lab, BODY).pos.x > 1.98);
}

LAB_TEST(removing_a_sprite_removes_its_joints) {
    add_chain(lab, -PI / 2);
    lab_run(lab, 0.5);
    lab_remove(lab, WEIGHT - 1);
    assert_int_equal(world_joint_count(lab->world), LINKS - 1);
    double speed = lab_get(lab, WEIGHT).vel.y;
    lab_run(lab, 1);
    assert_near(lab_get(lab, WEIGHT).vel.y, speed - GRAVITY, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EVERY_SETTING(a_chain_holds_a_weight_of_twenty_links),
        IN_EVERY_SETTING(a_chain_survives_the_swing_of_its_weight),
        IN_EVERY_SETTING(a_string_of_beads_far_smaller_than_their_spacing_survives_too),
        IN_EVERY_SETTING(a_flung_linkage_of_unlike_beads_does_not_explode),
        IN_EVERY_SETTING(a_welded_beam_comes_to_rest),
        IN_EVERY_SETTING(a_joint_made_far_apart_closes_at_a_bounded_speed),
        IN_EVERY_SETTING(a_joint_moves_nothing_that_is_not_dynamic),
        IN_EVERY_SETTING(a_joint_turns_nothing_whose_angle_is_fixed),
        IN_EVERY_SETTING(joints_that_contradict_each_other_stay_calm),
        IN_EVERY_SETTING(joined_sprites_collide_only_on_request),
        IN_EVERY_SETTING(removing_a_sprite_removes_its_joints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
