#include "codec/args.h"

#include <inttypes.h>

// No call has this many keys, so a longer map has an unknown or repeated one among these.
enum {
    KEYS_SEEN = 64,
};

Args args_open(const Value *map, Error *error) {
    Args args = {.error = error};
    if (!map || (map->type == MSGPACK_OBJECT_ARRAY && map->via.array.size == 0))
        return args;
    if (map->type != MSGPACK_OBJECT_MAP) {
        args.failed = !value_fail(error, "must be a map");
        return args;
    }
    args.pairs = map->via.map.ptr;
    args.count = map->via.map.size < KEYS_SEEN ? map->via.map.size : KEYS_SEEN;
    return args;
}

static bool key_is(const Value *key, const char *name) {
    return value_is_text(key) && key->via.str.size > 0 && key->via.str.ptr[0] == name[0] &&
           bytes_equal((Bytes){key->via.str.ptr, key->via.str.size}, name);
}

static bool refuse_key(Args *args, const Value *key) {
    Bytes name;
    if (!value_bytes(key, &name, args->error))
        return args_fail(args, ERROR_INVALID, "(key)", "must be text");
    return args_fail(args, ERROR_INVALID, name.size > 0 ? bytes_excerpt(name).text : "\"\"",
                     "unknown key");
}

bool args_close(Args *args) {
    if (args->failed)
        return false;
    for (uint32_t i = 0; i < args->count; i++)
        if (!(args->taken >> i & 1))
            return refuse_key(args, &args->pairs[i].key);
    return !args->missing || args_fail(args, ERROR_INVALID, args->missing, "is required");
}

bool args_has(const Args *args, const char *key) {
    for (uint32_t i = 0; i < args->count; i++)
        if (key_is(&args->pairs[i].key, key) && args->pairs[i].val.type != MSGPACK_OBJECT_NIL)
            return true;
    return false;
}

void args_require(Args *args, const char *key) {
    if (!args->missing && !args_has(args, key))
        args->missing = key;
}

const Value *args_take(Args *args, const char *key) {
    const Value *found = NULL;
    for (uint32_t i = 0; i < args->count; i++) {
        if (!key_is(&args->pairs[i].key, key))
            continue;
        if (found)
            args_fail(args, ERROR_INVALID, key, "repeated key");
        found = &args->pairs[i].val;
        args->taken |= (uint64_t)1 << i;
    }
    return args->failed || !found || found->type == MSGPACK_OBJECT_NIL ? NULL : found;
}

bool args_check(Args *args, const char *key, bool succeeded) {
    if (!succeeded) {
        args->failed = true;
        error_add_field(args->error, key);
    }
    return succeeded;
}

bool args_fail(Args *args, ErrorCode code, const char *key, const char *cause) {
    if (!args->failed)
        error_write(args->error, code, "%s: %s", key, cause);
    args->failed = true;
    return false;
}

bool args_bool(Args *args, const char *key, bool *flag) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_bool(value, flag, args->error));
}

bool args_real(Args *args, const char *key, Range range, double *number) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_real(value, range, number, args->error));
}

bool args_whole(Args *args, const char *key, Range range, int64_t *number) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_whole(value, range, number, args->error));
}

bool args_u32(Args *args, const char *key, Range range, uint32_t *number) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_u32(value, range, number, args->error));
}

bool args_u64(Args *args, const char *key, Range range, uint64_t *number) {
    int64_t read;
    if (!args_whole(args, key, range, &read))
        return false;
    *number = (uint64_t)read;
    return true;
}

bool args_vec(Args *args, const char *key, Vec2 *vec) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_vec(value, RANGE_COORDINATE, vec, args->error));
}

bool args_bytes(Args *args, const char *key, Bytes *bytes) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_bytes(value, bytes, args->error));
}

bool args_text(Args *args, const char *key, Bytes *text) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_text(value, text, args->error));
}

bool args_choice(Args *args, const char *key, const char *const *names, int *index) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_choice(value, names, index, args->error));
}

bool args_list(Args *args, const char *key, List *list) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_list(value, list, args->error));
}

bool args_hash(Args *args, const char *key, uint64_t *hash) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_hash(value, hash, args->error));
}

bool args_ids(Args *args, const char *key, Heap *heap, U32Array *ids) {
    const Value *value = args_take(args, key);
    return value && args_check(args, key, value_ids(value, heap, ids, args->error));
}

bool args_rules(Args *args, const char *key, const Rules **rules) {
    int64_t number;
    if (!args_whole(args, key, RANGE(-WHOLE_MAX, WHOLE_MAX), &number))
        return false;
    if (number < 1 || number > RULES_NEWEST) {
        error_write(args->error, ERROR_STATE, ": this build knows 1 to %d, not %" PRId64,
                    RULES_NEWEST, number);
        return args_check(args, key, false);
    }
    *rules = rules_get((uint32_t)number);
    return true;
}
