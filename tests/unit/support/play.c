#include "support/play.h"

#include "sim/snapshot/snapshot.h"
#include "support/sample_game.h"

#include <stdio.h>

static Heap play_heap;

Document json(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    Document document;
    Error error;
    if (!document_from_json(&document, bytes_of(text), &play_heap, &error))
        fail_msg("%s in %s", error.message, text);
    return document;
}

Command *command_from(Heap *heap, const char *method, const Document *args, Error *error) {
    CommandKind kind;
    assert_true(command_kind_of(bytes_of(method), &kind));
    Args reader = args_open(&args->value, error);
    return command_read(kind, &reader, "here", heap);
}

bool try_call(Sim *sim, const char *method, const char *args, Error *error) {
    Document document = json("%s", args);
    Command *command = command_from(world_heap(sim_world(sim)), method, &document, error);
    document_free(&document);
    bool applied = command && sim_apply(sim, command, NULL, error);
    command_release(command);
    return applied;
}

void must_call(Sim *sim, const char *method, const char *args) {
    Error error;
    if (!try_call(sim, method, args, &error))
        fail_msg("%s %s: %s", method, args, error.message);
}

void must_tick(Sim *sim, int ticks) {
    Error error;
    for (int i = 0; i < ticks; i++)
        if (!sim_tick(sim, &error))
            fail_msg("%s", error.message);
}

Sim *new_sim(Heap *heap) {
    WorldSettings settings = {
        .rules = rules_get(RULES_NEWEST), .rate = 60, .gravity = {0, -10}, .sleep = true};
    Sim *sim = sim_create(heap, settings, backend_fastest());
    assert_non_null(sim);
    return sim;
}

Output snapshot_of(Sim *sim) {
    Output snapshot = {.heap = &play_heap};
    snapshot_write(&snapshot, sim);
    assert_false(snapshot.failed);
    return snapshot;
}

void assert_same_bytes(Bytes a, Bytes b) {
    assert_int_equal(a.size, b.size);
    assert_true(memcmp(a.start, b.start, a.size) == 0);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" does not contain \"%s\"", text, part);
}

const ScriptedCall PLAYGROUND[] = {
    {"sprite.set",
     "{'sprites': ["
     "{'id': 1, 'type': 'static', 'pos': [-6, -2],"
     " 'shape': {'tiles': ['######', '#', '#    #'], 'size': [2, 2]}},"
     "{'id': 2, 'type': 'static', 'shape': {'chain': [[-7, 9], [-5, 0], [7, 0.3], [7, 9]]}},"
     "{'id': 3, 'shape': {'rect': [0, 2, 2, 0.2]}, 'one_way': [0, 1], 'vel': [0.1, 0]},"
     "{'id': 4, 'shape': {'segment': [[-1, 1], [1, 1]]}, 'sensor': true, 'spin': 1},"
     "{'id': 5, 'shape': {'capsule': [[0, 0], [0, 0.5]], 'radius': 0.3}, 'pos': [-3, 1],"
     " 'walker': {'up': [0, 1]}, 'vel': [0.5, -2], 'data': {'name': 'Ada'}}]}"},
    {"sprite.set",
     "{'sprites': ["
     "{'id': 6, 'type': 'dynamic', 'shape': {'circle': 0.4}, 'pos': [1, 3], 'restitution': 0.5},"
     "{'id': 7, 'type': 'dynamic', 'shape': {'box': [1, 0.6]}, 'pos': [-1, 0.6]},"
     "{'id': 8, 'type': 'dynamic', 'pos': [2, 0.5], 'max_speed': 30,"
     " 'shape': {'polygon': [[0, 0], [1, 0], [1, 1], [0.5, 0.3], [0, 1]]}},"
     "{'id': 9, 'type': 'dynamic', 'pos': [-1, 1.5], 'shape': {'compound':"
     " [{'circle': 0.3}, {'box': [1, 0.2], 'offset': [0.4, 0], 'angle': 0.3}]}}]}"},
    {"joint.set",
     "{'joints': ["
     "{'id': 1, 'kind': 'distance', 'a': 6, 'b': 8, 'spring': [2, 0.5], 'limits': [0, 4]},"
     "{'id': 2, 'kind': 'revolute', 'a': 7, 'b': 9, 'anchor_a': [0, 0.9],"
     " 'motor': {'speed': 1, 'max': 2}}]}"},
    {"timer.set",
     "{'name': 'kick', 'hz': 7, 'calls': [['sprite.push', {'id': 6, 'impulse': [0, 0.3]}]]}"},
    {"sprite.push", "{'id': 7, 'force': [9, 0], 'point': [0, 0], 'at': 12}"},
    {"sprite.move", "{'packed': {'$base64': 'BAAAAAAAgD8AAAAAAAAAAA=='}}"},
    {"sprite.walk", "{'id': 5, 'by': [0.2, -1]}"},
    {"room.set", "{'gravity': [0, -9]}"},
    {NULL, NULL},
};

