#include "sim/commands/allow.h"
#include "sim/prediction.h"
#include "support/play.h"

#include <stdio.h>
#include <stdlib.h>

static Heap heap;

static Sprite sprite_of(Sim *sim, uint32_t id) {
    return world_sprite(sim_world(sim), world_find(sim_world(sim), id));
}

static void assert_state_is(Sim *sim, const Output *snapshot) {
    Output now = snapshot_of(sim);
    assert_same_bytes(output_bytes(&now), output_bytes(snapshot));
    output_free(&now);
}

static const struct {
    const char *method, *args;
    ErrorCode code;
    const char *message;
} REFUSALS[] = {
    {"sprite.set", "{}", 3, "sprites: is required"},
    {"sprite.set", "{'sprite': []}", 3, "sprite: unknown key"},
    {"sprite.set", "{'sprites': [{'id': 6, 'pos': [1, 1]}, {'id': 77}]}", 5,
     "sprites[1].id: no sprite 77"},
    {"sprite.set", "{'sprites': [{'id': 1.5}]}", 3, "sprites[0].id: must be a whole number"},
    {"sprite.set", "{'sprites': [{'id': 6, 'vel': [0, 2e9]}]}", 3,
     "sprites[0].vel[1]: must be from"},
    {"sprite.set", "{'sprites': [{'id': 6, 'type': 'solid'}]}", 3, "static, kinematic, dynamic"},
    {"sprite.set", "{'sprites': [{'id': 6, 'to': [0, 0]}]}", 3, "to: is for kinematic sprites"},
    {"sprite.set", "{'sprites': [{'id': 5, 'type': 'dynamic'}]}", 3, "walker: is for kinematic"},
    {"sprite.set", "{'sprites': [{'id': 4, 'type': 'dynamic'}]}", 3, "shape: has no area"},
    {"sprite.set", "{'sprites': [{'id': 3, 'one_way': [0, 0]}]}", 3, "one_way: is a direction"},
    {"sprite.set", "{'sprites': [{'id': 3, 'shape': {'circle': 1, 'box': [1, 1]}}]}", 3,
     "shape: cannot be both"},
    {"sprite.set", "{'sprites': [{'id': 3, 'shape': {'circle': 1, 'offset': [1, 1]}}]}", 3,
     "shape.offset: unknown key"},
    {"sprite.set",
     "{'sprites': [{'id': 3, 'shape': {'compound': [{'capsule': [[0, 0], [1, 1]]}]}}]}", 3,
     "shape.compound[0].radius: is required"},
    {"sprite.set",
     "{'sprites': [{'id': 3, 'shape': {'polygon': [[0, 0], [6, 4], [6, 0], [0, 2]]}}]}", 3,
     "sprites[0].shape.polygon: edges 0 and 2 cross"},
    {"sprite.move", "{'packed': 'abc'}", 3, "packed: 3 bytes"},
    {"sprite.move", "{'packed': {'$base64': 'BgAAAAAAgD8AAAAAAAAAAA=='}}", 3,
     "packed[0].id: sprite 6 is not kinematic"},
    {"sprite.move", "{'packed': {'$base64': 'BAAAAAAAwH8AAAAAAAAAAA=='}}", 3,
     "packed[0].x: must be finite"},
    {"sprite.move", "{'packed': {'$base64': 'BAAAAAAAgD8AAAAAAAAAAE0AAAAAAAAAAAAAAAAAAAA='}}", 5,
     "packed[1].id: no sprite 77"},
    {"sprite.push", "{'id': 1, 'impulse': [1, 0]}", 9, "not dynamic"},
    {"sprite.push", "{'id': 6, 'at': 3}", 9, "at: tick 3 is already computed"},
    {"sprite.push", "{'id': 6, 'order': 3}", 3, "order: means nothing without at"},
    {"sprite.walk", "{'id': 6, 'by': [1, 0]}", 9, "not a walker"},
    {"joint.set", "{'joints': [{'id': 9, 'length': 1}]}", 5, "no joint 9"},
    {"joint.set", "{'joints': [{'id': 9, 'kind': 'weld', 'a': 6}]}", 3, "joints[0].b: is required"},
    {"joint.set", "{'joints': [{'id': 1, 'length': 1}, {'id': 2, 'b': 77}]}", 5,
     "joints[1].b: no sprite 77"},
    {"joint.set", "{'joints': [{'id': 1, 'b': 6}]}", 3, "to itself"},
    {"joint.set", "{'joints': [{'id': 1, 'limits': [2, 1]}]}", 3, "limits: are reversed"},
    {"joint.set", "{'joints': [{'id': 2, 'axis': [1, 0]}]}", 3, "axis: a revolute joint has none"},
    {"timer.set", "{'name': 'kick'}", 3, "either every or hz"},
    {"timer.set", "{'name': 'kick', 'hz': 61}", 3, "hz: must not be above"},
    {"timer.set", "{'name': 'kick', 'every': 1, 'at': 9}", 3, "at: unknown key"},
    {"timer.set", "{'name': 'x', 'every': 1, 'calls': [['timer.remove', {'name': 'x'}]]}", 3,
     "calls[0]: a timer may hold only"},
    {"timer.set", "{'name': 'x', 'every': 1, 'calls': [['room.set', {'at': 9}]]}", 3,
     "calls[0].at"},
    {"timer.set", "{'name': 'x', 'every': 1, 'calls': [['room.set', {'room': 'there'}]]}", 3,
     "calls[0].room"},
};

