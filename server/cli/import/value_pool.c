#include "cli/import/value_pool.h"

#include "cli/lookup.h"

enum {
    // Values are small, and a growing arena makes an allocation for each thing that is taken.
    CHUNK_BYTES = 4096,
    ALIGNMENT = 8,
};

void *pool_take(ValuePool *pool, size_t count, size_t item_bytes) {
    size_t bytes = (count * item_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!pool->next || bytes > pool->left_bytes) {
        pool->left_bytes = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        pool->next = arena_take(pool->heap, &pool->arena, pool->left_bytes, 1);
    }
    pool->failed |= !pool->next;
    if (!pool->next)
        return NULL;
    pool->next += bytes;
    pool->left_bytes -= bytes;
    return pool->next - bytes;
}

void pool_reset(ValuePool *pool) {
    arena_reset(&pool->arena);
    pool->next = NULL;
}

bool pool_check(const ValuePool *pool, Error *error) {
    return !pool->failed || error_out_of_memory(error);
}

Value value_of_bool(bool flag) {
    return (Value){MSGPACK_OBJECT_BOOLEAN, {.boolean = flag}};
}

Value value_of_count(uint64_t number) {
    return (Value){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = number}};
}

Value value_of_real(double number) {
    return (Value){MSGPACK_OBJECT_FLOAT64, {.f64 = number == 0 ? 0 : number}}; // never -0
}

Value value_of_text(Bytes text) {
    return (Value){MSGPACK_OBJECT_STR, {.str = {(uint32_t)text.size, text.size ? text.start : ""}}};
}

Value pool_text(ValuePool *pool, Bytes text) {
    char *copy = text.size > 0 ? pool_take(pool, text.size, 1) : NULL;
    if (!copy)
        return value_of_text(bytes_of(""));
    memcpy(copy, text.start, text.size);
    return value_of_text((Bytes){copy, text.size});
}

Value pool_vec(ValuePool *pool, Vec2 vec) {
    Value list = pool_list(pool, 2);
    list_append(&list, value_of_real(vec.x));
    list_append(&list, value_of_real(vec.y));
    return list;
}

Value pool_list(ValuePool *pool, size_t capacity) {
    return (Value){MSGPACK_OBJECT_ARRAY, {.array = {0, pool_take(pool, capacity, sizeof(Value))}}};
}

Value pool_map(ValuePool *pool, size_t capacity) {
    return (Value){MSGPACK_OBJECT_MAP,
                   {.map = {0, pool_take(pool, capacity, sizeof(msgpack_object_kv))}}};
}

void list_append(Value *list, Value item) {
    if (list->via.array.ptr)
        list->via.array.ptr[list->via.array.size++] = item;
}

static void append_pair(Value *map, Bytes key, Value value) {
    if (map->via.map.ptr)
        map->via.map.ptr[map->via.map.size++] = (msgpack_object_kv){value_of_text(key), value};
}

void map_append(Value *map, const char *key, Value value) {
    append_pair(map, bytes_of(key), value);
}

void map_assign(Value *map, Bytes key, Value value) {
    Value *present = (Value *)lookup_key(map, key);
    if (present)
        *present = value;
    else
        append_pair(map, key, value);
}