void build_playground(Sim *sim) {
    for (const ScriptedCall *call = PLAYGROUND; call->method; call++)
        must_call(sim, call->method, call->args);
}

// Sets something that rules 2 added.
static Document random_addition(Random *random, unsigned id, const char **method) {
    static const char *const sprite_fields[] = {
        "'group': 1",
        "'group': false",
        "'ttl': 1",
        "'ttl': 9",
        "'ttl': false",
        "'fragile': true",
        "'fragile': true, 'vel': [null, -200]",
        "'vel': [3, null]",
        "'damping': [0.5, 8]",
        "'rolling': 0.2",
        "'surface_speed': 2",
        "'field': false",
        "'sensor': true, 'field': {'pull': 20, 'accel': [1, 0]}",
        "'sensor': true, 'shape': {'box': [9, 3]}, 'field': {'buoyancy': 2, 'drag': 3}",
        "'sensor': true, 'fragile': true, 'ttl': 3, 'shape': {'circle': 0.1}, 'vel': [500, 0]",
    };
    static const char *const joint_fields[] = {"'break': {'force': 3}", "'break': {'torque': 0.5}",
                                               "'break': false",
                                               "'spring': {'hz': 3, 'target': 1, 'max': 5}"};
    switch (random_below(random, 10)) {
    case 0:
        *method = "joint.set";
        return json("{'joints': [{'id': %u, %s}]}", id % 3 + 1,
                    joint_fields[random_below(random, COUNT_OF(joint_fields))]);
    case 1:
        *method = "room.set";
        return json("{'substeps': %u}", id - 4);
    case 2:
        *method = "timer.set";
        return json("{'name': 't0', 'delay': %u%s}", id, id % 2 ? ", 'hz': 25" : "");
    case 3:
        return json("{'sprites': [{'id': 5, 'drop': true, 'walker': {'up': [0, 1], 'gravity': "
                    "true, 'max_rise': 2, 'max_fall': %u}}]}",
                    id);
    default:
        return json("{'sprites': [{'id': %u, %s}]}", id,
                    sprite_fields[random_below(random, COUNT_OF(sprite_fields))]);
    }
}

Document random_game_args(Random *random, uint64_t now, const char **method) {
    static const char *const inputs[] = {"kick", "kick", "kick", "later", "fail", "hog", "absent"};
    unsigned player = random_below(random, 4);
    char when[40] = "";
    if (random_below(random, 2))
        snprintf(when, sizeof when, ", 'at': %llu", (unsigned long long)now + 1 + player);
    switch (random_below(random, 16)) {
    case 0:
        *method = "script.set";
        return json("{'source': %s}", player > 1 ? "false" : "'return {tick = error}'");
    case 1:
    case 2:
    case 3:
        *method = "script.set";
        return json("{'source': '%s'}", SAMPLE_GAME);
    case 4:
        *method = "room.set";
        return json("{'seed': %u, 'data': {'b': [%u, null], 'a': 0.1}%s}", player, player, when);
    case 5:
        *method = "room.emit";
        return json("{'name': 'hello', 'to': %u}", player);
    case 6:
    case 7:
    case 8:
        *method = random_below(random, 3) ? "player.join" : "player.leave";
        return json("{'player': %u%s}", player, when);
    default:
        *method = "input.send";
        return json("{'player': %u, 'name': '%s', 'args': {'x': %u}%s}", player,
                    inputs[random_below(random, COUNT_OF(inputs))], player, when);
    }
}

