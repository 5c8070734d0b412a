#include "sim/snapshot/snapshot.h"
#include "support/play.h"

#include <stdio.h>

static Heap heap;

static Sim *reload(Sim *sim) {
    Output snapshot = snapshot_of(sim);
    Error error;
    Sim *loaded = snapshot_read(output_bytes(&snapshot), &heap, BACKEND_PLAIN, &error);
    if (!loaded)
        fail_msg("at tick %d: %s", (int)sim_now(sim), error.message);
    Output again = snapshot_of(loaded);
    assert_same_bytes(output_bytes(&snapshot), output_bytes(&again));
    output_free(&snapshot);
    output_free(&again);
    return loaded;
}

TEST(a_room_reloaded_at_every_turn_goes_on_bit_for_bit) {
    for (uint64_t seed = 1; seed <= 12; seed++) {
        Random random = {seed, 0};
        Sim *sim = new_sim(&heap);
        build_playground(sim);
        Sim *twin = reload(sim);
        for (int turn = 0; turn < 250; turn++) {
            if (random_below(&random, 3) == 0) {
                // Now and then long enough for bodies to fall asleep.
                int ticks = random_below(&random, 20) == 0 ? 90 : 2;
                must_tick(sim, ticks);
                must_tick(twin, ticks);
            } else {
                Command *command = random_command(&random, sim_now(sim), &heap);
                Error error;
                assert_int_equal(sim_apply(sim, command, NULL, &error),
                                 sim_apply(twin, command, NULL, &error));
                command_release(command);
            }
            if (sim_hash(sim) != sim_hash(twin))
                fail_msg("seed %d parts at turn %d", (int)seed, turn);
            Sim *next = reload(twin);
            sim_destroy(twin);
            twin = next;
        }
        sim_destroy(sim);
        sim_destroy(twin);
    }
    assert_int_equal(heap.used_bytes, 0);
}

// One end of the range, or else somewhere near 1.
static double extreme(Random *random, double least, double most) {
    uint32_t pick = random_below(random, 4);
    return pick == 0 ? least : pick == 1 ? most : random_between(random, 0.5, 2);
}

static void make_extreme_call(Sim *sim, Random *random) {
    static const char *const kinds[] = {"distance", "revolute", "prismatic", "wheel"};
    double size = extreme(random, 1e-4, 1e6);
    double density = extreme(random, 1e-6, 1e6);
    double coefficient = extreme(random, 0, 1e6);
    double speed = extreme(random, -1e9, 1e9);
    double force = extreme(random, 0, 1e30);
    unsigned id = 1 + random_below(random, 4);
    unsigned other = 1 + random_below(random, 4);
    char args[512];
    const char *method = "sprite.set";
    switch (random_below(random, 8)) {
    case 0:
    case 1:
        snprintf(args, sizeof args,
                 "{'sprites': [{'id': %u, 'type': '%s', 'shape': {'box': [%g, %g]}, 'pos': [0, %u],"
                 " 'density': %g, 'friction': %g}]}",
                 id, id == 1 ? "kinematic" : "dynamic", size, extreme(random, size, 1), other,
                 density, coefficient);
        break;
    case 2:
        snprintf(args, sizeof args,
                 "{'sprites': [{'id': %u, 'vel': [%g, 1], 'spin': %g, 'restitution': %g, "
                 "'gravity_scale': %g}]}",
                 id, speed, other == 1 ? speed : 0, coefficient, density);
        break;
    case 3:
        method = "sprite.push";
        snprintf(args, sizeof args, "{'id': %u, 'force': [%g, 0], 'torque': %g}", id, force,
                 -force);
        break;
    case 4:
        method = "joint.set";
        snprintf(args, sizeof args,
                 "{'joints': [{'id': 1, 'kind': '%s', 'a': %u, 'b': %u, 'anchor_a': [%g, 0],"
                 " 'spring': [%g, %g], 'motor': {'speed': %g, 'max': %g}}]}",
                 kinds[random_below(random, 4)], id, other, speed, coefficient, density, speed,
                 force);
        break;
    case 5:
        snprintf(args, sizeof args,
                 "{'sprites': [{'id': 5, 'sensor': true, 'shape': {'circle': %g}, 'field': "
                 "{'accel': [%g, 0],"
                 " 'pull': %g, 'drag': %g, 'flow': [0, %g], 'buoyancy': %g}}]}",
                 size, speed, -speed, coefficient, speed, density);
        break;
    case 6:
        snprintf(
            args, sizeof args,
            "{'sprites': [{'id': %u, 'damping': [%g, %g], 'rolling': %g, 'surface_speed': %g}]}",
            id, coefficient, density, coefficient, speed);
        break;
    default:
        method = "room.set";
        snprintf(args, sizeof args, "{'gravity': [0, %g]}", speed);
    }
    try_call(sim, method, args, &(Error){0});
}