TEST(refusals_name_the_field_and_leave_no_trace) {
    Sim *sim = new_sim(&heap);
    build_playground(sim);
    must_tick(sim, 3);
    Output before = snapshot_of(sim);
    for (size_t i = 0; i < COUNT_OF(REFUSALS); i++) {
        Error error;
        assert_false(try_call(sim, REFUSALS[i].method, REFUSALS[i].args, &error));
        assert_contains(error.message, REFUSALS[i].message);
        assert_int_equal(error.code, REFUSALS[i].code);
        assert_state_is(sim, &before);
    }
    output_free(&before);
    sim_destroy(sim);
    assert_int_equal(heap.used_bytes, 0);
}

TEST(timers_that_mean_the_same_hash_the_same) {
    Sim *a = new_sim(&heap);
    Sim *b = new_sim(&heap);
    must_call(a, "timer.set",
              "{'name': 't', 'every': 3, 'calls': [['sprite.remove', {'ids': [2, 1]}],"
              " ['sprite.walk', {'id': 1, 'by': [0, 1]}]]}");
    must_call(b, "timer.set",
              "{'calls': [['sprite.remove', [{'ids': [1, 2.0, 1], 'room': 'here'}]],"
              " ['sprite.walk', {'drop': false, 'by': [-0.0, 1.0], 'id': 1}]],"
              " 'times': false, 'hz': null, 'every': 3.0, 'name': 't'}");
    assert_int_equal(sim_hash(a), sim_hash(b));
    must_call(b, "sprite.remove", "{'ids': [1], 'at': 5}");
    assert_int_equal(sim_hash(a), sim_hash(b));
    must_call(b, "timer.remove", "{'name': 't'}");
    assert_int_not_equal(sim_hash(a), sim_hash(b));
    sim_destroy(a);
    sim_destroy(b);
}

TEST(a_sprite_as_written_makes_the_same_sprite) {
    Sim *sim = new_sim(&heap);
    Sim *twin = new_sim(&heap);
    build_playground(sim);
    for (uint32_t id = 1; id <= 9; id++) {
        Sprite sprite = sprite_of(sim, id);
        Output out = {.heap = &heap};
        output_map(&out, 1);
        output_string(&out, "sprites");
        output_array(&out, 1);
        sprite_write(&out, &sprite);
        Document args;
        Error error;
        assert_true(document_from_msgpack(&args, output_bytes(&out), &heap, &error));
        Command *command = command_from(&heap, "sprite.set", &args, &error);
        assert_true(command && sim_apply(twin, command, NULL, &error));
        Sprite copy = sprite_of(twin, id);
        assert_int_equal(sprite_changes(&sprite, &copy) & ~FIELD_BIT(SPRITE_FIELD_GROUND), 0);
        command_release(command);
        document_free(&args);
        output_free(&out);
    }
    sim_destroy(sim);
    sim_destroy(twin);
}