Document random_args(Random *random, uint64_t now, const char **method) {
    static const char *const types[] = {"static", "kinematic", "dynamic", "dynamic"};
    static const char *const kinds[] = {"distance", "revolute", "prismatic", "weld", "wheel"};
    unsigned id = 6 + random_below(random, 8);
    double x = random_between(random, -4, 4);
    double y = random_between(random, 0.2, 3);
    *method = "sprite.set";
    if (random_below(random, 5) == 0)
        return random_game_args(random, now, method);
    if (random_below(random, 4) == 0)
        return random_addition(random, id, method);
    switch (random_below(random, 16)) {
    case 0:
        return json("{'sprites': [{'id': %u, 'type': 'dynamic', 'shape': {'circle': %g}, 'pos': "
                    "[%g, %g]}]}",
                    id, y / 4, x, y);
    case 1:
        return json("{'sprites': [{'id': %u, 'type': 'dynamic', 'shape': {'box': [%g, 0.5]}, "
                    "'angle': %g}]}",
                    id, y, x);
    case 2:
        return json("{'sprites': [{'id': %u, 'type': '%s', 'sensor': %s}]}", id,
                    types[random_below(random, 4)], x > 3 ? "true" : "false");
    case 3:
        return json("{'sprites': [{'id': 3, 'to': [%g, 0]}, {'id': %u, 'vel': [%g, 0]}]}", x, id,
                    x * 9);
    case 4:
        *method = "sprite.remove";
        return json("{'ids': [%u]}", id);
    case 5:
        *method = "sprite.walk";
        return json("{'id': 5, 'by': [%g, -0.5], 'drop': true}", x / 4);
    case 6:
        *method = "joint.set";
        return json("{'joints': [{'id': %u, 'kind': '%s', 'a': %u, 'b': %u}]}", id % 3 + 1,
                    kinds[random_below(random, 5)], id, 6 + random_below(random, 8));
    case 7:
        *method = "joint.remove";
        return json("{'ids': [%u]}", id % 3 + 1);
    case 8:
        *method = "room.set";
        return json("{'gravity': [%g, -10], 'at': %llu}", x, (unsigned long long)now + id);
    case 9:
        *method = "timer.set";
        return json("{'name': 't%u', 'every': %u, 'times': 2, 'calls': [['sprite.push', {'id': %u, "
                    "'torque': 1}]]}",
                    id % 2, id, id);
    case 10:
        *method = "timer.remove";
        return json("{'name': 't%u'}", id % 2);
    case 11:
        *method = "tiles.set";
        return json("{'id': 1, 'cells': [[%u, 1, '%c'], [%u, 0, 'x']]}", id - 6, x > 1 ? '#' : '.',
                    id % 6);
    case 12:
        return json("{'sprites': [{'id': %u, 'type': 'dynamic', 'pos': [%g, 1], 'shape': "
                    "{'compound': [{'box': [0.5, 0.2], 'radius': 0.1, 'density': %g}, {'friction': "
                    "0, 'polygon': [[0, 0], [1, 0], [1, 1], [0.5, 0], [0, 1]]}]}}]}",
                    id, x, y);
    default:
        *method = "sprite.push";
        return json("{'id': %u, 'impulse': [%g, %g], 'force': [1, 0]}", id, x / 3, y / 3);
    }
}

Command *random_command(Random *random, uint64_t now, Heap *heap) {
    const char *method;
    Document args = random_args(random, now, &method);
    Error error;
    Command *command = command_from(heap, method, &args, &error);
    document_free(&args);
    assert_non_null(command);
    return command;
}
