#include "sim/clone.h"
#include "support/play.h"

// The original and its clones have a heap each, so whatever they shared would show in the counts.
static Heap heap, clone_heap;

static void assert_same_state(Sim *a, Sim *b) {
    Output of_a = snapshot_of(a);
    Output of_b = snapshot_of(b);
    assert_same_bytes(output_bytes(&of_a), output_bytes(&of_b));
    output_free(&of_a);
    output_free(&of_b);
}

static void call_both(Sim *sim, Sim *clone, Random *random) {
    const char *method;
    Document args = random_below(random, 4) == 0 ? random_game_args(random, sim_now(sim), &method)
                                                 : random_args(random, sim_now(sim), &method);
    Error error;
    Command *command = command_from(&heap, method, &args, &error);
    Command *same = command_from(&clone_heap, method, &args, &error);
    if (command)
        assert_int_equal(sim_apply(sim, command, NULL, &error),
                         sim_apply(clone, same, NULL, &error));
    command_release(command);
    command_release(same);
    document_free(&args);
}

// Takes over `spare`. One attempt runs out of memory somewhere.
static Sim *clone_over(Sim *sim, Sim *spare, Random *random) {
    size_t sim_bytes = heap.used_bytes;
    size_t spare_bytes = clone_heap.used_bytes;
    clone_heap.failing_allocation = clone_heap.allocations + 1 + random_below(random, 80);
    sim_destroy(sim_clone(sim, spare));
    clone_heap.failing_allocation = 0;
    assert_int_equal(clone_heap.used_bytes, spare_bytes);
    Sim *clone = sim_clone(sim, spare);
    assert_non_null(clone);
    sim_destroy(spare);
    assert_int_equal(heap.used_bytes, sim_bytes);
    assert_same_state(sim, clone);
    return clone;
}

TEST(a_clone_goes_on_bit_for_bit_and_shares_nothing) {
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Random random = {seed, 0};
        Sim *sim = new_sim(&heap);
        build_playground(sim);
        Sim *clone = clone_over(sim, new_sim(&clone_heap), &random);
        for (int turn = 0; turn < 250; turn++) {
            if (random_below(&random, 3) == 0) {
                int ticks = random_below(&random, 20) == 0 ? 90 : 2;
                must_tick(sim, ticks);
                must_tick(clone, ticks);
            } else {
                call_both(sim, clone, &random);
            }
            assert_same_state(sim, clone);
            if (random_below(&random, 10) == 0) {
                sim_destroy(clone);
                clone = clone_over(sim, new_sim(&clone_heap), &random);
            } else if (random_below(&random, 2) == 0) {
                clone = clone_over(sim, clone, &random);
            }
        }
        sim_destroy(sim);
        assert_int_equal(heap.used_bytes, 0);
        must_tick(clone, 5);
        sim_destroy(clone);
        assert_int_equal(clone_heap.used_bytes, 0);
    }
}

TEST(shapes_that_have_not_changed_are_not_made_again) {
    Sim *sim = new_sim(&heap);
    build_playground(sim);
    Sim *empty = new_sim(&clone_heap);
    Sim *first = sim_clone(sim, empty);
    must_tick(sim, 5);
    Sim *second = sim_clone(sim, first);
    const World *a = sim_world(first);
    const World *b = sim_world(second);
    for (uint32_t id = 1; id <= 5; id++)
        assert_ptr_equal(world_shape(a, world_find(a, id)), world_shape(b, world_find(b, id)));
    sim_destroy(sim);
    sim_destroy(empty);
    sim_destroy(first);
    sim_destroy(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clone_goes_on_bit_for_bit_and_shares_nothing),
        cmocka_unit_test(shapes_that_have_not_changed_are_not_made_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
