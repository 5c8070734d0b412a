#include "rpc/json/json.h"

static bool convert(Bytes json, Output *out, bool allows_bad_values, Error *error) {
    Output text = {.heap = out->heap};
    Error bad_value = {0};
    output_raw(&text, json.start, json.size);
    bool read = json_read(&text, out, &bad_value, error);
    output_free(&text);
    if (!read || allows_bad_values || bad_value.code == ERROR_NONE)
        return read;
    *error = bad_value;
    return false;
}

static bool document_unpack(Document *document, Error *error) {
    document->zone = document->bytes.failed ? NULL : msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    Bytes bytes = output_bytes(&document->bytes);
    if (document->zone && msgpack_unpack(bytes.start, bytes.size, NULL, document->zone,
                                         &document->value) == MSGPACK_UNPACK_SUCCESS)
        return true;
    document_free(document);
    return error_out_of_memory(error);
}

bool document_from_msgpack(Document *document, Bytes msgpack, Heap *heap, Error *error) {
    *document = (Document){.bytes.heap = heap};
    output_raw(&document->bytes, msgpack.start, msgpack.size);
    return document_unpack(document, error);
}

static bool read_document(Document *document, Bytes json, bool allows_bad_values, Heap *heap,
                          Error *error) {
    *document = (Document){.bytes.heap = heap};
    if (convert(json, &document->bytes, allows_bad_values, error))
        return document_unpack(document, error);
    document_free(document);
    return false;
}

bool document_from_json(Document *document, Bytes json, Heap *heap, Error *error) {
    return read_document(document, json, false, heap, error);
}

bool document_from_any_json(Document *document, Bytes json, Heap *heap, Error *error) {
    return read_document(document, json, true, heap, error);
}

void document_free(Document *document) {
    if (document->zone)
        msgpack_zone_free(document->zone);
    output_free(&document->bytes);
    *document = (Document){0};
}
