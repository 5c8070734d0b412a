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

static RoomName name_on_server(const Stage *stage, const char *room) {
    RoomName name;
    snprintf(name.text, sizeof name.text, "%s%.*s", stage->prefix, SCENARIO_ROOM_MAX_LETTERS, room);
    return name;
}

// NULL if memory runs out.
static Pile *find_pile(Actor *actor, Bytes room, Bytes topic) {
    Pile wanted = {bytes_excerpt(room), bytes_excerpt(topic), {.heap = actor->remote.heap}, 0};
    for (size_t i = 0; i < actor->piles.count; i++) {
        Pile *pile = &actor->piles.items[i];
        if (!strcmp(pile->room.text, wanted.room.text) &&
            !strcmp(pile->topic.text, wanted.topic.text))
            return pile;
    }
    return array_push(actor->remote.heap, &actor->piles, wanted)
               ? &actor->piles.items[actor->piles.count - 1]
               : NULL;
}

static void keep(Actor *actor, const Received *event, Bytes topic, List items) {
    Pile *pile = find_pile(actor, text_or_empty(lookup_field(event->body, "room")), topic);
    for (uint32_t i = 0; pile && i < items.count; i++, pile->count++)
        output_value(&pile->items, &items.items[i]);
    actor->has_lost_events |= !pile || pile->items.failed;
}

static void keep_event(void *actor, const Received *event) {
    keep(actor, event, event->method, (List){event->body, 1});
}

// The observer piles up single contacts, by the label of their view.
static void keep_contacts(void *actor, const Received *event) {
    const Value *contacts = lookup_field(event->body, "contacts");
    Bytes label = text_or_empty(lookup_field(event->body, "as"));
    bool is_picture = lookup_field(event->body, "full") != NULL;
    List list;
    if (contacts && is_picture == bytes_equal(label, TOUCHING_LABEL) &&
        value_list(contacts, &list, &(Error){0}))
        keep(actor, event, label, list);
}

bool stage_open(Stage *stage, const RemoteSettings *server, bool records, size_t client_count,
                Heap *heap, Error *error) {
    *stage = (Stage){.heap = heap, .records = records};
    uint32_t number;
    if (getentropy(&number, sizeof number) != 0)
        return error_set(error, ERROR_UNAVAILABLE, "cannot name a room: %s", strerror(errno));
    snprintf(stage->prefix, sizeof stage->prefix, "run-%08" PRIx32 "-", number);
    if (!array_reserve(heap, &stage->actors, client_count + 1))
        return error_out_of_memory(error);
    for (size_t i = 0; i <= client_count; i++) {
        Actor *actor = &stage->actors.items[stage->actors.count++];
        *actor = (Actor){0};
        if (!remote_open(&actor->remote, server, heap, error))
            return false;
        actor->remote.on_event = i < client_count ? keep_event : keep_contacts;
        actor->remote.context = actor;
    }
    stage->observer = &stage->actors.items[client_count];
    return true;
}

void stage_close(Stage *stage) {
    Error error = {0};
    for (size_t i = 0; i < stage->rooms.count && error.code != ERROR_UNAVAILABLE; i++)
        stage_ask(stage, stage->rooms.items[i].name.text, "room.close", "{}", NULL, &error);
    for (size_t i = 0; i < stage->actors.count; i++) {
        Actor *actor = &stage->actors.items[i];
        remote_close(&actor->remote);
        for (size_t j = 0; j < actor->piles.count; j++)
            output_free(&actor->piles.items[j].items);
        array_free(&actor->piles);
    }
    array_free(&stage->actors);
    array_free(&stage->rooms);
}

// Returns how many pairs it wrote.
static size_t write_default(Output *out, const Value *args, const char *key, bool flag) {
    if (lookup_field(args, key))
        return 0;
    output_string(out, key);
    output_bool(out, flag);
    return 1;
}

static void write_args(const Stage *stage, const char *room, const char *method, const Value *args,
                       Output *out) {
    size_t map = output_open_map(out);
    size_t count = args && args->type == MSGPACK_OBJECT_MAP ? args->via.map.size : 0;
    for (size_t i = 0; i < count; i++) {
        output_value(out, &args->via.map.ptr[i].key);
        output_value(out, &args->via.map.ptr[i].val);
    }
    const Method *known = method_find(bytes_of(method));
    if (known && method_takes_room(known)) {
        output_string(out, "room");
        output_string(out, name_on_server(stage, room).text);
        count++;
    }
    if (strcmp(method, "room.create") == 0) {
        count += write_default(out, args, "paused", true);
        count += stage->records ? 0 : write_default(out, args, "record", false);
    }
    output_close(out, map, count);
}

