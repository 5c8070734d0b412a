// Ties a player's place in a room's list to the connections that joined with its token. Every
// function here is for the work that holds the member's strand.
#pragma once

#include "room/room.h"

typedef struct Presence {
    bool is_held; // this connection has joined, and the player has not left since
    uint64_t player;
    uint64_t join_at; // the tick of its waiting join, if that is still to come
} Presence;

// Fails with ERROR_STATE for a second waiting join, which presence_end could not cancel.
bool presence_admits_join(const Presence *presence, const Room *room, const Command *join,
                          Error *error);
// Call it once the join has been applied.
void presence_begin(Presence *presence, const Command *join);
// Passes the player on to `heir`, another connection's presence of the same player. If that is
// NULL, the player leaves, now and after its waiting join.
void presence_end(Presence *presence, Presence *heir, Room *room);
