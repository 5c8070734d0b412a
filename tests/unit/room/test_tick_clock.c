#include "room/tick_clock.h"
#include "support/check.h"

static const int64_t START_NS = 5LL * NS_PER_SECOND;

static TickClock running(double rate) {
    TickClock clock = tick_clock_paused(rate);
    tick_clock_resume(&clock, START_NS);
    return clock;
}

// Wakes `late_ns` after each deadline up to `until_ns`, and counts the ticks.
static int run_until(TickClock *clock, int64_t until_ns, int64_t late_ns) {
    int ticks = 0;
    for (int64_t due_ns; (due_ns = tick_clock_deadline_ns(clock)) <= until_ns; ticks++)
        tick_clock_count_tick(clock, due_ns + late_ns, due_ns + late_ns);
    return ticks;
}

static int burst_at(TickClock *clock, int64_t now_ns) {
    int ticks = 0;
    for (; tick_clock_deadline_ns(clock) <= now_ns; ticks++)
        tick_clock_count_tick(clock, now_ns, now_ns);
    return ticks;
}

TEST(makes_3600_ticks_in_a_minute_though_each_is_late) {
    TickClock clock = running(60);
    assert_near(tick_clock_fps(&clock, START_NS), 60, 0);
    int64_t end_ns = START_NS + 60LL * NS_PER_SECOND;
    assert_int_equal(run_until(&clock, end_ns, 3LL * NS_PER_MS), 3600);
    assert_near(tick_clock_fps(&clock, end_ns), 60, 1e-6);
    assert_near((double)clock.frame_ns, 1e9 / 60, 1);
    assert_int_equal(clock.slipped_ns, 0);
}

TEST(brings_no_burst_after_a_pause) {
    TickClock clock = running(60);
    run_until(&clock, START_NS + NS_PER_SECOND, 0);
    tick_clock_pause(&clock);
    int64_t later_ns = START_NS + 9LL * NS_PER_SECOND;
    assert_int_equal(burst_at(&clock, later_ns), 0);
    assert_near(tick_clock_fps(&clock, later_ns), 0, 0);
    tick_clock_resume(&clock, later_ns);
    tick_clock_resume(&clock, later_ns + 10LL * NS_PER_MS);
    assert_int_equal(burst_at(&clock, later_ns + 16LL * NS_PER_MS), 0);
    assert_int_equal(burst_at(&clock, later_ns + 17LL * NS_PER_MS), 1);
    assert_int_equal(clock.slipped_ns, 0);
}

TEST(catches_up_four_ticks_and_gives_up_the_rest) {
    TickClock clock = running(100);
    assert_int_equal(burst_at(&clock, START_NS + 45LL * NS_PER_MS), 4);
    assert_int_equal(clock.slipped_ns, 0);
    assert_int_equal(burst_at(&clock, START_NS + NS_PER_SECOND), 4);
    assert_near((double)clock.slipped_ns, 920e6, 2);
    assert_near(tick_clock_fps(&clock, START_NS + NS_PER_SECOND), 8, 1e-6);
}

TEST(scale_changes_how_often_ticks_come) {
    TickClock clock = running(1);
    int64_t now_ns = START_NS + NS_PER_SECOND / 2;
    tick_clock_change(&clock, 1, 100, now_ns);
    assert_int_equal(tick_clock_deadline_ns(&clock), now_ns + 5LL * NS_PER_MS);
    assert_int_equal(run_until(&clock, now_ns + 2LL * NS_PER_SECOND, 0), 200);
    assert_near(tick_clock_fps(&clock, now_ns + 2LL * NS_PER_SECOND), 100, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(makes_3600_ticks_in_a_minute_though_each_is_late),
        cmocka_unit_test(brings_no_burst_after_a_pause),
        cmocka_unit_test(catches_up_four_ticks_and_gives_up_the_rest),
        cmocka_unit_test(scale_changes_how_often_ticks_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
