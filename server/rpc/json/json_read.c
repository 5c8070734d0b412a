#include "rpc/json/json.h"

#include "ledge_framing.h"
#include "rpc/json/base64.h"

#include <errno.h>
#include <jansson.h>

enum {
    // What jansson's tree can cost for each byte of text, at the worst: "[],[],[]".
    TREE_BYTES_PER_BYTE = 48,
};

static bool convert(json_t *json, Output *out, int depth, Error *error);

static Bytes text_of(const json_t *string) {
    return (Bytes){json_string_value(string), json_string_length(string)};
}

static bool convert_bytes(const json_t *letters, Output *out, Error *error) {
    size_t opened = output_open_bin(out);
    size_t start = out->size;
    if (!base64_decode(text_of(letters), out, error))
        return error_prefix(error, JSON_BYTES_KEY ": ");
    output_close(out, opened, out->size - start);
    return true;
}

static bool convert_object(json_t *object, Output *out, int depth, Error *error) {
    const json_t *letters = json_object_get(object, JSON_BYTES_KEY);
    if (json_object_size(object) == 1 && json_is_string(letters))
        return convert_bytes(letters, out, error);
    output_map(out, json_object_size(object));
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        output_string(out, json_object_iter_key(at));
        if (!convert(json_object_iter_value(at), out, depth + 1, error))
            return false;
    }
    return true;
}

static bool convert_array(json_t *array, Output *out, int depth, Error *error) {
    output_array(out, json_array_size(array));
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!convert(json_array_get(array, i), out, depth + 1, error))
            return false;
    return true;
}

static bool convert(json_t *json, Output *out, int depth, Error *error) {
    if (json_is_object(json) || json_is_array(json)) {
        if (depth == LEDGE_MAX_DEPTH)
            return error_set(error, ERROR_LIMIT, "nested over %d deep", LEDGE_MAX_DEPTH);
        return json_is_object(json) ? convert_object(json, out, depth, error)
                                    : convert_array(json, out, depth, error);
    }
    if (json_is_string(json))
        output_text(out, text_of(json));
    else if (json_is_integer(json))
        output_int(out, json_integer_value(json));
    else if (json_is_real(json))
        output_real(out, json_real_value(json));
    else if (json_is_boolean(json))
        output_bool(out, json_is_true(json));
    else
        output_nil(out);
    return true;
}

static json_t *parse(Bytes text, Error *error) {
    const size_t flags = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    const char *start = text.size > 0 ? text.start : "";
    json_error_t mistake;
    errno = 0;
    json_t *json = json_loadb(start, text.size, flags, &mistake);
    // JavaScript writes 1e20 out in full.
    if (!json && json_error_code(&mistake) == json_error_numeric_overflow)
        json = json_loadb(start, text.size, flags | JSON_DECODE_INT_AS_REAL, &mistake);
    // jansson tells of most failed allocations as mistakes in the text, or not at all.
    if (errno == ENOMEM) {
        json_decref(json);
        (void)error_out_of_memory(error);
        return NULL;
    }
    if (!json)
        error_write(error, ERROR_INVALID, "line %d, column %d: %s", mistake.line,
                    mistake.column > 0 ? mistake.column : 1,
                    bytes_excerpt(bytes_of(mistake.text)).text);
    return json;
}

bool json_to_msgpack(Bytes json, Output *out, Error *error) {
    // jansson allocates by itself, so a block that is never touched stands for it in the heap.
    void *charge = heap_resize(out->heap, NULL, json.size, TREE_BYTES_PER_BYTE);
    if (!charge)
        return error_out_of_memory(error);
    json_t *tree = parse(json, error);
    bool converted = tree && convert(tree, out, 0, error);
    json_decref(tree);
    heap_free(charge);
    return converted && (!out->failed || error_out_of_memory(error));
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

bool document_from_json(Document *document, Bytes json, Heap *heap, Error *error) {
    *document = (Document){.bytes.heap = heap};
    if (json_to_msgpack(json, &document->bytes, error))
        return document_unpack(document, error);
    document_free(document);
    return false;
}

void document_free(Document *document) {
    if (document->zone)
        msgpack_zone_free(document->zone);
    output_free(&document->bytes);
    *document = (Document){0};
}
