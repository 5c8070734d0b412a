#include "simulation/calls.h"

#include "rpc/json/base64.h"
#include "rpc/methods.h"
#include "support/play.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct Caller {
    Client *client;
    Random *random;
    int room;
    uint64_t now; // the room's tick, if it exists
    Request request;
    Output pairs;
} Caller;

#define ADD(...) output_format(&caller->pairs, __VA_ARGS__)
#define ONE_OF(random, ...)                                                                        \
    ((const char *const[]){__VA_ARGS__}[random_below(                                              \
        random, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

static unsigned below(Caller *caller, uint32_t bound) {
    return random_below(caller->random, bound);
}

static unsigned any_id(Caller *caller) {
    return 1 + below(caller, ID_BOUND - 1);
}

// Each draws in a statement of its own, since compilers take arguments in different orders.

static void add_number(Caller *caller, const char *before, unsigned number) {
    ADD("%s%u", before, number);
}

static void add_point(Caller *caller, const char *before) {
    ADD("%s[%.2f", before, random_between(caller->random, -6, 6));
    ADD(", %.2f]", random_between(caller->random, -1, 4));
}

void add_base64(Output *pairs, const char *before, Bytes bytes) {
    output_format(pairs, "%s{'$base64': '", before);
    base64_encode(bytes, pairs);
    output_format(pairs, "'}");
}

// One time in eight it is cut short.
static void add_file(Caller *caller, const char *before, const Output *file) {
    bool is_cut = below(caller, 8) == 0;
    add_base64(&caller->pairs, before,
               (Bytes){(const char *)file->bytes, file->size / (1 + is_cut)});
}

static void add_name(Caller *caller) {
    ADD("'name': '%s'", caller->client->shared->recording_name.text);
}

static void add_source(Caller *caller) {
    if (below(caller, 2))
        add_name(caller);
    else
        add_file(caller, "'data': ", &caller->client->shared->recording);
}

static void add_document(Caller *caller, Document args) {
    Output text = {.heap = &test_heap};
    json_write(&text, &args.value);
    output_raw(&caller->pairs, text.bytes + 1, text.size - 2);
    output_free(&text);
    document_free(&args);
}

static void add_command(Caller *caller) {
    add_document(caller, random_args(caller->random, caller->now, &caller->request.method));
}

static void add_game_command(Caller *caller) {
    add_document(caller, random_game_args(caller->random, caller->now, &caller->request.method));
}

static void add_edit(Caller *caller) {
    add_number(caller, "'sprites': [{'id': ", any_id(caller));
    add_point(caller, ONE_OF(caller->random, ", 'pos': ", ", 'vel': "));
    ADD(", %s}", ONE_OF(caller->random, "'shape': {'circle': 0.6}", "'data': false", "'data': [7]",
                        "'layer': 3", "'max_speed': 9", "'max_speed': false", "'one_way': [0, 1]",
                        "'one_way': false", "'mask': 2", "'mask': 3", "'spin': 40"));
    // What comes before a mistake must be taken back.
    caller->request.must_be_refused = below(caller, 4) == 0;
    ADD("%s]", caller->request.must_be_refused ? ", {'id': 99, 'spin': 1}" : "");
}

static void add_moves(Caller *caller) {
    PackedMove moves[2];
    for (int i = 0; i < 2; i++) {
        moves[i] = (PackedMove){.id = below(caller, 2) ? 3 + (unsigned)i : any_id(caller), .y = 1};
        moves[i].x = (float)random_between(caller->random, -5, 5);
    }
    add_base64(&caller->pairs, below(caller, 2) ? "'teleport': true, 'packed': " : "'packed': ",
               (Bytes){(const char *)moves, sizeof moves});
}

static void add_step(Caller *caller) {
    if (below(caller, 12) == 0) {
        caller->client->has_endless_work = true;
        ADD("'ticks': 1000000");
    } else if (below(caller, 4) == 0) {
        ADD("'until': %" PRIu64, caller->now % 1000 + below(caller, 9));
    } else {
        ADD("'ticks': %u", 1 + below(caller, 20));
    }
}

static void add_packed(Caller *caller) {
    ADD("'packed': true");
}

static void add_scale(Caller *caller) {
    ADD("'scale': %s", ONE_OF(caller->random, "0.5", "1", "1", "3", "0"));
}

static void add_snapshot(Caller *caller) {
    add_file(caller, "'snapshot': ", &caller->client->shared->snapshot);
}

static void add_other_room(Caller *caller) {
    ADD("'from': '%s'", ROOM_NAMES[below(caller, ROOM_COUNT)]);
}

static void add_late_push(Caller *caller) {
    add_number(caller, "'late': 'next', 'torque': 1, 'id': ", any_id(caller));
    ADD(", 'at': %" PRIu64, caller->now / 2 * 2 + 1);
}

static void add_fork(Caller *caller) {
    ADD("'recording': {");
    add_source(caller);
    ADD("}%s", ONE_OF(caller->random, "", ", 'tick': 3", ", 'play': true", ", 'history': 4"));
}

static void add_query(Caller *caller) {
    const char *method = caller->request.method;
    bool has_shape = strcmp(method, "query.overlap") == 0 || strcmp(method, "query.sweep") == 0;
    if (has_shape)
        add_point(caller, "'shape': {'box': [1, 2]}, 'pos': ");
    else
        add_point(caller,
                  strcmp(method, "query.ray") == 0 ? "'to': [0, -1], 'from': " : "'point': ");
    if (strcmp(method, "query.sweep") == 0)
        add_point(caller, ", 'all': true, 'by': ");
    if (below(caller, 2))
        ADD(", 'ignore': [2], 'tick': %" PRIu64, caller->now);
}

static void add_rays(Caller *caller) {
    float rays[8];
    for (size_t i = 0; i < COUNT_OF(rays); i++)
        rays[i] = (float)random_between(caller->random, -5, 5);
    add_base64(&caller->pairs, "'packed': ", (Bytes){(const char *)rays, sizeof rays});
}

static void add_prediction(Caller *caller) {
    ADD("'ticks': %u", 1 + below(caller, 40));
}

static void add_colliders(Caller *caller) {
    add_point(caller, "'a': {'shape': {'circle': 3}}, 'b': {'shape': {'box': [1, 1]}, 'pos': ");
    ADD("}");
}

static void add_unsubscription(Caller *caller) {
    ViewRequest *view_request = &caller->request.view_request;
    view_request->topic = (Topic)below(caller, TOPIC_COUNT);
    view_request->label = (int)below(caller, LABEL_COUNT);
    caller->request.is_notification = false; // or its replica could not tell when to stop
    ADD("'topic': '%s', 'as': '%s'", topic_names[view_request->topic],
        view_request->label ? "x" : "");
}

void call_for_view(Client *client, int room, Random *random) {
    static const ViewRequest FILTERS[] = {
        {0},
        {.ids = 1 << 6 | 1 << 7 | 1 << 9, .filter = ", 'ids': [6, 7, 9]"},
        {.is_local = true, .filter = ", 'area': [-2, 0, 3, 2]"},
        {.is_local = true, .filter = ", 'follow': 6, 'range': 1.5"},
        {.is_local = true, .filter = ", 'follow': 5, 'range': 3, 'ids': [2, 5, 7, 8]"},
        // For contacts alone.
        {.filter = ", 'phases': ['begin', 'end']"},
        {.lacks_changes = true, .filter = ", 'phases': ['begin', 'stay']"},
    };
    static const Topic TOPICS[] = {TOPIC_CONTACTS, TOPIC_CONTACTS, TOPIC_SPRITES, TOPIC_SPRITES,
                                   TOPIC_CLOCK,    TOPIC_TIMER,    TOPIC_MESSAGE, TOPIC_PRINT,
                                   TOPIC_PLAYERS,  TOPIC_LOG};
    Topic topic = TOPICS[random_below(random, COUNT_OF(TOPICS))];
    ViewRequest view_request =
        FILTERS[random_below(random, topic == TOPIC_CONTACTS  ? COUNT_OF(FILTERS)
                                     : topic == TOPIC_SPRITES ? COUNT_OF(FILTERS) - 2
                                                              : 1)];
    view_request.topic = topic;
    view_request.label = (int)random_below(random, LABEL_COUNT);
    view_request.is_packed = random_below(random, 3) == 0;
    const char *rate = ONE_OF(random, "", "", ", 'every': 3", ", 'every': 50", ", 'hz': 7");
    client_subscribe(client, room, view_request, topic == TOPIC_LOG ? "" : rate);
}

void call_for_playground(Client *client, int room, const char *settings) {
    client_ask(client, (Request){.method = "room.create", .room = room}, "'gravity': [0, -10]%s",
               settings);
    for (const ScriptedCall *call = PLAYGROUND; call->method; call++)
        client_ask(client, (Request){.method = call->method, .room = room}, "%.*s",
                   (int)strlen(call->args) - 2, call->args + 1);
}

typedef struct Kind {
    unsigned weight;
    const char *method;
    void (*add)(Caller *caller); // its arguments, if it has any
} Kind;

static const Kind KINDS[] = {
    {240, "sprite.set", add_command},     // which picks a command's method itself
    {60, "input.send", add_game_command}, // likewise
    {80, "sprite.set", add_edit},
    {30, "sprite.move", add_moves},
    {10, "sprite.get", NULL},
    {5, "sprite.get", add_packed},
    {5, "joint.get", NULL},
    {5, "room.get", NULL},
    {5, "waiting.clear", NULL},
    {60, "clock.step", add_step},
    {25, "clock.pause", NULL},
    {20, "clock.resume", NULL},
    {5, "clock.get", NULL},
    {10, "clock.scale", add_scale},
    {15, "room.snapshot", NULL},
    {15, "room.restore", add_snapshot},
    {20, "room.copy", add_other_room},
    {10, "sprite.push", add_late_push},
    {40, "room.sync", NULL},
    {10, "room.close", NULL},
    {10, "room.create", add_snapshot},
    {15, "room.create", add_fork},
    {5, "room.list", NULL},
    {15, "unsubscribe", add_unsubscription},
    {8, "query.ray", add_query},
    {4, "query.rays", add_rays},
    {8, "query.point", add_query},
    {8, "query.overlap", add_query},
    {8, "query.sweep", add_query},
    {8, "query.predict", add_prediction},
    {3, "collide", add_colliders},
    {3, "hello", NULL},
    {5, "recording.list", NULL},
    {10, "recording.read", add_name},
    {8, "recording.remove", add_name},
    {5, "recording.verify", add_source},
    {5, "sprite.fly", NULL},
};

static const Kind *pick_kind(Random *random) {
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        total += KINDS[i].weight;
    const Kind *kind = KINDS;
    for (unsigned left = random_below(random, total); left >= kind->weight; kind++)
        left -= kind->weight;
    return kind;
}

static void call_of_any_kind(Caller *caller) {
    const Kind *kind = pick_kind(caller->random);
    const Method *method = method_find(bytes_of(kind->method));
    Request *request = &caller->request;
    *request =
        (Request){kind->method, !method || method_takes_room(method) ? caller->room : NO_ROOM,
                  .is_notification = below(caller, 6) == 0, .must_be_refused = !method};
    if (kind->add)
        kind->add(caller);
    if (below(caller, 15) == 0) {
        ADD("%s'colour': 'red'", caller->pairs.size > 0 ? ", " : "");
        request->must_be_refused = true;
    }
    output_raw(&caller->pairs, "", 1);
    client_ask(caller->client, *request, "%s", (const char *)caller->pairs.bytes);
    output_free(&caller->pairs);
}

void call_at_random(Harness *harness, Client *client) {
    Random *random = &harness->random;
    int number = (int)random_below(random, ROOM_COUNT);
    const Room *room = harness_room(harness, number);
    if (!room && random_below(random, 12) == 0)
        call_for_playground(client, number,
                            ONE_OF(random, "", ", 'paused': true, 'history': 5", ", 'rate': 20",
                                   ", 'rate': 144, 'history': 1", ", 'record': false",
                                   ", 'ephemeral': true", ", 'rules': 1", ", 'substeps': 2"));
    else if (random_below(random, 7) == 0)
        call_for_view(client, number, random);
    else
        call_of_any_kind(&(Caller){client, random, number, room ? sim_now(room->sim) : 0,
                                   .pairs.heap = &test_heap});
}
