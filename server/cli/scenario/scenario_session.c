// Events are queued by client, room and topic until an expectation takes them. Before it does, a
// `clock.get` to the room serves as a barrier, so that no step has to wait for a guessed time.
#include "cli/scenario/scenario_session.h"

#include "cli/lookup.h"
#include "rpc/methods.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

// The labels of the observer's two views of contacts.
#define CHANGES_LABEL "changes"
#define TOUCHING_LABEL "touching"

static RoomName name_on_server(const ScenarioSession *session, const char *room) {
    RoomName name;
    snprintf(name.text, sizeof name.text, "%s%.*s", session->prefix, SCENARIO_ROOM_MAX_CHARS, room);
    return name;
}

// NULL if memory runs out.
static EventQueue *find_queue(ScenarioClient *client, Bytes room, Bytes topic) {
    EventQueue wanted = {bytes_excerpt(room), bytes_excerpt(topic),
                         .items.heap = client->remote.heap};
    for (size_t i = 0; i < client->queues.count; i++) {
        EventQueue *queue = &client->queues.items[i];
        if (!strcmp(queue->room.text, wanted.room.text) &&
            !strcmp(queue->topic.text, wanted.topic.text))
            return queue;
    }
    return array_push(client->remote.heap, &client->queues, wanted)
               ? &client->queues.items[client->queues.count - 1]
               : NULL;
}

static void queue_items(ScenarioClient *client, const Received *event, Bytes topic, List items) {
    EventQueue *queue = find_queue(client, text_or_empty(lookup_field(event->body, "room")), topic);
    for (uint32_t i = 0; queue && i < items.count; i++, queue->count++)
        output_value(&queue->items, &items.items[i]);
    client->has_lost_events |= !queue || queue->items.failed;
}

static void queue_event(void *client, const Received *event) {
    queue_items(client, event, event->method, (List){event->body, 1});
}

// The observer queues up single contacts, by the label of their view, and failures.
static void queue_observed(void *client, const Received *event) {
    if (bytes_equal(event->method, "error"))
        queue_event(client, event);
    const Value *contacts = lookup_field(event->body, "contacts");
    Bytes label = text_or_empty(lookup_field(event->body, "as"));
    bool is_full_state = lookup_field(event->body, "full") != NULL;
    List list;
    if (contacts && is_full_state == bytes_equal(label, TOUCHING_LABEL) &&
        value_list(contacts, &list, &(Error){0}))
        queue_items(client, event, label, list);
}

bool scenario_session_open(ScenarioSession *session, const RemoteSettings *server,
                           RoomDefaults defaults, size_t client_count, Heap *heap, Error *error) {
    *session = (ScenarioSession){.heap = heap, .defaults = defaults};
    uint32_t number;
    if (getentropy(&number, sizeof number) != 0)
        return error_set(error, ERROR_UNAVAILABLE, "cannot name a room: %s", strerror(errno));
    snprintf(session->prefix, sizeof session->prefix, "run-%08" PRIx32 "-", number);
    if (!array_reserve(heap, &session->clients, client_count + 1))
        return error_out_of_memory(error);
    for (size_t i = 0; i <= client_count; i++) {
        ScenarioClient *client = &session->clients.items[session->clients.count++];
        *client = (ScenarioClient){0};
        if (!remote_open(&client->remote, server, heap, error))
            return false;
        client->remote.on_event = i < client_count ? queue_event : queue_observed;
        client->remote.context = client;
    }
    session->observer = &session->clients.items[client_count];
    return true;
}

void scenario_session_close(ScenarioSession *session) {
    Error error = {0};
    for (size_t i = 0; i < session->rooms.count && error.code != ERROR_UNAVAILABLE; i++)
        scenario_session_query(session, session->rooms.items[i].name.text, "room.close", "{}", NULL,
                               &error);
    for (size_t i = 0; i < session->clients.count; i++) {
        ScenarioClient *client = &session->clients.items[i];
        remote_close(&client->remote);
        for (size_t j = 0; j < client->queues.count; j++)
            output_free(&client->queues.items[j].items);
        array_free(&client->queues);
    }
    array_free(&session->clients);
    array_free(&session->rooms);
}

