// Immutable bytes with shared ownership, within one thread.
#pragma once

#include "base/heap.h"

#include <stdint.h>

typedef struct Blob {
    size_t references;
    size_t size;
    uint8_t bytes[];
} Blob;

// Copies the bytes. NULL if memory runs out.
Blob *blob_create(Heap *heap, const void *bytes, size_t size);

// An equal blob that shares nothing with `blob`: `spare`, retained, if that is one. Both may be
// NULL. Returns NULL if `blob` is, or if memory runs out.
Blob *blob_clone(Heap *heap, const Blob *blob, Blob *spare);

// Both take NULL.
Blob *blob_retain(Blob *blob);
void blob_release(Blob *blob);
