// Builds Values in memory that is given back all at once. When memory runs out `failed` is set and
// stays set, and what is built is then incomplete, so a builder checks only once, at its end.
#pragma once

#include "base/arena.h"
#include "codec/value.h"

// (ValuePool){.heap = heap} is empty.
typedef struct ValuePool {
    Heap *heap;
    Arena arena;
    char *next; // in the arena's newest chunk
    size_t left_bytes;
    bool failed;
} ValuePool;

// Not zeroed. NULL on failure.
void *pool_take(ValuePool *pool, size_t count, size_t item_bytes);
void pool_reset(ValuePool *pool);
bool pool_check(const ValuePool *pool, Error *error);

Value value_of_bool(bool flag);
Value value_of_count(uint64_t number);
Value value_of_real(double number);
// It borrows the text.
Value value_of_text(Bytes text);

// It copies the text.
Value pool_text(ValuePool *pool, Bytes text);
Value pool_vec(ValuePool *pool, Vec2 vec);

// Both start empty, and take up to `capacity` items.
Value pool_list(ValuePool *pool, size_t capacity);
Value pool_map(ValuePool *pool, size_t capacity);

void list_append(Value *list, Value item);
void map_append(Value *map, const char *key, Value value);
// Replaces the value of that key, if the map has it.
void map_assign(Value *map, Bytes key, Value value);