static bool adopt_room(Stage *stage, const char *name, const Value *created, Error *error) {
    StageRoom room;
    Bytes recording = text_or_empty(lookup_field(created, "recording"));
    snprintf(room.name.text, sizeof room.name.text, "%s", name);
    snprintf(room.recording.text, sizeof room.recording.text, "%.*s", (int)recording.size,
             recording.start);
    if (!array_push(stage->heap, &stage->rooms, room))
        return error_out_of_memory(error);
    return stage_ask(stage, name, "subscribe",
                     "{\"topic\": \"contacts\", \"phases\": [\"begin\", \"end\"],"
                     " \"as\": \"" CHANGES_LABEL "\"}",
                     NULL, error);
}

bool stage_call(Stage *stage, Actor *actor, const char *room, const char *method, const Value *args,
                Received *reply, Error *error) {
    Output encoded = {.heap = stage->heap};
    write_args(stage, room, method, args, &encoded);
    bool answered = encoded.failed
                        ? error_out_of_memory(error)
                        : remote_call(&actor->remote, method, output_bytes(&encoded), reply, error);
    output_free(&encoded);
    if (!answered || reply->refusal.code != ERROR_NONE || strcmp(method, "room.create") != 0 ||
        adopt_room(stage, room, reply->body, error))
        return answered;
    document_free(&reply->document);
    return false;
}

bool stage_ask(Stage *stage, const char *room, const char *method, const char *json,
               Received *reply, Error *error) {
    Received unwanted;
    Received *answer = reply ? reply : &unwanted;
    *answer = (Received){0};
    Document args;
    bool answered = document_from_json(&args, bytes_of(json), stage->heap, error) &&
                    stage_call(stage, stage->observer, room, method, &args.value, answer, error);
    document_free(&args);
    if (answered)
        *error = answer->refusal;
    if (!reply)
        document_free(&unwanted.document);
    return answered && error->code == ERROR_NONE;
}

static bool was_created(const Stage *stage, const char *room) {
    for (size_t i = 0; i < stage->rooms.count; i++)
        if (strcmp(stage->rooms.items[i].name.text, room) == 0)
            return true;
    return false;
}

bool stage_take_events(Stage *stage, Actor *actor, const char *room, Bytes topic, Output *out,
                       Error *error) {
    if (!was_created(stage, room))
        return error_set(error, ERROR_NOT_FOUND, "no step has created the room \"%s\"", room);
    // Any answer from the room, even that it has closed, comes after the events that it has sent.
    Received reply;
    if (!stage_call(stage, actor, room, "clock.get", NULL, &reply, error))
        return false;
    document_free(&reply.document);
    Pile *pile = find_pile(actor, bytes_of(name_on_server(stage, room).text), topic);
    if (!pile || actor->has_lost_events)
        return error_out_of_memory(error);
    output_array(out, pile->count);
    output_raw(out, pile->items.bytes, pile->items.size);
    output_free(&pile->items);
    pile->count = 0;
    return true;
}

bool stage_take_contacts(Stage *stage, const char *room, Output *out, Error *error) {
    return stage_take_events(stage, stage->observer, room, bytes_of(CHANGES_LABEL), out, error);
}

bool stage_list_touching(Stage *stage, const char *room, Output *out, Error *error) {
    const char *view = "{\"topic\": \"contacts\", \"as\": \"" TOUCHING_LABEL "\"}";
    return stage_ask(stage, room, "subscribe", view, NULL, error) &&
           stage_ask(stage, room, "unsubscribe", view, NULL, error) &&
           stage_take_events(stage, stage->observer, room, bytes_of(TOUCHING_LABEL), out, error);
}

static bool copy_recording(Stage *stage, const StageRoom *room, FILE *file, Error *error) {
    for (size_t offset = 0;;) {
        char json[sizeof room->recording.text + 64];
        snprintf(json, sizeof json, "{\"name\": \"%s\", \"offset\": %zu}", room->recording.text,
                 offset);
        Received reply;
        bool read = stage_ask(stage, room->name.text, "recording.read", json, &reply, error);
        Bytes data = text_or_empty(read ? lookup_field(reply.body, "data") : NULL);
        bool written = fwrite(data.start, 1, data.size, file) == data.size ||
                       error_set(error, ERROR_UNAVAILABLE, "%s", strerror(errno));
        document_free(&reply.document);
        if (!written || data.size == 0)
            return read && written;
        offset += data.size;
    }
}

bool stage_save_recording(Stage *stage, const StageRoom *room, const char *path, Error *error) {
    if (!room->recording.text[0])
        return error_set(error, ERROR_STATE, "the server did not record it; see its --data");
    if (!stage_ask(stage, room->name.text, "room.close", "{}", NULL, error) &&
        error->code != ERROR_NOT_FOUND)
        return false;
    FILE *file = fopen(path, "wbx");
    if (!file)
        return error_set(error, ERROR_UNAVAILABLE, "%s: %s", path, strerror(errno));
    bool copied = copy_recording(stage, room, file, error);
    if (fclose(file) != 0 && copied)
        copied = error_set(error, ERROR_UNAVAILABLE, "%s: %s", path, strerror(errno));
    if (!copied)
        remove(path);
    return copied;
}
