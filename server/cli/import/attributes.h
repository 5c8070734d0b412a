// Reads the attributes of one thing in a map file. Unlike a call's arguments, unknown keys are
// passed over, as both editors ask, and a number may be text, as every one is in XML.
//
// The first failure sticks. A read gives its `fallback` if the key is missing, nil or wrong.
#pragma once

#include "codec/value.h"

typedef struct Attributes {
    const Value *map;
    Error *error;
    bool failed;
} Attributes;

// NULL has no attributes. Any other value that is no map is a failure.
Attributes attributes_open(const Value *map, Error *error);
// Fails if the key is missing.
void attribute_require(Attributes *attributes, const char *key);

// NULL if it is missing or nil.
const Value *attribute_value(const Attributes *attributes, const char *key);
// Numbers must be in the range of coordinates.
double attribute_real(Attributes *attributes, const char *key, double fallback);
Vec2 attribute_xy(Attributes *attributes, const char *x_key, const char *y_key, Vec2 fallback);
// Written as [x, y].
Vec2 attribute_vec(Attributes *attributes, const char *key, Vec2 fallback);
int64_t attribute_whole(Attributes *attributes, const char *key, Range range, int64_t fallback);
bool attribute_flag(Attributes *attributes, const char *key);
// These two fall back on an empty one.
Bytes attribute_text(Attributes *attributes, const char *key);
List attribute_list(Attributes *attributes, const char *key);

// A number, or text that spells one. The errors have no path yet, as those of codec/value.h.
bool spelled_real(const Value *value, Range range, double *number, Error *error);
bool spelled_whole(const Value *value, Range range, int64_t *number, Error *error);
bool spelled_flag(const Value *value, bool *flag, Error *error);
