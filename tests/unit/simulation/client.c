#include "simulation/client.h"

#include "rpc/json/json_stream.h"
#include "rpc/methods.h"
#include "simulation/checks/oracle.h"
#include "simulation/faults/alloc_faults.h"
#include "simulation/faults/subprocess.h"

#include <stdarg.h>
#include <stdio.h>

static void ignore_change(void *context __attribute__((unused))) {
}

static void print(const Client *client, const char *direction, Bytes message) {
    const size_t most = 600;
    if (!client->shared->prints)
        return;
    Output text = {.heap = &test_heap};
    json_stream_write(&(JsonStream){.msgpack = message}, &text, SIZE_MAX);
    fprintf(stderr, "%d %s %.*s\n", client->number, direction,
            (int)(text.size < most ? text.size : most), text.bytes);
    output_free(&text);
}

void client_connect(Client *client, FakeServer *server, size_t shard) {
    AS_SERVER(client->session =
                  session_open(&server->core.shards[shard], (Peer){"test"}, ignore_change, NULL));
    client->unsent.heap = &test_heap;
}

void client_hang_up(Client *client) {
    if (!client->session)
        return;
    if (client->shared->prints)
        fprintf(stderr, "%d hangs up\n", client->number);
    AS_SERVER(session_close(client->session));
    output_free(&client->unsent);
    array_free(&client->pending);
    document_free(&client->answer);
    *client = (Client){.shared = client->shared, .number = client->number};
}

void client_ask(Client *client, Request request, const char *format, ...) {
    static char pairs[1 << 20];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(pairs, sizeof pairs, format, arguments);
    va_end(arguments);
    require(size < (int)sizeof pairs, "the arguments are too long");

    request.id = ++client->shared->last_id;
    Output json = {.heap = &test_heap};
    if (request.is_notification)
        output_format(&json, "[2, ");
    else
        output_format(&json, "[0, %u, ", request.id);
    output_format(&json, "'%s', [{", request.method);
    if (request.room != NO_ROOM)
        output_format(&json, "'room': '%s'%s", ROOM_NAMES[request.room], size > 0 ? ", " : "");
    output_format(&json, "%s}]]", pairs);
    size_t start = client->unsent.size;
    fake_encode(&json, &client->unsent);
    output_free(&json);
    print(client, "->", (Bytes){(char *)client->unsent.bytes + start, client->unsent.size - start});
    require(request.is_notification || array_push(&test_heap, &client->pending, request),
            "out of memory");
}

void client_subscribe(Client *client, int room, ViewRequest view_request, const char *rate) {
    client_ask(client, (Request){"subscribe", room, .view_request = view_request},
               "'topic': '%s', 'as': '%s', 'packed': %s%s%s", topic_names[view_request.topic],
               view_request.label ? "x" : "", view_request.is_packed ? "true" : "false",
               view_request.filter, rate);
}

void client_send(Client *client, size_t most) {
    Output *unsent = &client->unsent;
    size_t size = unsent->size < most ? unsent->size : most;
    if (!client->session || size == 0 || session_read_capacity(client->session) == 0)
        return;
    AS_SERVER(session_receive(client->session, unsent->bytes, size));
    unsent->size -= size;
    memmove(unsent->bytes, unsent->bytes + size, unsent->size);
}

const Value *client_error(const Client *client) {
    return &list_of(&client->answer.value).items[2];
}

const Value *client_result(const Client *client) {
    return &list_of(&client->answer.value).items[3];
}

static bool is(const Request *request, const char *method) {
    return strcmp(request->method, method) == 0;
}

static Replica *replica_for(Client *client, const Request *request) {
    return &client
                ->replicas[request->room][request->view_request.topic][request->view_request.label];
}

static void keep(Output *kept, Bytes bytes) {
    output_rewind(kept, 0);
    output_raw(kept, bytes.start, bytes.size);
}

static bool is_greedy(const Client *client) {
    return client->number != 0 && client->number == client->shared->greedy_number;
}

// Takes the message of any error or fault. Where there are tokens, no allocation is made to fail.
static void check_shares(const Client *client, const Value *message) {
    Bytes given = text_of(message);
    char text[sizeof((Error){0}.message)];
    snprintf(text, sizeof text, "%.*s", (int)given.size, given.size > 0 ? given.start : "");
    bool is_share = strstr(text, "token: ");
    bool is_memory = strstr(text, "out of memory");
    if (is_share && is_greedy(client))
        client->shared->coverage->shares_met++;
    else if (client->shared->greedy_number != 0)
        require(!is_share && !is_memory, "client %d suffers: %s", client->number, text);
}

static void take_result(Client *client, const Request *request, const Value *result) {
    SharedState *shared = client->shared;
    require(!request->must_be_refused, "request %u was not refused", request->id);
    shared->coverage->successes[method_find(bytes_of(request->method)) - METHODS]++;
    shared->coverage->faults += !is_nil(field_of(result, "fault"));
    if (!is_nil(field_of(result, "fault")))
        check_shares(client, &list_of(field_of(result, "fault")).items[1]);
    Bytes name = text_of(field_of(result, "recording"));
    if (name.size > 0)
        snprintf(shared->recording_name.text, sizeof shared->recording_name.text, "%.*s",
                 (int)name.size, name.start);
    if (is(request, "room.snapshot")) {
        keep(&shared->snapshot, text_of(field_of(result, "snapshot")));
    } else if (is(request, "recording.read")) {
        keep(&shared->recording, text_of(field_of(result, "data")));
    } else if (is(request, "room.sync") || is(request, "room.close")) {
        if (name.size > 0 && is_nil(field_of(result, "recording_error")))
            room_log_mark_durable(&oracle.rooms[request->room],
                                  oracle.positions.items[request->id].state);
    } else if (is(request, "subscribe")) {
        Replica *replica = replica_for(client, request);
        require(replica->has_picture || !topic_has_picture(request->view_request.topic),
                "no full picture came");
        replica->is_open = true;
        replica->view_request = request->view_request;
        replica->timers_fired = oracle.positions.items[request->id].timers_fired;
    } else if (is(request, "unsubscribe")) {
        *replica_for(client, request) = (Replica){0};
    }
}

