// A shape's description: checking its numbers and limits, copying, comparing and hashing it.
#pragma once

#include "geometry/shapes/types.h"

// The key that names this kind on the wire.
const char *shape_kind_name(ShapeKind kind);

// Checks everything but whether a polygon's outline is sound, and the ranges of materials, which
// are those of a sprite's fields. Sets `features` to the ShapeFeatures that it finds.
bool shape_def_check(const ShapeDef *def, uint32_t *features, Error *error);
bool shape_extent_check(ShapeKind kind, double extent, Error *error);

// How much shape_def_copy takes from `*space`, which it moves on. A multiple of 8.
size_t shape_def_bytes(const ShapeDef *def);
// Fields that the kind does not use come out zero.
ShapeDef shape_def_copy(const ShapeDef *def, char **space);

// These two take only what shape_def_copy made, because they read every field.
bool shape_def_equal(const ShapeDef *a, const ShapeDef *b);
uint64_t shape_def_hash(const ShapeDef *copy);
