// The rooms and sprites that a simulation has, and reading the server's messages about them.
#pragma once

#include "rpc/json/json.h"

enum {
    ROOM_COUNT = 3,
    NO_ROOM = -1,
    ID_BOUND = 16, // sprites' ids are below it
};

// A bit for each id.
typedef uint32_t IdSet;

extern const char *const ROOM_NAMES[ROOM_COUNT];
// For all that the test itself holds.
extern Heap test_heap;

int room_number(Bytes name);

// These three give nil, 0 and an empty text or list for what is not there.
const Value *field_of(const Value *map, const char *key);
double number_of(const Value *value);
Bytes text_of(const Value *value);
List list_of(const Value *value);

static inline bool is_nil(const Value *value) {
    return value->type == MSGPACK_OBJECT_NIL;
}

// Of its encoding.
uint64_t digest_of(const Value *value);
