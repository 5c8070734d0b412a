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
