// player.join and player.leave: the commands, and what they mean for connections.
#include "rpc/handlers/handlers.h"
#include "rpc/shard/member.h"
#include "rpc/shares.h"

static bool join_by_token(Call *call, Command *join) {
    Member *member = member_open(call);
    if (!member || !presence_admits_join(&member->presence, call->room, join, &call->error) ||
        !room_apply(call->room, join, NULL, &call->error))
        return false;
    presence_begin(&member->presence, join);
    return true;
}

bool handle_player_join(Call *call) {
    if (!rights_player(call->rights))
        return handle_command(call);
    Command *join = share_read_command(call, COMMAND_PLAYER_JOIN);
    bool joined = join && join_by_token(call, join);
    if (joined)
        answer_command(call, join);
    command_release(join);
    return joined;
}

static bool prepare_ban(Call *call, const Command *leave) {
    if (!rights_are_unlimited(call->rights))
        return error_set(&call->error, ERROR_DENIED, "ban: needs the secret itself");
    if (leave->waits)
        return error_set(&call->error, ERROR_INVALID, "ban: cannot wait, so give no at");
    return room_reserve_ban(call->room) || error_out_of_memory(&call->error);
}

bool handle_player_leave(Call *call) {
    bool bans = false;
    args_bool(&call->args, "ban", &bans);
    Command *leave = share_read_command(call, COMMAND_PLAYER_LEAVE);
    bool left = leave && (!bans || prepare_ban(call, leave)) &&
                room_apply(call->room, leave, NULL, &call->error);
    if (left && bans)
        room_ban(call->room, (uint64_t)leave->player);
    if (left && !leave->waits)
        members_note_leave(call->strand, (uint64_t)leave->player);
    if (left)
        answer_command(call, leave);
    command_release(leave);
    return left;
}
