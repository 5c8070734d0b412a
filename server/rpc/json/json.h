// Converts between JSON and msgpack. Bytes, which JSON lacks, are {"$base64": "..."}.
#pragma once

#include "codec/output.h"

#define JSON_BYTES_KEY "$base64"

// Appends the msgpack for strict JSON in UTF-8, and spoils `text`. A mistake's message gives its
// line and column. Repeated keys are kept, for the reader of the value to refuse.
//
// The first value that the protocol cannot hold (a string that is not Unicode text, a number beyond
// a double, or bad base64) is no failure. It sets `bad_value`, which must start with no code, so
// that the caller can refuse just that call.
bool json_read(Output *text, Output *out, Error *bad_value, Error *error);

// Sets ERROR_INVALID, with the line and column of the character before `offset`, and the first line
// of `cause`. Returns false.
bool json_fail_at(Bytes text, size_t offset, const char *cause, Error *error);
// Gives the offset after the string that opens at `offset`.
size_t json_skip_string(Bytes text, size_t offset);

// Appends the value on one line. Numbers get the fewest digits that read back the same. What JSON
// cannot hold is converted: other keys become text, text that is not UTF-8 becomes bytes, an
// extension becomes bytes with a "$type", and NaN and infinity become null.
void json_write(Output *out, const Value *value);
// A map's key, without the colon.
void json_write_key(Output *out, const Value *key);
// In quotes, and escaped. The text must be UTF-8.
void json_write_text(Output *out, Bytes text);

// A decoded value that owns its memory.
typedef struct Document {
    Value value;
    Output bytes;
    msgpack_zone *zone;
} Document;

// Both copy their input, and a failure leaves nothing to free. The msgpack must be known to hold
// all that its headers promise, as a framer makes sure.
bool document_from_msgpack(Document *document, Bytes msgpack, Heap *heap, Error *error);
bool document_from_json(Document *document, Bytes json, Heap *heap, Error *error);
// Also takes well-formed values that the protocol cannot hold, such as half a surrogate pair. The
// readers of codec/value.h refuse those, so they do harm only where they are used.
bool document_from_any_json(Document *document, Bytes json, Heap *heap, Error *error);
// Accepts a zeroed Document.
void document_free(Document *document);