// A state that could not be loaded would be a room lost in the next crash.
TEST(whatever_extreme_calls_lead_to_can_be_loaded) {
    for (uint64_t seed = 1; seed <= 300; seed++) {
        Random random = {seed, 0};
        Sim *sim = new_sim(&heap);
        for (int turn = 0; turn < 30; turn++) {
            make_extreme_call(sim, &random);
            must_tick(sim, (int)random_below(&random, 3));
            sim_destroy(reload(sim));
        }
        sim_destroy(sim);
    }
}

static Output busy_snapshot(void) {
    Sim *sim = new_sim(&heap);
    build_playground(sim);
    must_tick(sim, 10);
    must_call(sim, "sprite.push", "{'id': 6, 'force': [1, 1]}");
    Output snapshot = snapshot_of(sim);
    sim_destroy(sim);
    return snapshot;
}

static void mend_checksum(Output *snapshot) {
    size_t covered = snapshot->size - sizeof(uint64_t);
    uint64_t checksum = hash_bytes(snapshot->bytes, covered, 0);
    memcpy(snapshot->bytes + covered, &checksum, sizeof checksum);
}

TEST(every_cut_and_every_changed_byte_is_damage) {
    Output snapshot = busy_snapshot();
    for (size_t at = 0; at < snapshot.size; at++) {
        Error error;
        assert_null(
            snapshot_read((Bytes){(char *)snapshot.bytes, at}, &heap, BACKEND_PLAIN, &error));
        assert_int_equal(error.code, ERROR_DAMAGED);
        snapshot.bytes[at] ^= 0x10;
        assert_null(snapshot_read(output_bytes(&snapshot), &heap, BACKEND_PLAIN, &error));
        assert_int_equal(error.code, ERROR_DAMAGED);
        snapshot.bytes[at] ^= 0x10;
    }
    output_free(&snapshot);
}

TEST(a_forgery_with_a_good_checksum_is_refused_or_runs) {
    Output snapshot = busy_snapshot();
    size_t refused = 0;
    for (size_t bit = 0; bit < (snapshot.size - sizeof(uint64_t)) * 8; bit += 3) {
        snapshot.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        mend_checksum(&snapshot);
        Error error;
        Sim *sim = snapshot_read(output_bytes(&snapshot), &heap, BACKEND_PLAIN, &error);
        if (sim)
            must_tick(sim, 3);
        else
            assert_true(error.code == ERROR_DAMAGED || error.code == ERROR_STATE);
        refused += !sim;
        sim_destroy(sim);
        snapshot.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_true(refused > snapshot.size * 2);
    output_free(&snapshot);
    assert_int_equal(heap.used_bytes, 0);
}

TEST(unknown_rules_are_a_wrong_state) {
    enum {
        RULES_OFFSET = 12
    };
    Output snapshot = busy_snapshot();
    snapshot.bytes[RULES_OFFSET] = RULES_NEWEST + 1;
    mend_checksum(&snapshot);
    Error error;
    assert_null(snapshot_read(output_bytes(&snapshot), &heap, BACKEND_PLAIN, &error));
    assert_int_equal(error.code, ERROR_STATE);
    output_free(&snapshot);
}

TEST(lack_of_memory_is_not_taken_for_damage) {
    Output snapshot = busy_snapshot();
    Sim *sim = NULL;
    for (size_t nth = 1; !sim; nth++) {
        assert_int_equal(heap.used_bytes, 0);
        heap.failing_allocation = heap.allocations + nth;
        Error error;
        sim = snapshot_read(output_bytes(&snapshot), &heap, BACKEND_PLAIN, &error);
        assert_true(sim || error_is_out_of_memory(&error));
    }
    heap.failing_allocation = 0;
    sim_destroy(sim);
    output_free(&snapshot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_reloaded_at_every_turn_goes_on_bit_for_bit),
        cmocka_unit_test(whatever_extreme_calls_lead_to_can_be_loaded),
        cmocka_unit_test(every_cut_and_every_changed_byte_is_damage),
        cmocka_unit_test(a_forgery_with_a_good_checksum_is_refused_or_runs),
        cmocka_unit_test(unknown_rules_are_a_wrong_state),
        cmocka_unit_test(lack_of_memory_is_not_taken_for_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
