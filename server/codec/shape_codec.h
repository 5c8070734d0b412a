// Shapes as they go on the wire.
#pragma once

#include "codec/args.h"
#include "codec/output.h"
#include "geometry/shapes/shape.h"

// The caller releases the shape. NULL on failure.
Shape *shape_read(const Value *value, Heap *heap, Error *error);
// The same for a key of a map. NULL also if it is not given.
Shape *args_shape(Args *args, const char *key, Heap *heap);

void shape_write(Output *out, const Shape *shape);

// Names what the shape has that rules 1 lacks, for an error message. NULL if there is nothing.
const char *shape_rules_2_field(const Shape *shape);
