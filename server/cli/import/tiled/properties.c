#include "cli/import/tiled/properties.h"

#include "cli/import/attributes.h"
#include "cli/lookup.h"

#include <float.h>

enum {
    MAX_PROPERTIES = 1024,
};

static bool read_property(const Value *property, ValuePool *pool, Value *value, Error *error);

static bool read_items(List items, ValuePool *pool, Value *list, Error *error) {
    *list = pool_list(pool, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        Value item;
        if (!read_property(&items.items[i], pool, &item, error))
            return false;
        list_append(list, item);
    }
    return true;
}

// In JSON a class's members, and all properties before Tiled 1.2, have no types beside them.
static bool read_untyped(const Value *untyped, ValuePool *pool, Value *value, Error *error) {
    *value = *untyped;
    if (untyped->type == MSGPACK_OBJECT_ARRAY)
        return read_items((List){untyped->via.array.ptr, untyped->via.array.size}, pool, value,
                          error);
    if (untyped->type != MSGPACK_OBJECT_MAP)
        return true;
    *value = pool_map(pool, 0);
    return properties_add(value, untyped, pool, error);
}

static bool read_number(const Value *given, Value *value, Error *error) {
    double number = 0;
    if (given && !spelled_real(given, RANGE(-DBL_MAX, DBL_MAX), &number, error))
        return false;
    bool is_count = number >= 0 && number <= WHOLE_MAX && number == floor(number);
    *value = is_count ? value_of_count((uint64_t)number) : value_of_real(number);
    return true;
}

static bool read_property(const Value *property, ValuePool *pool, Value *value, Error *error) {
    Attributes attributes = attributes_open(property, error);
    Bytes type = attribute_text(&attributes, "type");
    const Value *given = attribute_value(&attributes, "value");
    List items = attribute_list(&attributes, "items");
    if (attributes.failed)
        return false;
    if (given && !value_is_text(given))
        return read_untyped(given, pool, value, error);
    if (bytes_equal(type, "int") || bytes_equal(type, "float") || bytes_equal(type, "object"))
        return read_number(given, value, error) || error_in_field(error, "value");
    if (bytes_equal(type, "list"))
        return read_items(items, pool, value, error);
    if (bytes_equal(type, "class")) {
        *value = pool_map(pool, 0);
        return properties_add(value, attribute_value(&attributes, "properties"), pool, error);
    }
    if (bytes_equal(type, "bool")) {
        *value = value_of_bool(false);
        return !given || spelled_flag(given, &value->via.boolean, error) ||
               error_in_field(error, "value");
    }
    *value = value_of_text(text_or_empty(given));
    return true;
}

bool properties_add(Value *properties, const Value *listed, ValuePool *pool, Error *error) {
    if (!listed)
        return true;
    bool is_map = listed->type == MSGPACK_OBJECT_MAP;
    if (!is_map && listed->type != MSGPACK_OBJECT_ARRAY)
        return error_set(error, ERROR_INVALID, "properties: must be a list");
    msgpack_object_map earlier = properties->via.map;
    size_t count = is_map ? listed->via.map.size : listed->via.array.size;
    if (count > MAX_PROPERTIES)
        return error_set(error, ERROR_LIMIT, "it has over %d properties", MAX_PROPERTIES);
    *properties = pool_map(pool, earlier.size + count);
    for (uint32_t i = 0; i < earlier.size; i++)
        map_assign(properties, text_or_empty(&earlier.ptr[i].key), earlier.ptr[i].val);
    for (size_t i = 0; i < count; i++) {
        const Value *entry = is_map ? &listed->via.map.ptr[i].val : &listed->via.array.ptr[i];
        Bytes name =
            text_or_empty(is_map ? &listed->via.map.ptr[i].key : lookup_field(entry, "name"));
        Value value;
        if (!(is_map ? read_untyped : read_property)(entry, pool, &value, error))
            return error_prefix(error, "property \"%s\": ", bytes_excerpt(name).text);
        map_assign(properties, name, value);
    }
    return pool_check(pool, error);
}
