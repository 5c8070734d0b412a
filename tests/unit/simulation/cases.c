#include "simulation/cases.h"

#include "simulation/calls.h"
#include "simulation/tokens.h"
#include "support/sample_game.h"

#define ASK(method_, room_, ...)                                                                   \
    { .method = (method_), .room = (room_), .pairs = __VA_ARGS__ }
#define BUSY(method, ...) ASK(method, BUSY_ROOM, __VA_ARGS__)
#define SERVER(method, ...) ASK(method, NO_ROOM, __VA_ARGS__)
#define CREATE(...) ASK("room.create", CLOSED_ROOM, "'paused': true, " __VA_ARGS__)

#define CONCAVE "{'polygon': [[0, 0], [3, 0], [3, 3], [1, 1], [0, 3]]}"
#define SET_GAME BUSY("script.set", "'source': '" SAMPLE_GAME "'")
#define BECOME_PLAYER SERVER("hello", "'token': $", INSERT_PLAYER_JWT)

const Case CASES[] = {
    {.call = SERVER("hello", "'token': '" HARNESS_SECRET "'")},
    {.call = SERVER("hello", "'token': $", INSERT_JWT)},
    {.call = BECOME_PLAYER},
    {.call = SERVER("collide", "'a': {'shape': " CONCAVE "}, 'b': {'shape': {'box': [1, 1]}}")},
    {.call = SERVER("server.drain", "")},

    {.call = CREATE("'history': 2")},
    {.call = CREATE("'snapshot': $", INSERT_SNAPSHOT)},
    {.call = CREATE("'recording': {'name': $}, 'tick': 3", INSERT_NAME)},
    {.call = CREATE("'recording': {'data': $}, 'play': true", INSERT_RECORDING)},
    {.call = BUSY("room.set", "'gravity': [1, 1]")},
    {.call = BUSY("room.close", ""), .prelude = BUSY("clock.step", "'ticks': 2")},
    {.call = SERVER("room.list", "")},
    {.call = BUSY("room.snapshot", "")},
    {.call = BUSY("room.restore", "'snapshot': $", INSERT_SNAPSHOT)},
    {.call = BUSY("room.copy", "'from': 'a'")},
    {.call = BUSY("room.copy", "'from': 'c'")},
    {.call = ASK("room.copy", CLOSED_ROOM, "'from': 'a'"), .prelude = CREATE("'history': 2")},
    {.call = BUSY("room.sync", ""), .prelude = BUSY("sprite.remove", "'ids': [4]")},

    {.call = BUSY("clock.get", "")},
    {.call = BUSY("clock.pause", ""), .prelude = BUSY("clock.resume", "")},
    {.call = BUSY("clock.resume", "")},
    {.call = BUSY("clock.scale", "'scale': 2")},
    // Through a timer, a waiting call, checkpoints and a new file.
    {.call = BUSY("clock.step", "'until': 17")},
    // Through a force field, a bullet's hit and the end of a lifetime; and through a joint's
    // breaking.
    {.call = BUSY("clock.step", "'until': 9"),
     .prelude = BUSY(
         "sprite.set",
         "'sprites': [{'id': 4, 'shape': {'box': [20, 20]}, 'ttl': 2, 'field': {'buoyancy': 2}},"
         "{'id': 10, 'shape': {'circle': 0.1}, 'pos': [0, 5], 'vel': [0, -900], 'fragile': "
         "true}]")},
    {.call = BUSY("clock.step", ""),
     .prelude = BUSY("joint.set", "'joints': [{'id': 2, 'break': {'force': 0}}]")},
    // Through a kinematic bullet's hit on a rolling body, beside a walker on a conveyor.
    {.call = BUSY("clock.step", "'until': 9"),
     .prelude =
         BUSY("sprite.set", "'sprites': [{'id': 10, 'shape': {'box': [8, 1], 'radius': 0.5}, "
                            "'pos': [50, 0], 'surface_speed': 2},"
                            "{'id': 11, 'shape': {'circle': 1}, 'pos': [48, 2], 'type': 'dynamic', "
                            "'rolling': 0.1, 'damping': [0, 1]},"
                            "{'id': 12, 'shape': {'circle': 1}, 'pos': [52, 2], "
                            "'walker': {'up': [0, 1], 'gravity': true}},"
                            "{'id': 13, 'shape': {'circle': 0.1}, 'pos': [45, 2], 'vel': [300, 0], "
                            "'fragile': true}]")},
    // A world that has never ticked has all its working space to find.
    {.call = BUSY("clock.step", "'until': 3"),
     .prelude = BUSY("room.restore", "'snapshot': $", INSERT_SNAPSHOT)},
    {.call = ASK("clock.step", PLAYBACK_ROOM, "'until': 1")},
    // The next tick comes after a restore.
    {.call = ASK("clock.step", PLAYBACK_ROOM, ""),
     .prelude = ASK("clock.step", PLAYBACK_ROOM, "'ticks': 7")},
    {.call =
         BUSY("timer.set", "'name': 't', 'every': 1, 'calls': [['sprite.remove', {'ids': [8]}]]")},
    {.call = BUSY("timer.remove", "'name': 'kick'")},
    {.call = BUSY("waiting.clear", "'order': 0")},

    {.call = BUSY("sprite.set", "'sprites': [{'id': 7, 'pos': [0, 5], 'data': [1]},"
                                "{'id': 10, 'type': 'static', 'shape': " CONCAVE "},"
                                "{'id': 11, 'shape': {'tiles': ['#.#'], 'size': [1, 1]}}]")},
    {.call = BUSY("sprite.set", "'sprites': [{'id': 7, 'spin': 1}], 'at': 9")},
    {.call = BUSY("sprite.remove", "'ids': [6, 7]")},
    {.call = BUSY("sprite.get", "")},
    {.call = BUSY("sprite.get", "'packed': true")},
    {.call = BUSY("sprite.move", "'packed': {'$base64': 'BAAAAAAAgD8AAAAAAAAAAA=='}")},
    {.call = BUSY("sprite.push", "'id': 7, 'force': [1, 0]")},
    {.call = BUSY("sprite.walk", "'id': 5, 'by': [1, -1]")},
    {.call = BUSY("tiles.set", "'id': 1, 'cells': [[2, 0, '.'], [3, 1, '#']]")},
    {.call = BUSY("joint.set", "'joints': [{'id': 1, 'length': 1},"
                               "{'id': 3, 'kind': 'weld', 'a': 7, 'b': 8}]")},
    {.call = BUSY("joint.remove", "'ids': [1, 2]")},
    {.call = BUSY("joint.get", "")},

    {.call = SET_GAME},
    {.call = BUSY("script.set", "'source': false"), .prelude = SET_GAME},
    {.call = BUSY("input.send", "'player': 1, 'name': 'kick', 'args': {'x': 1}"),
     .prelude = SET_GAME},
    {.call = BUSY("input.send", "'player': 1, 'name': 'later'"), .prelude = SET_GAME},
    {.call = BUSY("player.join", "'player': 2"), .prelude = SET_GAME},
    {.call = BUSY("player.leave", "'player': 1"), .prelude = BUSY("player.join", "'player': 1")},
    {.call = BUSY("player.leave", "'player': 1, 'ban': true"),
     .prelude = BUSY("player.join", "'player': 1")},
    {.call = BUSY("sprite.get", ""), .prelude = BECOME_PLAYER},
    {.call = BUSY("room.set", "'data': {'b': [1], 'a': {}}, 'seed': 5")},
    {.call = BUSY("room.get", ""), .prelude = SET_GAME},
    {.call = BUSY("room.emit", "'name': 'go', 'data': [1]")},
    // Through the handlers of contacts, a timer and ticks.
    {.call = BUSY("clock.step", "'until': 14"), .prelude = SET_GAME},

    {.call = BUSY("subscribe", "'topic': 'contacts', 'ids': [7]",
                  .view_request = {TOPIC_CONTACTS, .ids = 1 << 7, .filter = ", 'ids': [7]"})},
    {.call = BUSY("subscribe", "'topic': 'contacts', 'as': 'x', 'unmoved': true",
                  .view_request = {TOPIC_CONTACTS, .label = 1})},
    {.call = BUSY("subscribe", "'topic': 'sprites', 'as': 'x'",
                  .view_request = {TOPIC_SPRITES, .label = 1}),
     .prelude = BUSY("subscribe", "'topic': 'sprites', 'as': 'x', 'ids': [7]",
                     .view_request = {TOPIC_SPRITES, .label = 1, .ids = 1 << 7})},
    {.call = BUSY("subscribe", "'topic': 'log'", .view_request = {.topic = TOPIC_LOG})},
    {.call = BUSY("unsubscribe", "'topic': 'clock'", .view_request = {.topic = TOPIC_CLOCK}),
     .prelude = BUSY("subscribe", "'topic': 'clock'", .view_request = {.topic = TOPIC_CLOCK})},

    {.call = BUSY("query.ray", "'from': [-1, 9], 'to': [-1, -9], 'all': true, 'ignore': [2]")},
    {.call = BUSY("query.rays", "'packed': {'$base64': 'AAAAAAAAEEEAAAAAAAAQwQ=='}")},
    {.call = BUSY("query.point", "'point': [-1, 0.6], 'tick': 5"),
     .prelude = BUSY("sprite.remove", "'ids': [7]")},
    {.call = BUSY("query.overlap", "'shape': " CONCAVE)},
    {.call =
         BUSY("query.sweep", "'shape': {'circle': 1}, 'pos': [0, 9], 'by': [0, -9], 'tick': 6")},
    {.call = BUSY("query.predict", "'ticks': 12, 'ids': [6, 7, 8, 9]")},

    {.call = SERVER("recording.list", "")},
    {.call = SERVER("recording.read", "'name': $", INSERT_NAME)},
    {.call = SERVER("recording.remove", "'name': $", INSERT_NAME)},
    {.call = SERVER("recording.verify", "'name': $, 'contacts': [7]", INSERT_NAME)},
    {.call =
         SERVER("recording.verify", "'data': $, 'allow': [{'method': 'sprite.set', 'ids': [1]}]",
                INSERT_RECORDING)},
};