TEST(a_period_between_ticks_never_drifts) {
    static const struct {
        const char *args;
        uint64_t ticks, firings;
    } cases[] = {{"{'name': 't', 'hz': 7}", 60, 7},
                 {"{'name': 't', 'hz': 0.7}", 600, 7},
                 {"{'name': 't', 'hz': 59.9}", 600, 599},
                 {"{'name': 't', 'hz': 60}", 1, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Sim *sim = new_sim(&heap);
        must_call(sim, "timer.set", cases[i].args);
        for (uint64_t tick = 1, fired = 0; tick <= 30000; tick++) {
            must_tick(sim, 1);
            fired += sim_notices(sim)->count;
            assert_int_equal(fired, tick * cases[i].firings / cases[i].ticks);
        }
        sim_destroy(sim);
    }
}

TEST(due_calls_run_by_order_then_arrival_and_timers_after_them_by_name) {
    Sim *sim = new_sim(&heap);
    must_call(sim, "timer.set", "{'name': 'b', 'every': 2, 'calls': [['sprite.push', {'id': 6}]]}");
    must_call(sim, "timer.set", "{'name': 'a', 'every': 2, 'calls': [['sprite.push', {'id': 5}]]}");
    must_call(sim, "sprite.push", "{'id': 4, 'at': 2, 'order': 1}");
    must_call(sim, "sprite.push", "{'id': 2, 'at': 2}");
    must_call(sim, "sprite.push", "{'id': 3, 'at': 2}");
    must_call(sim, "sprite.push", "{'id': 1, 'at': 2, 'order': -1}");
    must_tick(sim, 2);
    const NoticeArray *notices = sim_notices(sim);
    const char *expected[] = {"sprite 1", "sprite 2", "sprite 3", "sprite 4",
                              "sprite 5", "a",        "sprite 6", "b"};
    assert_int_equal(notices->count, COUNT_OF(expected));
    for (size_t i = 0; i < notices->count; i++) {
        const Notice *notice = &notices->items[i];
        assert_contains(notice->kind == NOTICE_TIMER ? notice->timer : notice->error.message,
                        expected[i]);
    }
    sim_destroy(sim);
}

TEST(many_waiting_calls_keep_their_order_through_snapshots_and_failed_ticks) {
    enum {
        CALLS = 600,
        TICKS = 6,
        ORDERS = 4
    };
    Sim *sim = new_sim(&heap);
    Random random = {.seed = 1};
    // Each call names a missing sprite, whose id is its place in the running order.
    for (unsigned arrival = 1; arrival <= CALLS; arrival++) {
        unsigned at = 1 + random_below(&random, TICKS);
        unsigned order = random_below(&random, ORDERS);
        char args[80];
        snprintf(args, sizeof args, "{'id': %u, 'at': %u, 'order': %u}",
                 (at * ORDERS + order) * CALLS + arrival, at, order);
        must_call(sim, "sprite.push", args);
        if (arrival == CALLS / 2) {
            Output snapshot = snapshot_of(sim);
            output_free(&snapshot);
        }
    }
    unsigned long last_id = 0;
    size_t count = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        size_t nth = 1;
        do
            heap.failing_allocation = heap.allocations + nth++;
        while (!sim_tick(sim, &(Error){0}));
        heap.failing_allocation = 0;
        const NoticeArray *notices = sim_notices(sim);
        for (size_t i = 0; i < notices->count; i++, count++) {
            unsigned long id = strtoul(strrchr(notices->items[i].error.message, ' '), NULL, 10);
            assert_true(id > last_id);
            last_id = id;
        }
    }
    assert_int_equal(count, CALLS);
    sim_destroy(sim);
}

TEST(a_joint_changes_only_where_it_is_told_to) {
    Sim *sim = new_sim(&heap);
    build_playground(sim);
    must_call(sim, "joint.set", "{'joints': [{'id': 1, 'spring': false}]}");
    const Joint *joint = world_joint(sim_world(sim), 1);
    assert_true(!joint->has_spring && joint->has_limits && !joint->collide);
    assert_near(joint->length, vec_length((Vec2){1, 2.5}), 1e-12);
    must_call(sim, "joint.set", "{'joints': [{'id': 1, 'kind': 'wheel'}]}");
    joint = world_joint(sim_world(sim), 1);
    assert_true(joint->a == 6 && !joint->has_limits && joint->length == 0);
    assert_true(vec_equal(joint->axis, (Vec2){0, 1}));
    sim_destroy(sim);
}

TEST(a_teleport_cancels_an_earlier_to) {
    Sim *sim = new_sim(&heap);
    must_call(sim, "sprite.set",
              "{'sprites': [{'id': 1, 'shape': {'circle': 1}, 'to': [9, 9], 'to_angle': 2}]}");
    must_call(sim, "sprite.set", "{'sprites': [{'id': 1, 'pos': [3, 3]}]}");
    must_tick(sim, 1);
    assert_true(vec_equal(sprite_of(sim, 1).pos, (Vec2){3, 3}));
    assert_near(sprite_of(sim, 1).angle, 2, 0);
    sim_destroy(sim);
}

