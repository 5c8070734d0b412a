// Reopens the rooms that were open, in the background, while the server is already serving.
//
// Each room's recovery holds its strand from the start, so a call to a room that is not ready waits
// as it would for any slow work. A few run at a time, but one that a call waits for starts at once.
// The calls that see all rooms or files wait for the last.
#pragma once

#include "rpc/server_core.h"

// Call it after core_mount, and before any shard runs. The shards must then run until none has
// `is_reopening` set. A failure leaves no work behind.
bool recovery_start(ServerCore *core, Error *error);
