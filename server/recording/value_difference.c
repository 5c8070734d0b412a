#include "recording/value_difference.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Spelling {
    char text[sizeof(Excerpt) + 2];
} Spelling;

static Spelling spell(const Value *value) {
    Spelling spelling = {"a list or a map"};
    char *text = spelling.text;
    if (value->type == MSGPACK_OBJECT_NIL)
        return (Spelling){"nil"};
    if (value->type == MSGPACK_OBJECT_BOOLEAN)
        return value->via.boolean ? (Spelling){"true"} : (Spelling){"false"};
    if (value_is_text(value))
        snprintf(text, sizeof spelling, "\"%s\"",
                 bytes_excerpt((Bytes){value->via.str.ptr, value->via.str.size}).text);
    else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        snprintf(text, sizeof spelling, "%" PRIu64, value->via.u64);
    else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        snprintf(text, sizeof spelling, "%" PRId64, value->via.i64);
    bool is_real = value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
    // With as many digits as tell it from its neighbours.
    for (int digits = DBL_DIG; is_real && digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof spelling, "%.*g", digits, value->via.f64);
        if (strtod(text, NULL) == value->via.f64)
            break;
    }
    return spelling;
}

const Value *value_at_key(const Value *map, const Value *key) {
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (msgpack_object_equal(map->via.map.ptr[i].key, *key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

static bool differ(const Value *a, const Value *b) {
    return !a || !b || !msgpack_object_equal(*a, *b);
}

static bool find_in_lists(const msgpack_object_array *found, const msgpack_object_array *wanted,
                          Error *words) {
    for (uint32_t i = 0; i < found->size || i < wanted->size; i++) {
        const Value *a = i < found->size ? &found->ptr[i] : NULL;
        const Value *b = i < wanted->size ? &wanted->ptr[i] : NULL;
        if (differ(a, b)) {
            value_difference(a, b, words);
            error_add_index(words, i);
            return true;
        }
    }
    return false;
}

// Both have their keys in one order, so only where they part does a key have to be searched for.
static bool find_in_maps(const Value *found, const Value *wanted, Error *words) {
    const msgpack_object_map *a = &found->via.map;
    const msgpack_object_map *b = &wanted->via.map;
    for (uint32_t i = 0; i < a->size || i < b->size; i++) {
        if (i < a->size && i < b->size && !differ(&a->ptr[i].key, &b->ptr[i].key) &&
            !differ(&a->ptr[i].val, &b->ptr[i].val))
            continue;
        bool is_extra = i >= b->size || (i < a->size && !value_at_key(wanted, &a->ptr[i].key));
        const Value *key = is_extra ? &a->ptr[i].key : &b->ptr[i].key;
        if (!differ(value_at_key(found, key), value_at_key(wanted, key)))
            return false;
        value_difference(value_at_key(found, key), value_at_key(wanted, key), words);
        error_add_field(words,
                        value_is_text(key)
                            ? bytes_excerpt((Bytes){key->via.str.ptr, key->via.str.size}).text
                            : spell(key).text);
        return true;
    }
    return false;
}

void value_difference(const Value *found, const Value *wanted, Error *words) {
    if (!found || !wanted) {
        error_write(words, ERROR_DAMAGED, found ? ": is extra" : ": is missing");
        return;
    }
    bool is_alike = found->type == wanted->type;
    if ((is_alike && found->type == MSGPACK_OBJECT_ARRAY &&
         find_in_lists(&found->via.array, &wanted->via.array, words)) ||
        (is_alike && found->type == MSGPACK_OBJECT_MAP && find_in_maps(found, wanted, words)))
        return;
    Spelling a = spell(found);
    Spelling b = spell(wanted);
    if (strcmp(a.text, b.text) == 0)
        error_write(words, ERROR_DAMAGED, ": differs");
    else
        error_write(words, ERROR_DAMAGED, ": is %s, not %s", a.text, b.text);
}