static void take_refusal(Client *client, const Request *request, List error) {
    require(error.count == 2 && text_of(&error.items[1]).size > 0, "an error is malformed");
    ErrorCode code = (ErrorCode)number_of(&error.items[0]);
    require(strcmp(error_code_text(code), error_code_text(ERROR_NONE)) != 0, "unknown code");
    Coverage *coverage = client->shared->coverage;
    coverage->refusals++;
    check_shares(client, &error.items[1]);
    coverage->stopped_jobs += code == ERROR_UNAVAILABLE && is(request, "clock.step");
    coverage->failed_syncs += code == ERROR_UNAVAILABLE && is(request, "room.sync");
    if (is(request, "subscribe") && request->room != NO_ROOM) {
        const Replica *replica = replica_for(client, request);
        require(replica->is_open || !replica->has_picture, "a refused subscribe opened a view");
    }
}

static void take_answer(Client *client) {
    uint32_t id = (uint32_t)number_of(&list_of(&client->answer.value).items[1]);
    Request *pending = client->pending.items;
    size_t place = 0;
    while (place < client->pending.count && pending[place].id != id)
        place++;
    require(place < client->pending.count, "request %u is answered, but does not wait", id);
    Request request = pending[place];
    for (size_t i = 0; i < place && request.room != NO_ROOM; i++)
        require(pending[i].room != request.room, "request %u overtook %u", id, pending[i].id);
    memmove(&pending[place], &pending[place + 1],
            (--client->pending.count - place) * sizeof request);
    if (is_nil(client_error(client)))
        take_result(client, &request, client_result(client));
    else
        take_refusal(client, &request, list_of(client_error(client)));
}

static bool is_renewing(Client *client, const Replica *replica) {
    for (size_t i = 0; i < client->pending.count; i++) {
        const Request *request = &client->pending.items[i];
        if (is(request, "subscribe") && request->room != NO_ROOM &&
            replica_for(client, request) == replica)
            return true;
    }
    return false;
}

static Topic topic_named(const Value *name) {
    int topic;
    require(value_choice(name, topic_names, &topic, &(Error){0}), "an event of no known kind came");
    return (Topic)topic;
}

static Replica *replica_of_event(Client *client, const Value *topic_name, const Value *event) {
    int room = room_number(text_of(field_of(event, "room")));
    return &client->replicas[room][topic_named(topic_name)][!is_nil(field_of(event, "as"))];
}

static void take_event(Client *client, const Value *name, const Value *event) {
    if (bytes_equal(text_of(name), "error")) {
        check_shares(client, field_of(event, "message"));
        if (!is_nil(field_of(event, "topic")))
            *replica_of_event(client, field_of(event, "topic"), event) = (Replica){0};
        if (is_nil(field_of(event, "method")))
            client->final_error = (ErrorCode)number_of(field_of(event, "code"));
        return;
    }
    int room = room_number(text_of(field_of(event, "room")));
    if (bytes_equal(text_of(name), "closed"))
        memset(client->replicas[room], 0, sizeof client->replicas[room]);
    if (bytes_equal(text_of(name), "closed") || bytes_equal(text_of(name), "escaped") ||
        bytes_equal(text_of(name), "broken"))
        return;
    bool has_lagged = bytes_equal(text_of(name), "lagged");
    Replica *replica =
        replica_of_event(client, has_lagged ? field_of(event, "topic") : name, event);
    client->shared->coverage->lags += has_lagged;
    if (has_lagged)
        replica->has_lagged = true;
    else
        replica_take_event(replica, topic_named(name), event, is_renewing(client, replica));
}

static void take_packet(Client *client, const Packet *packet) {
    Bytes bytes = {(const char *)packet->bytes, packet->size};
    print(client, "<-", bytes);
    require(client->final_error == ERROR_NONE, "a message came after the server's last word");
    Document message;
    require(document_from_msgpack(&message, bytes, &test_heap, &(Error){0}), "not msgpack");
    List items = list_of(&message.value);
    require(items.count > 0 && items.count == 5 - number_of(&items.items[0]), "not a message");
    if (number_of(&items.items[0]) == MESSAGE_RESPONSE) {
        SWAP(client->answer, message);
        take_answer(client);
    } else {
        take_event(client, &items.items[1], list_of(&items.items[2]).items);
    }
    document_free(&message);
}

static void check_parting(const Client *client) {
    const SharedState *shared = client->shared;
    if (session_state(client->session) == SESSION_CUT) {
        require(shared->may_lack_memory || shared->may_be_too_slow || is_greedy(client),
                "cut off for no reason");
        shared->coverage->cuts++;
    } else if (client->final_error == ERROR_LIMIT) {
        require(shared->may_lack_memory || is_greedy(client), "dismissed for no reason");
    } else {
        require(client->has_said_all, "the server hung up first");
        require(client->pending.count == 0, "request %u got no answer",
                client->pending.items[0].id);
    }
}

size_t client_read(Client *client, size_t most) {
    size_t count = 0;
    if (!client->session)
        return 0;
    for (const Packet *packet; count < most && (packet = session_output(client->session));
         count++) {
        take_packet(client, packet);
        AS_SERVER(session_output_sent(client->session));
    }
    if (session_state(client->session) != SESSION_OPEN && !session_output(client->session)) {
        check_parting(client);
        client_hang_up(client);
    }
    return count;
}