// Returns how many pairs it wrote.
static size_t write_default(Output *out, const Value *args, const char *key, bool flag) {
    if (lookup_field(args, key))
        return 0;
    output_string(out, key);
    output_bool(out, flag);
    return 1;
}

// A room made from a snapshot or a recording gets no default, so that it keeps its own rules.
static size_t write_default_rules(Output *out, const Value *args, uint64_t rules) {
    if (rules == 0 || lookup_field(args, "rules") || lookup_field(args, "snapshot") ||
        lookup_field(args, "recording"))
        return 0;
    output_string(out, "rules");
    output_uint(out, rules);
    return 1;
}

static void write_args(const ScenarioSession *session, const char *room, const char *method,
                       const Value *args, Output *out) {
    size_t map = output_open_map(out);
    size_t count = args && args->type == MSGPACK_OBJECT_MAP ? args->via.map.size : 0;
    for (size_t i = 0; i < count; i++) {
        const msgpack_object_kv *pair = &args->via.map.ptr[i];
        output_value(out, &pair->key);
        if (strcmp(method, "room.copy") == 0 && bytes_equal(text_or_empty(&pair->key), "from"))
            output_string(
                out, name_on_server(session, bytes_excerpt(text_or_empty(&pair->val)).text).text);
        else
            output_value(out, &pair->val);
    }
    const Method *known = method_find(bytes_of(method));
    if (known && method_takes_room(known)) {
        output_string(out, "room");
        output_string(out, name_on_server(session, room).text);
        count++;
    }
    if (strcmp(method, "room.create") == 0) {
        count += write_default(out, args, "paused", true);
        count += session->defaults.records ? 0 : write_default(out, args, "record", false);
        count += write_default_rules(out, args, session->defaults.rules);
    }
    output_close(out, map, count);
}

static bool register_room(ScenarioSession *session, const char *name, const Value *created,
                          Error *error) {
    ScenarioRoom room;
    Bytes recording = text_or_empty(lookup_field(created, "recording"));
    snprintf(room.name.text, sizeof room.name.text, "%s", name);
    snprintf(room.recording.text, sizeof room.recording.text, "%.*s", (int)recording.size,
             recording.start);
    if (!array_push(session->heap, &session->rooms, room))
        return error_out_of_memory(error);
    return scenario_session_query(session, name, "subscribe",
                                  "{\"topic\": \"contacts\", \"phases\": [\"begin\", \"end\"],"
                                  " \"as\": \"" CHANGES_LABEL "\"}",
                                  NULL, error);
}

bool scenario_session_call(ScenarioSession *session, ScenarioClient *client, const char *room,
                           const char *method, const Value *args, Received *reply, Error *error) {
    Output encoded = {.heap = session->heap};
    write_args(session, room, method, args, &encoded);
    bool answered =
        encoded.failed ? error_out_of_memory(error)
                       : remote_call(&client->remote, method, output_bytes(&encoded), reply, error);
    output_free(&encoded);
    if (!answered || reply->refusal.code != ERROR_NONE || strcmp(method, "room.create") != 0 ||
        register_room(session, room, reply->body, error))
        return answered;
    document_free(&reply->document);
    return false;
}

bool scenario_session_query(ScenarioSession *session, const char *room, const char *method,
                            const char *json, Received *reply, Error *error) {
    Received unwanted;
    Received *answer = reply ? reply : &unwanted;
    *answer = (Received){0};
    Document args;
    bool answered =
        document_from_json(&args, bytes_of(json), session->heap, error) &&
        scenario_session_call(session, session->observer, room, method, &args.value, answer, error);
    document_free(&args);
    if (answered)
        *error = answer->refusal;
    if (!reply)
        document_free(&unwanted.document);
    return answered && error->code == ERROR_NONE;
}

static bool was_created(const ScenarioSession *session, const char *room) {
    for (size_t i = 0; i < session->rooms.count; i++)
        if (strcmp(session->rooms.items[i].name.text, room) == 0)
            return true;
    return false;
}

