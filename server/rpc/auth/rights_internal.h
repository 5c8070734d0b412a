// What rights.c and token.c share.
#pragma once

#include "room/room_name.h"
#include "room/views/listener.h"
#include "rpc/auth/account.h"
#include "sim/commands/allow.h"

// A room's name, or the start of some.
typedef struct RoomPattern {
    RoomName name;
    bool is_prefix;
} RoomPattern;

struct Rights {
    atomic_size_t references;
    double expiry_seconds;
    bool has_unchecked_audience;
    ARRAY(RoomPattern) rooms;
    Allow *allow;
    Account *account;
    bool is_player;
    uint64_t player;
    Wall *wall;
};

static inline bool rights_check_expiry(const struct Rights *rights, double unix_seconds,
                                       Error *error) {
    return unix_seconds < rights->expiry_seconds ||
           error_set(error, ERROR_UNAUTHENTICATED, "exp: it has expired");
}
