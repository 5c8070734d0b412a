// room.copy is the one call that has two rooms, which may be on different shards. Its session makes
// it two calls, so that it keeps its place among the client's calls to each room:
//
//     the copy     waits for its turn at `room`, signals the source, and waits for the answer
//     the source   waits for its turn at `from` and for that signal, takes the state, and answers
//     the copy     puts that state in its room
//
// Neither holds a strand while it waits, and all of a client's queues are in one order, so two
// copies cannot wait for each other. If the copy's strand is on the source's shard and is free, the
// source holds both and makes a clone. Otherwise it writes a snapshot.
#pragma once

#include "rpc/call.h"

// Reads and closes the arguments of a room.copy.
bool room_copy_read(Args *args, RoomName *from);
// For the session: makes the source's call, which must be posted after the copy. NULL if the copy
// needs none, or if memory runs out, which sets the copy's error.
Call *room_copy_split(Call *copy);

// The rest is for the shard's thread, and does nothing for other calls.

// For a call that has been admitted: whether it must wait. It is woken when it need not.
bool room_copy_awaits_partner(Call *call);
// These two go around the run of a call that holds its own strand.
void room_copy_hold_partner(Call *call);
void room_copy_finish(Call *call);
