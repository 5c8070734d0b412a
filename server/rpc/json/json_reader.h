// Converts one JSON text (RFC 8259) to msgpack, as its bytes arrive.
#pragma once

#include "codec/output.h"
#include "ledge_framing.h"

// What the grammar allows next.
typedef enum JsonExpected {
    JSON_EXPECTS_VALUE,
    JSON_EXPECTS_KEY,
    JSON_EXPECTS_COLON,
    JSON_EXPECTS_COMMA, // or the end of the container
    JSON_EXPECTS_NOTHING,
} JsonExpected;

// An array or object that has begun and not ended.
typedef struct JsonContainer {
    size_t header; // its offset in the output
    size_t count;  // of finished items or members
    bool is_object;
} JsonContainer;

typedef struct JsonString {
    size_t header; // its offset in the output
    char held[6];  // an unfinished escape or UTF-8 sequence
    size_t held_size;
    uint32_t high_surrogate; // the last code unit, if it was one; else 0
    size_t lone_surrogates;
} JsonString;

// Zero it, and set `out`.
typedef struct JsonReader {
    Output *out;
    // The first well-formed value that the protocol cannot hold: half a surrogate pair, a number
    // beyond a double, or bad base64. Its code is ERROR_NONE if there is none. Reading goes on, so
    // that the caller can refuse just that call, or ignore just that claim.
    Error bad_value;

    JsonExpected expected;
    JsonContainer open[LEDGE_MAX_DEPTH];
    size_t depth;
    bool in_string;
    JsonString string;
    Output word; // an unfinished number, `true`, `false` or `null`
    size_t lines_passed, column;
} JsonReader;

// The text may be cut anywhere. An error gives its line and column, and ends the reading.
bool json_reader_feed(JsonReader *reader, Bytes text, Error *error);
// Fails unless the text was one whole value.
bool json_reader_finish(JsonReader *reader, Error *error);
// Does not free `out`.
void json_reader_free(JsonReader *reader);