const size_t CASE_COUNT = COUNT_OF(CASES);

void client_ask_for(Client *client, const CallSpec *ask) {
    const SharedState *shared = client->shared;
    Output pairs = {.heap = &test_heap};
    size_t before = ask->insert == INSERT_NOTHING ? strlen(ask->pairs) : strcspn(ask->pairs, "$");
    output_raw(&pairs, ask->pairs, before);
    if (ask->insert == INSERT_NAME)
        output_format(&pairs, "'%s'", shared->recording_name.text);
    else if (ask->insert == INSERT_JWT)
        add_jwt(&pairs, "{\"exp\": 4e9, \"rooms\": [\"a*\"], \"allow\": [\"clock.step\"]}");
    else if (ask->insert == INSERT_PLAYER_JWT)
        add_jwt(&pairs, "{\"exp\": 4e9, \"rooms\": [\"*\"], \"ledge\": {\"player\": 3, "
                        "\"view\": {\"follow\": 5, \"range\": 9, \"ids\": [5, 7]}}}");
    else if (ask->insert != INSERT_NOTHING)
        add_base64(
            &pairs, "",
            output_bytes(ask->insert == INSERT_SNAPSHOT ? &shared->snapshot : &shared->recording));
    client_ask(client, (Request){ask->method, ask->room, .view_request = ask->view_request},
               "%.*s%s", (int)pairs.size, pairs.size > 0 ? (const char *)pairs.bytes : "",
               ask->pairs + before + (ask->insert != INSERT_NOTHING));
    output_free(&pairs);
}
