#include "room/notices.h"

#include "room/room_events.h"
#include "room/views/subscribers.h"

// It goes to the subscribers of any topic, as `escaped` and `broken` do.
static void send_failure(Room *room, const Notice *notice, Subject subject) {
    PacketBuilder event = room_event(room, "error");
    notice_add_fields(&event, notice);
    subscribers_notify(room, &event, &subject);
}

// Of walled clients, only the player's own are told.
static void publish_failure(Room *room, const Notice *notice) {
    bool is_private = notice->error.private_from > 0;
    const uint64_t *player = notice->has_player ? &notice->player : NULL;
    send_failure(room, notice, (Subject){.player = is_private ? NULL : player});
    if (!is_private || !player)
        return;
    Notice concealed = *notice;
    error_conceal(&concealed.error);
    send_failure(room, &concealed, (Subject){.player = player, .is_concealed = true});
}

static void publish_message(Room *room, const Notice *notice) {
    const Command *emit = notice->command;
    PacketBuilder event = room_event(room, topic_names[TOPIC_MESSAGE]);
    notice_add_fields(&event, notice);
    uint64_t to = (uint64_t)emit->player;
    bool is_private = command_has(emit, "to");
    subscribers_publish(room, TOPIC_MESSAGE, &event, is_private ? &to : NULL);
}

static void publish_print(Room *room, const Notice *notice) {
    PacketBuilder event = room_event(room, topic_names[TOPIC_PRINT]);
    notice_add_fields(&event, notice);
    subscribers_publish(room, TOPIC_PRINT, &event, NULL);
}

static void publish_player(Room *room, uint64_t player, bool is_present) {
    PacketBuilder event = room_event(room, topic_names[TOPIC_PLAYERS]);
    notice_add_fields(&event,
                      &(Notice){.kind = NOTICE_PLAYER, .player = player, .is_present = is_present});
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
        subscribers_notify(room, &event,
                           &(Subject){.a = escaped->items[i], .b = escaped->items[i]});
    }
    const BrokenJointArray *broken = report_broken(sim_world(room->sim));
    for (size_t i = 0; i < broken->count; i++) {
        PacketBuilder event = room_event(room, "broken");
        output_uint(builder_key(&event, "id"), broken->items[i].id);
        output_uint(builder_key(&event, "a"), broken->items[i].a);
        output_uint(builder_key(&event, "b"), broken->items[i].b);
        subscribers_notify(room, &event,
                           &(Subject){.a = broken->items[i].a, .b = broken->items[i].b});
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
