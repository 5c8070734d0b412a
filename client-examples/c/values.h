// Short forms for packing and reading msgpack values.
#pragma once

#include <msgpack.h>

void pack_text(msgpack_packer *packer, const char *text);
// Each of these packs a key and its value.
void pack_text_field(msgpack_packer *packer, const char *key, const char *text);
void pack_number_field(msgpack_packer *packer, const char *key, double number);
void pack_vec_field(msgpack_packer *packer, const char *key, double x, double y);

// These two give NULL for what is not there. All four take NULL, so that they can be chained.
const msgpack_object *field_of(const msgpack_object *map, const char *key);
const msgpack_object *item_of(const msgpack_object *array, size_t index);
// The server may send a number as any integer or float. 0 for anything else.
double number_of(const msgpack_object *value);
bool text_is(const msgpack_object *value, const char *text);
