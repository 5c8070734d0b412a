// A sprite's `data`: any one msgpack value, kept encoded in a Blob.
#pragma once

#include "codec/field.h"

extern const FieldType field_data;