TEST(a_move_is_a_to_in_bulk) {
    Sim *moved = new_sim(&heap);
    build_playground(moved);
    must_tick(moved, 2);
    // A sprite's teleport shift is state, which a move must keep.
    must_call(moved, "sprite.set", "{'sprites': [{'id': 3, 'pos': [0, -1]}]}");
    Sim *set = sim_copy(moved, &heap);
    must_call(moved, "sprite.move", "{'packed': {'$base64': 'AwAAAAAAgD8AAAAAAAAAAA=='}}");
    must_call(set, "sprite.set", "{'sprites': [{'id': 3, 'to': [1, 0], 'to_angle': 0}]}");
    for (int tick = 0; tick < 3; tick++) {
        assert_int_equal(sim_hash(moved), sim_hash(set));
        must_tick(moved, 1);
        must_tick(set, 1);
    }
    sim_destroy(moved);
    sim_destroy(set);
}

static bool take_step(Sim *sim, const ScriptedCall *step, Error *error) {
    return step->method ? try_call(sim, step->method, step->args, error) : sim_tick(sim, error);
}

// Tries the step with each of its allocations failing in turn, until it has none left to fail.
static void take_step_failing_each_allocation(Sim *sim, const ScriptedCall *step) {
    Output before = snapshot_of(sim);
    Error error;
    for (size_t nth = 1;; nth++) {
        heap.failing_allocation = heap.allocations + nth;
        bool taken = take_step(sim, step, &error);
        heap.failing_allocation = 0;
        if (taken)
            break;
        assert_true(error_is_out_of_memory(&error));
        assert_state_is(sim, &before);
    }
    output_free(&before);
}

TEST(lack_of_memory_changes_nothing_now_or_later) {
    Sim *sim = new_sim(&heap);
    Heap ample = {0};
    Sim *twin = new_sim(&ample);
    for (const ScriptedCall *call = PLAYGROUND; call->method; call++)
        take_step_failing_each_allocation(sim, call);
    for (int tick = 0; tick < 40; tick++)
        take_step_failing_each_allocation(sim, &(ScriptedCall){0});
    build_playground(twin);
    must_tick(twin, 40);
    assert_int_equal(sim_hash(sim), sim_hash(twin));
    sim_destroy(sim);
    sim_destroy(twin);
    assert_int_equal(heap.used_bytes, 0);
}

TEST(a_tick_that_lacks_memory_for_its_removals_leaves_resting_bodies_as_they_were) {
    Sim *sim = new_sim(&heap);
    must_call(sim, "sprite.set",
              "{'sprites': [{'id': 1, 'type': 'static', 'shape': {'box': [9, 1]}},"
              "{'id': 2, 'type': 'dynamic', 'shape': {'box': [1, 1]}, 'pos': [0, 1]},"
              "{'id': 3, 'sensor': true, 'shape': {'circle': 1}, 'ttl': 20}]}");
    for (int tick = 0; tick < 21; tick++)
        take_step_failing_each_allocation(sim, &(ScriptedCall){0});
    assert_true(sprite_of(sim, 2).rest_ticks > 2);
    assert_int_equal(world_find(sim_world(sim), 3), NO_SLOT);
    sim_destroy(sim);
}

TEST(a_prediction_is_what_then_happens) {
    Sim *sim = new_sim(&heap);
    build_playground(sim);
    must_tick(sim, 2);
    uint64_t hash = sim_hash(sim);
    Document document = json("{'ticks': 200}");
    Error error;
    Args args = args_open(&document.value, &error);
    Prediction prediction;
    assert_true(prediction_start(&prediction, sim, &args, &heap));
    while (prediction.ticks_left > 0)
        assert_true(prediction_advance(&prediction, &error));
    assert_int_equal(sim_hash(sim), hash);

    BeginLog actual = begin_log_make(&heap);
    for (int tick = 0; tick < 200; tick++) {
        must_tick(sim, 1);
        assert_true(begin_log_add_tick(&actual, sim_world(sim), sim_now(sim), &error));
    }
    assert_true(actual.count > 3);
    assert_same_bytes(output_bytes(&actual.contacts), output_bytes(&prediction.begins.contacts));
    begin_log_free(&actual);
    prediction_free(&prediction);
    document_free(&document);
    sim_destroy(sim);
}

