#include "room/notices.h"

#include "codec/game_value.h"
#include "room/room_events.h"
#include "room/views/subscribers.h"

// It goes to the subscribers of any topic, as `escaped` and `broken` do.
static void publish_failure(Room *room, const Notice *notice) {
    PacketBuilder event = room_event(room, "error");
    builder_add_error(&event, bytes_of(notice->method), &notice->error);
    if (notice->timer[0])
        output_string(builder_key(&event, "timer"), notice->timer);
    if (notice->handler)
        output_string(builder_key(&event, "handler"), notice->handler);
    if (notice->has_player)
        output_uint(builder_key(&event, "player"), notice->player);
    subscribers_notify(room, &event);
}

static void publish_message(Room *room, const Notice *notice) {
    const Command *emit = notice->emit;
    PacketBuilder event = room_event(room, topic_names[TOPIC_MESSAGE]);
    output_string(builder_key(&event, "name"), emit->name);
    Output *out = builder_key(&event, "data");
    if (emit->data)
        output_raw(out, emit->data->bytes, emit->data->size);
    else
        output_nil(out);
    output_uint(builder_key(&event, "index"), notice->index);
    uint64_t to = (uint64_t)emit->player;
    bool is_private = command_has(emit, "to");
    if (is_private)
        output_uint(builder_key(&event, "to"), to);
    subscribers_publish(room, TOPIC_MESSAGE, &event, is_private ? &to : NULL);
}

static void publish_print(Room *room, const Notice *notice) {
    PacketBuilder event = room_event(room, topic_names[TOPIC_PRINT]);
    output_text(builder_key(&event, "text"), blob_bytes(notice->text));
    subscribers_publish(room, TOPIC_PRINT, &event, NULL);
}

static void publish_player(Room *room, uint64_t player, bool is_present) {
    PacketBuilder event = room_event(room, topic_names[TOPIC_PLAYERS]);
    output_uint(builder_key(&event, "player"), player);
    output_bool(builder_key(&event, "present"), is_present);
    subscribers_publish(room, TOPIC_PLAYERS, &event, NULL);
}

void notices_publish(Room *room) {
    const NoticeArray *notices = sim_notices(room->sim);
    for (size_t i = 0; i < notices->count; i++) {
        const Notice *notice = &notices->items[i];
        if (notice->kind == NOTICE_FAILED)
            publish_failure(room, notice);
        else if (notice->kind == NOTICE_MESSAGE)
            publish_message(room, notice);
        else if (notice->kind == NOTICE_PRINT)
            publish_print(room, notice);
        else if (notice->kind == NOTICE_PLAYER)
            publish_player(room, notice->player, notice->is_present);
    }
}

void notices_publish_reports(Room *room) {
    const U32Array *escaped = report_escaped(sim_world(room->sim));
    for (size_t i = 0; i < escaped->count; i++) {
        PacketBuilder event = room_event(room, "escaped");
        output_uint(builder_key(&event, "id"), escaped->items[i]);
        subscribers_notify(room, &event);
    }
    const BrokenJointArray *broken = report_broken(sim_world(room->sim));
    for (size_t i = 0; i < broken->count; i++) {
        PacketBuilder event = room_event(room, "broken");
        output_uint(builder_key(&event, "id"), broken->items[i].id);
        output_uint(builder_key(&event, "a"), broken->items[i].a);
        output_uint(builder_key(&event, "b"), broken->items[i].b);
        subscribers_notify(room, &event);
    }
}

static void publish_missing(Room *room, const GameState *listed, const GameState *other,
                            bool is_present) {
    for (size_t i = 0; i < game_player_count(listed); i++)
        if (!game_has_player(other, game_player(listed, i)))
            publish_player(room, game_player(listed, i), is_present);
}

void notices_publish_player_changes(Room *room, const GameState *old) {
    publish_missing(room, old, sim_game(room->sim), false);
    publish_missing(room, sim_game(room->sim), old, true);
}
