#include "base/blob.h"

#include <assert.h>
#include <string.h>

Blob *blob_create(Heap *heap, const void *bytes, size_t size) {
    Blob *blob = heap_resize(heap, NULL, 1, sizeof(Blob) + size);
    if (!blob)
        return NULL;
    blob->references = 1;
    blob->size = size;
    if (size > 0)
        memcpy(blob->bytes, bytes, size);
    return blob;
}

Blob *blob_clone(Heap *heap, const Blob *blob, Blob *spare) {
    if (!blob)
        return NULL;
    if (spare && spare->size == blob->size && memcmp(spare->bytes, blob->bytes, blob->size) == 0)
        return blob_retain(spare);
    return blob_create(heap, blob->bytes, blob->size);
}

Blob *blob_retain(Blob *blob) {
    if (blob)
        blob->references++;
    return blob;
}

void blob_release(Blob *blob) {
    assert(!blob || blob->references > 0);
    if (blob && --blob->references == 0)
        heap_free(blob);
}
