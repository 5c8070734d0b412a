// What no client can bring about: forged recordings and snapshots, and a lack of memory mid-tick.
#include "sim/snapshot/snapshot.h"
#include "sim/state.h"
#include "support/play.h"
#include "support/sample_game.h"

static Heap heap;

static bool has_data(const Sim *sim) {
    return sim_game(sim)->data.blob != NULL;
}

// Whether an input of that many turns of a loop has its effect in a replay.
static bool replay_runs(const char *args, bool is_marked) {
    Sim *sim = new_sim(&heap);
    sim_set_hooks(sim, (SimHooks){.is_replay = true});
    must_call(sim, "script.set",
              "{'source': 'return {inputs = {go = function(room, _, turns) "
              "for _ = 1, turns do end room.data.ran = true end}}'}");
    must_call(sim, "input.send", args);
    if (is_marked)
        must_call(sim, "input.ran_out", "{'index': 0}");
    must_tick(sim, 1);
    bool ran = has_data(sim);
    sim_destroy(sim);
    return ran;
}

TEST(a_recording_can_drop_only_a_costly_input) {
    const char *costly = "{'player': 1, 'name': 'go', 'at': 1, 'args': 2500000}";
    assert_true(replay_runs(costly, false));
    assert_false(replay_runs(costly, true));
    assert_true(replay_runs("{'player': 1, 'name': 'go', 'at': 1, 'args': 1000}", true));
}

static Sim *with_unchecked_script(const char *source) {
    Sim *sim = new_sim(&heap);
    Blob *text = blob_create(&heap, source, strlen(source));
    assert_true(game_set_script(&sim->game, &heap, text));
    blob_release(text);
    Output snapshot = snapshot_of(sim);
    sim_destroy(sim);
    sim = snapshot_read(output_bytes(&snapshot), &heap, BACKEND_PLAIN, &(Error){0});
    assert_non_null(sim);
    output_free(&snapshot);
    return sim;
}

TEST(a_snapshots_script_that_does_not_load_does_no_harm) {
    Sim *sim = with_unchecked_script("\x1bLua");
    must_tick(sim, 1);
    assert_contains(sim_notices(sim)->items[0].error.message, "binary chunk");
    sim_destroy(sim);

    Error error;
    sim = with_unchecked_script("while true do end");
    must_call(sim, "input.send", "{'player': 1, 'name': 'go', 'at': 1}");
    assert_false(sim_tick(sim, &error));
    assert_true(error.out_of_work);
    sim_destroy(sim);
    assert_int_equal(heap.used_bytes, 0);
}

static Sim *busy_game(Heap *own_heap) {
    Sim *sim = new_sim(own_heap);
    build_playground(sim);
    must_call(sim, "script.set", "{'source': '" SAMPLE_GAME "'}");
    must_call(sim, "timer.set", "{'name': 's', 'delay': 2}");
    must_call(sim, "joint.set", "{'joints': [{'id': 2, 'break': {'force': 0}}]}");
    must_tick(sim, 1);
    must_call(sim, "input.send", "{'player': 1, 'name': 'later', 'at': 2}");
    must_call(sim, "input.send", "{'player': 2, 'name': 'fail', 'at': 2}");
    must_call(sim, "input.send", "{'player': 3, 'name': 'hog', 'at': 2}");
    must_call(sim, "input.send", "{'player': 4, 'name': 'kick', 'args': {'x': 1}, 'at': 2}");
    return sim;
}

static void assert_has_snapshot(Sim *sim, const Output *expected) {
    Output snapshot = snapshot_of(sim);
    assert_same_bytes(output_bytes(&snapshot), output_bytes(expected));
    output_free(&snapshot);
}

// A body is counting its ticks at rest, and the next tick has the script's first contact.
static Sim *resting_game(Heap *own_heap) {
    Sim *sim = new_sim(own_heap);
    must_call(sim, "sprite.set",
              "{'sprites': [{'id': 1, 'type': 'static', 'shape': {'box': [9, 1]}},"
              "{'id': 2, 'type': 'dynamic', 'shape': {'box': [1, 1]}, 'pos': [0, 1]}]}");
    must_tick(sim, 15);
    must_call(sim, "script.set", "{'source': 'return {contact = function() end}'}");
    must_call(sim, "sprite.set",
              "{'sprites': [{'id': 3, 'shape': {'circle': 1}, 'pos': [0, 50]},"
              "{'id': 4, 'shape': {'circle': 1}, 'pos': [1, 50]}]}");
    return sim;
}

// Fails each allocation of the next tick in turn, and returns how many it tried.
static size_t fail_each_allocation(Sim *(*make_game)(Heap *heap)) {
    Sim *sim = make_game(&heap);
    Output before = snapshot_of(sim);
    must_tick(sim, 1);
    Output after = snapshot_of(sim);
    sim_destroy(sim);
    size_t failures = 0;
    for (bool was_reached = true; was_reached; failures++) {
        Heap failing = {0};
        Error error;
        sim = make_game(&failing);
        failing.failing_allocation = failing.allocations + failures + 1;
        bool ticked = sim_tick(sim, &error);
        was_reached = failing.allocations >= failing.failing_allocation;
        failing.failing_allocation = 0;
        if (!ticked) {
            assert_true(error_is_out_of_memory(&error));
            assert_has_snapshot(sim, &before);
            must_tick(sim, 1);
        }
        assert_has_snapshot(sim, &after);
        sim_destroy(sim);
        assert_int_equal(failing.used_bytes, 0);
    }
    output_free(&before);
    output_free(&after);
    return failures;
}

TEST(a_tick_that_lacks_memory_undoes_every_handler_and_can_be_repeated) {
    assert_true(fail_each_allocation(busy_game) > 30);
}

TEST(a_tick_that_lacks_memory_for_its_events_counts_no_rest) {
    assert_true(fail_each_allocation(resting_game) > 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_can_drop_only_a_costly_input),
        cmocka_unit_test(a_snapshots_script_that_does_not_load_does_no_harm),
        cmocka_unit_test(a_tick_that_lacks_memory_undoes_every_handler_and_can_be_repeated),
        cmocka_unit_test(a_tick_that_lacks_memory_for_its_events_counts_no_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