static const struct {
    bool allowed;
    const char *method, *args;
} PERMISSIONS[] = {
    {true, "sprite.set",
     "{'sprites': [{'id': 5, 'vel': [1, 0], 'data': 1}, {'id': 6, 'data': 1}]}"},
    {false, "sprite.set", "{'sprites': [{'id': 5, 'vel': [1, 0]}, {'id': 6, 'vel': [1, 0]}]}"},
    {false, "sprite.set", "{'sprites': [{'id': 5, 'pos': [1, 0]}], 'at': 99}"},
    {false, "sprite.set", "{'sprites': [{'id': 5, 'walker': false}]}"},
    {true, "sprite.walk", "{'id': 5, 'by': [1, 0], 'drop': false, 'at': 9}"},
    {false, "sprite.walk", "{'id': 5, 'drop': true}"},
    {false, "sprite.walk", "{'id': 6}"},
    {true, "sprite.move", "{'packed': {'$base64': 'BAAAAAAAgD8AAAAAAAAAAA=='}}"},
    {false, "sprite.move", "{'packed': {'$base64': 'BAAAAAAAgD8AAAAAAAAAAA=='}, 'teleport': true}"},
    {false, "sprite.move", "{'packed': {'$base64': 'BgAAAAAAgD8AAAAAAAAAAA=='}}"},
    {true, "sprite.remove", "{'ids': [8]}"},
    {false, "sprite.remove", "{'ids': [8, 9]}"},
    {false, "room.set", "{}"},
    {true, "timer.set", "{'name': 't', 'every': 1, 'calls': [['sprite.remove', {'ids': [8]}]]}"},
    {false, "timer.set", "{'name': 't', 'every': 1, 'calls': [['sprite.remove', {'ids': [9]}]]}"},
};

TEST(an_allow_list_covers_every_id_and_field) {
    Document list = json("['timer.set', {'method': 'sprite.set', 'ids': [5], 'fields': ['vel']},"
                         " {'method': 'sprite.set', 'fields': ['data']},"
                         " {'method': 'sprite.walk', 'ids': [5], 'fields': ['by']},"
                         " {'method': 'sprite.move', 'ids': [4], 'fields': []},"
                         " {'method': 'sprite.remove', 'ids': [8]}]");
    Error error;
    Allow *allow = allow_read(&list.value, &heap, &error);
    assert_non_null(allow);
    for (size_t i = 0; i < COUNT_OF(PERMISSIONS); i++) {
        Document args = json("%s", PERMISSIONS[i].args);
        Command *command = command_from(&heap, PERMISSIONS[i].method, &args, &error);
        if (allow_command(allow, command, &error) != PERMISSIONS[i].allowed)
            fail_msg("wrongly judged: %s", PERMISSIONS[i].args);
        command_release(command);
        document_free(&args);
    }
    Sim *sim = new_sim(&heap);
    build_playground(sim);
    assert_false(allow_scheduled(allow, sim, &error));
    must_call(sim, "timer.remove", "{'name': 'kick'}");
    assert_false(allow_scheduled(allow, sim, &error));
    must_tick(sim, 12);
    assert_true(allow_scheduled(allow, sim, &error));
    sim_destroy(sim);
    allow_destroy(allow);
    document_free(&list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_name_the_field_and_leave_no_trace),
        cmocka_unit_test(timers_that_mean_the_same_hash_the_same),
        cmocka_unit_test(a_sprite_as_written_makes_the_same_sprite),
        cmocka_unit_test(a_period_between_ticks_never_drifts),
        cmocka_unit_test(due_calls_run_by_order_then_arrival_and_timers_after_them_by_name),
        cmocka_unit_test(many_waiting_calls_keep_their_order_through_snapshots_and_failed_ticks),
        cmocka_unit_test(a_joint_changes_only_where_it_is_told_to),
        cmocka_unit_test(a_teleport_cancels_an_earlier_to),
        cmocka_unit_test(a_move_is_a_to_in_bulk),
        cmocka_unit_test(lack_of_memory_changes_nothing_now_or_later),
        cmocka_unit_test(
            a_tick_that_lacks_memory_for_its_removals_leaves_resting_bodies_as_they_were),
        cmocka_unit_test(a_prediction_is_what_then_happens),
        cmocka_unit_test(an_allow_list_covers_every_id_and_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
