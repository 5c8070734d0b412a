// Reading a map of named arguments. Take each key that you know, then close it:
//
//     double scale = 1;
//     args_require(args, "scale");
//     args_real(args, "scale", (Range){0.001, 1000}, &scale);
//     if (!args_close(args))
//         return false;
//
// The first failure sticks, and later reads do nothing. A read returns true if the key was given
// and valid, and otherwise leaves its target alone. A nil counts as not given.
#pragma once

#include "codec/value.h"
#include "world/rules.h"

typedef struct Args {
    const msgpack_object_kv *pairs;
    uint32_t count;
    uint64_t taken;      // a bit for each pair
    const char *missing; // the first required key that was not given
    bool failed;
    Error *error;
} Args;

// NULL is an empty map. A value that is not a map fails with an error that has no path yet.
Args args_open(const Value *map, Error *error);
// Fails on a key that nothing took, and then on one that was required.
bool args_close(Args *args);

// A missing key is reported by args_close, after unknown ones, so that a misspelling is named.
void args_require(Args *args, const char *key);
bool args_has(const Args *args, const char *key);

// Whether some key has not been taken yet.
static inline bool args_any_left(const Args *args) {
    return args->count > 0 && args->taken != UINT64_MAX >> (64 - args->count);
}

// NULL if it is not given.
const Value *args_take(Args *args, const char *key);
// Passes on the outcome of reading a taken value, adding the key to a failure's path.
bool args_check(Args *args, const char *key, bool succeeded);
// Fails with "key: cause", unless something has failed already. Returns false.
bool args_fail(Args *args, ErrorCode code, const char *key, const char *cause);

bool args_bool(Args *args, const char *key, bool *flag);
bool args_real(Args *args, const char *key, Range range, double *number);
bool args_whole(Args *args, const char *key, Range range, int64_t *number);
bool args_u32(Args *args, const char *key, Range range, uint32_t *number);
bool args_u64(Args *args, const char *key, Range range, uint64_t *number);
// Both numbers must be in the range of coordinates.
bool args_vec(Args *args, const char *key, Vec2 *vec);
bool args_bytes(Args *args, const char *key, Bytes *bytes);
bool args_text(Args *args, const char *key, Bytes *text);
bool args_choice(Args *args, const char *key, const char *const *names, int *index);
bool args_list(Args *args, const char *key, List *list);
bool args_hash(Args *args, const char *key, uint64_t *hash);
bool args_ids(Args *args, const char *key, Heap *heap, U32Array *ids);
// A number that this build does not know is ERROR_STATE.
bool args_rules(Args *args, const char *key, const Rules **rules);
