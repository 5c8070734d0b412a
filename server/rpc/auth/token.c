#include "rpc/auth/token.h"

#include "base/hash.h"
#include "room/clock_state.h"
#include "rpc/auth/jwt.h"
#include "rpc/auth/rights_internal.h"

enum {
    TOKEN_MAX_BYTES = 256 << 10, // checking one cannot leave the shard's thread
};

static const Range RANGE_DATE = {-WHOLE_MAX, WHOLE_MAX};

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
           rights_check_expiry(rights, unix_seconds, error);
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
