#include "rpc/shard/presence.h"

bool presence_admits_join(const Presence *presence, const Room *room, const Command *join,
                          Error *error) {
    return !join->waits || presence->join_at <= sim_now(room->sim) ||
           presence->join_at == join->at ||
           error_set(error, ERROR_STATE, "at: this connection already has a join that waits");
}

void presence_begin(Presence *presence, const Command *join) {
    presence->is_held = true;
    presence->player = (uint64_t)join->player;
    if (join->waits)
        presence->join_at = join->at;
}

// It is applied as any call from outside is, and so is recorded. `at` is 0 for now.
static void leave(Room *room, uint64_t player, uint64_t at) {
    Error error;
    Args args = args_open(NULL, &error);
    Command *command =
        command_read_as(&player, COMMAND_PLAYER_LEAVE, &args, NULL, room->context->room_heap);
    if (command && at > 0) {
        command->waits = true;
        command->at = at;
        command->order = command->player;
    }
    if (!command || !room_apply(room, command, NULL, &error))
        host_log(room->context->host, LOG_WARN, "a player could not leave", "room", room->name.text,
                 "cause", error.message);
    command_release(command);
}

void presence_end(Presence *presence, Presence *heir, Room *room) {
    Presence ended = *presence;
    *presence = (Presence){0};
    if (heir) {
        heir->join_at = heir->join_at > ended.join_at ? heir->join_at : ended.join_at;
        return;
    }
    if (game_has_player(sim_game(room->sim), ended.player))
        leave(room, ended.player, 0);
    if (ended.join_at > sim_now(room->sim))
        leave(room, ended.player, ended.join_at);
}
