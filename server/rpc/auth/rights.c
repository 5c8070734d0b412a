#include "rpc/auth/rights.h"

#include "rpc/auth/rights_internal.h"

static const Rights UNLIMITED;

Rights *rights_unlimited(void) {
    return (Rights *)&UNLIMITED;
}

bool rights_are_unlimited(const Rights *rights) {
    return rights == &UNLIMITED;
}

Rights *rights_retain(Rights *rights) {
    if (rights && !rights_are_unlimited(rights))
        atomic_fetch_add(&rights->references, 1);
    return rights;
}

void rights_release(Rights *rights) {
    if (!rights || rights_are_unlimited(rights) || atomic_fetch_sub(&rights->references, 1) > 1)
        return;
    array_free(&rights->rooms);
    allow_destroy(rights->allow);
    wall_release(rights->wall);
    account_release(rights->account);
    heap_free(rights);
}

bool rights_have_unchecked_audience(const Rights *rights) {
    return rights->has_unchecked_audience;
}

bool rights_check_time(const Rights *rights, const Host *host, Error *error) {
    return rights_are_unlimited(rights) ||
           rights_check_expiry(rights, host->unix_seconds(host->context), error) ||
           error_prefix(error, "token: ");
}

bool rights_cover_room(const Rights *rights, const char *room) {
    for (size_t i = 0; i < rights->rooms.count; i++) {
        const RoomPattern *pattern = &rights->rooms.items[i];
        size_t length = strlen(pattern->name.text);
        if (strncmp(pattern->name.text, room, length) == 0 && (pattern->is_prefix || !room[length]))
            return true;
    }
    return rights_are_unlimited(rights);
}

Account *rights_account(const Rights *rights) {
    return rights ? rights->account : NULL;
}

const uint64_t *rights_player(const Rights *rights) {
    return rights->is_player ? &rights->player : NULL;
}

const Wall *rights_wall(const Rights *rights) {
    return rights->wall;
}

Recipient rights_recipient(const Rights *rights) {
    return (Recipient){rights_are_unlimited(rights), rights->is_player, rights->player,
                       rights->wall, allow_method(rights->allow, "room.snapshot", &(Error){0})};
}

const Allow *rights_allow(const Rights *rights) {
    return rights->allow;
}