// Gives a queue that holds all that the room has sent so far. NULL on failure.
static EventQueue *settle_queue(ScenarioSession *session, ScenarioClient *client, const char *room,
                                Bytes topic, Error *error) {
    if (!was_created(session, room)) {
        error_write(error, ERROR_NOT_FOUND, "no step has created the room \"%s\"", room);
        return NULL;
    }
    // Any answer from the room, even that it has closed, comes after the events that it has sent.
    Received reply;
    if (!scenario_session_call(session, client, room, "clock.get", NULL, &reply, error))
        return NULL;
    document_free(&reply.document);
    EventQueue *queue = find_queue(client, bytes_of(name_on_server(session, room).text), topic);
    if (queue && !client->has_lost_events)
        return queue;
    error_write_out_of_memory(error);
    return NULL;
}

bool scenario_session_take_events(ScenarioSession *session, ScenarioClient *client,
                                  const char *room, Bytes topic, Output *out, Error *error) {
    EventQueue *queue = settle_queue(session, client, room, topic, error);
    if (!queue)
        return false;
    output_array(out, queue->count);
    output_raw(out, queue->items.bytes, queue->items.size);
    output_free(&queue->items);
    *queue = (EventQueue){queue->room, queue->topic, .items = queue->items};
    return true;
}

bool scenario_session_peek_contacts(ScenarioSession *session, const char *room, Output *out,
                                    Error *error) {
    EventQueue *queue =
        settle_queue(session, session->observer, room, bytes_of(CHANGES_LABEL), error);
    if (!queue)
        return false;
    output_array(out, queue->count - queue->peeked_count);
    if (queue->count > queue->peeked_count)
        output_raw(out, queue->items.bytes + queue->peeked_bytes,
                   queue->items.size - queue->peeked_bytes);
    queue->peeked_count = queue->count;
    queue->peeked_bytes = queue->items.size;
    return true;
}

bool scenario_session_take_failures(ScenarioSession *session, const char *room, Output *out,
                                    Error *error) {
    return scenario_session_take_events(session, session->observer, room, bytes_of("error"), out,
                                        error);
}

bool scenario_session_take_contacts(ScenarioSession *session, const char *room, Output *out,
                                    Error *error) {
    return scenario_session_take_events(session, session->observer, room, bytes_of(CHANGES_LABEL),
                                        out, error);
}

bool scenario_session_list_touching(ScenarioSession *session, const char *room, Output *out,
                                    Error *error) {
    const char *view = "{\"topic\": \"contacts\", \"as\": \"" TOUCHING_LABEL "\"}";
    return scenario_session_query(session, room, "subscribe", view, NULL, error) &&
           scenario_session_query(session, room, "unsubscribe", view, NULL, error) &&
           scenario_session_take_events(session, session->observer, room, bytes_of(TOUCHING_LABEL),
                                        out, error);
}

static bool copy_recording(ScenarioSession *session, const ScenarioRoom *room, FILE *file,
                           Error *error) {
    for (size_t offset = 0;;) {
        char json[sizeof room->recording.text + 64];
        snprintf(json, sizeof json, "{\"name\": \"%s\", \"offset\": %zu}", room->recording.text,
                 offset);
        Received reply;
        bool read =
            scenario_session_query(session, room->name.text, "recording.read", json, &reply, error);
        Bytes data = text_or_empty(read ? lookup_field(reply.body, "data") : NULL);
        bool written = fwrite(data.start, 1, data.size, file) == data.size ||
                       error_set(error, ERROR_UNAVAILABLE, "%s", strerror(errno));
        document_free(&reply.document);
        if (!written || data.size == 0)
            return read && written;
        offset += data.size;
    }
}

bool scenario_session_save_recording(ScenarioSession *session, const ScenarioRoom *room,
                                     const char *path, Error *error) {
    if (!room->recording.text[0])
        return error_set(error, ERROR_STATE, "the server did not record it; see its --data");
    if (!scenario_session_query(session, room->name.text, "room.close", "{}", NULL, error) &&
        error->code != ERROR_NOT_FOUND)
        return false;
    FILE *file = fopen(path, "wbx");
    if (!file)
        return error_set(error, ERROR_UNAVAILABLE, "%s: %s", path, strerror(errno));
    bool copied = copy_recording(session, room, file, error);
    if (fclose(file) != 0 && copied)
        copied = error_set(error, ERROR_UNAVAILABLE, "%s: %s", path, strerror(errno));
    if (!copied)
        remove(path);
    return copied;
}
