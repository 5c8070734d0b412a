// A client's presence in one room: its subscriptions, its player, and whether the room is its own.
// It belongs to the room's strand, so what happens to the client, such as leaving or catching up
// with its reading, reaches the room as a piece of work.
#pragma once

#include "rpc/shard/client_state.h"
#include "rpc/shard/presence.h"

typedef enum MemberRequest {
    MEMBER_CATCH_UP = 1 << 0,
    MEMBER_UNSUBSCRIBE = 1 << 1, // from everything
    MEMBER_LEAVE = 1 << 2,       // the same; its player leaves, and its own room closes
    MEMBER_RENEW = 1 << 3,       // take on the client's latest rights
} MemberRequest;

typedef struct Member {
    // For the work that holds the strand.
    Listener listener;
    Charge charge;  // for itself and its views, to the token that it last subscribed with
    bool owns_room; // which is ephemeral
    Rights *rights; // retained; the listener's recipient is theirs
    Presence presence;
    LIST_ENTRY(Member) in_strand;
    unsigned running_requests;
    Rights *renewed_rights; // retained while MEMBER_RENEW runs

    atomic_bool is_muted; // it is about to be unsubscribed

    // For the shard's thread.
    Strand *strand;
    Work work;
    unsigned requests;
    LIST_ENTRY(Member) in_client;
} Member;

// For handlers.

// The caller's member in the call's room. NULL if it has none.
Member *member_find(const Call *call);
// Finds or makes it, and gives it the call's rights. NULL, with the call's error set, on failure.
Member *member_open(Call *call);
// The player has been made to leave: no connection holds it now. If it is banned, its views end.
void members_note_leave(Strand *strand, uint64_t player);

// For the shard's thread.

// When a call has run: gives its client the member that it made, if any, and dismisses the members
// of a room that it closed. The call must still hold the strand.
void members_finish_call(Call *call);
// Sends the request to each of the client's members.
void members_request(ShardClient *client, MemberRequest wanted);
// Gives the members the client's new rights, and unsubscribes those whose rooms they do not cover.
void members_review(ShardClient *client);
