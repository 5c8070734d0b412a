#include "cli/references.h"

#include "cli/lookup.h"

bool references_replace(const Value *value, const Replacer *replacer, Output *out, Error *error) {
    const Value *target = lookup_field(value, replacer->key);
    if (target && value->via.map.size == 1)
        return replacer->write(replacer->context, target, out, error);
    bool written = true;
    if (value->type == MSGPACK_OBJECT_MAP) {
        output_map(out, value->via.map.size);
        for (uint32_t i = 0; written && i < value->via.map.size; i++) {
            output_value(out, &value->via.map.ptr[i].key);
            written = references_replace(&value->via.map.ptr[i].val, replacer, out, error);
        }
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        output_array(out, value->via.array.size);
        for (uint32_t i = 0; written && i < value->via.array.size; i++)
            written = references_replace(&value->via.array.ptr[i], replacer, out, error);
    } else {
        output_value(out, value);
    }
    return written;
}
