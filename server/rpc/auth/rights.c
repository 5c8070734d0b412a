#include "rpc/auth/rights.h"

#include "base/hash.h"
#include "room/clock_state.h"
#include "rpc/auth/jwt.h"

enum {
    TOKEN_MAX_BYTES = 256 << 10, // checking one cannot leave the shard's thread
};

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

static const Rights UNLIMITED;
static const Range RANGE_DATE = {-WHOLE_MAX, WHOLE_MAX};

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

static bool read_pattern(const Value *value, RoomPattern *pattern, Error *error) {
    Bytes text;
    if (!value_text(value, &text, error))
        return false;
    *pattern = (RoomPattern){.is_prefix = text.size > 0 && text.start[text.size - 1] == '*'};
    Value name = *value;
    name.via.str.size -= pattern->is_prefix;
    return bytes_equal(text, "*") || room_name_read(&name, &pattern->name, error);
}

static bool read_rooms(Rights *rights, const Value *value, Heap *heap, Error *error) {
    List list;
    if (!value_list(value, &list, error))
        return false;
    if (!array_reserve(heap, &rights->rooms, list.count))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < list.count; i++)
        if (!read_pattern(&list.items[i], &rights->rooms.items[rights->rooms.count++], error))
            return error_in_item(error, i);
    return true;
}

// An unknown key voids the token, because a misspelt `view` would show the whole room.
static bool read_ledge_claim(Rights *rights, const Value *claim, Heap *heap, Error *error) {
    Args args = args_open(claim, error);
    rights->is_player = args_u64(&args, "player", RANGE_PLAYER, &rights->player);
    const Value *view = args_take(&args, "view");
    if (view) {
        rights->wall = wall_read(view, heap, error);
        args_check(&args, "view", rights->wall != NULL);
    }
    return args_close(&args);
}

static bool check_expiry(const Rights *rights, double unix_seconds, Error *error) {
    return unix_seconds < rights->expiry_seconds ||
           error_set(error, ERROR_UNAUTHENTICATED, "exp: it has expired");
}

static bool read_claims(Rights *rights, const Value *claims, Bytes audience, double unix_seconds,
                        Heap *heap, Error *error) {
    // Other claims are the issuer's business.
    static const char *const names[] = {"exp", "nbf", "aud", "rooms", "allow", "ledge", NULL};
    static const Value nothing = {.type = MSGPACK_OBJECT_ARRAY};
    JwtMembers members;
    Args args = jwt_members(claims, names, &members, error);
    double start_seconds = unix_seconds;
    if (!args_real(&args, "exp", RANGE_DATE, &rights->expiry_seconds))
        return args_fail(&args, ERROR_INVALID, "exp", "is required");
    args_real(&args, "nbf", RANGE_DATE, &start_seconds);
    if (start_seconds > unix_seconds)
        return args_fail(&args, ERROR_INVALID, "nbf", "it is not valid yet");
    const Value *aud = args_take(&args, "aud");
    if (audience.size > 0 && !(aud && jwt_names_audience(aud, audience)))
        return args_fail(&args, ERROR_INVALID, "aud", "must name this server's audience");
    rights->has_unchecked_audience = aud && audience.size == 0;
    const Value *rooms = args_take(&args, "rooms");
    if (!rooms)
        return args_fail(&args, ERROR_INVALID, "rooms", "is required");
    const Value *allow = args_take(&args, "allow");
    const Value *ledge = args_take(&args, "ledge");
    if (args.failed || !args_check(&args, "rooms", read_rooms(rights, rooms, heap, error)) ||
        !args_check(&args, "ledge", read_ledge_claim(rights, ledge, heap, error)))
        return false;
    rights->allow = allow_read(allow ? allow : &nothing, heap, error);
    return args_check(&args, "allow", rights->allow != NULL) &&
           check_expiry(rights, unix_seconds, error);
}

static bool read_jwt(Rights *rights, Bytes token, Bytes secret, Bytes audience, double unix_seconds,
                     Heap *heap, Error *error) {
    Document claims;
    if (!jwt_open(token, secret, heap, &claims, error))
        return false;
    bool valid = read_claims(rights, &claims.value, audience, unix_seconds, heap, error);
    document_free(&claims);
    return valid;
}

// A signed token has only one spelling, so its holder cannot get a second account.
static bool open_account(Rights *rights, Bytes token, AccountTable *accounts, Error *error) {
    rights->account = account_open(accounts, hash_bytes(token.start, token.size, 0));
    return rights->account || error_out_of_memory(error);
}

Rights *rights_from_token(Bytes token, Bytes secret, Bytes audience, double unix_seconds,
                          AccountTable *accounts, Error *error) {
    if (token.size > TOKEN_MAX_BYTES) {
        error_write(error, ERROR_LIMIT, "token: it is over %d bytes", TOKEN_MAX_BYTES);
        return NULL;
    }
    Heap *heap = accounts->heap;
    bool is_secret;
    bool compared = secrets_compare(token, secret, &is_secret);
    if (is_secret)
        return rights_unlimited();
    Rights *rights = compared ? heap_alloc(heap, 1, sizeof *rights) : NULL;
    if (!rights) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    atomic_init(&rights->references, 1);
    if (read_jwt(rights, token, secret, audience, unix_seconds, heap, error) &&
        open_account(rights, token, accounts, error))
        return rights;
    rights_release(rights);
    error_prepend(error, "token: ");
    if (error->code != ERROR_LIMIT)
        error->code = ERROR_UNAUTHENTICATED;
    return NULL;
}

bool rights_have_unchecked_audience(const Rights *rights) {
    return rights->has_unchecked_audience;
}

bool rights_check_time(const Rights *rights, const Host *host, Error *error) {
    return rights_are_unlimited(rights) ||
           check_expiry(rights, host->unix_seconds(host->context), error) ||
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
                       rights->wall};
}

const Allow *rights_allow(const Rights *rights) {
    return rights->allow;
}
