// Converts one JSON text (RFC 8259) to msgpack, as its bytes arrive.
#pragma once

#include "codec/output.h"
#include "ledge_framing.h"

#include <setjmp.h>

// An array or object that has begun and not ended. Offsets are into the output.
typedef struct JsonContainer {
    size_t header;
    size_t count; // of finished items or members
    bool has_bytes_key;
    size_t base64; // the string under that key, or 0
} JsonContainer;

// Zero it, and set `out`. It must not move once it has been fed.
typedef struct JsonReader {
    Output *out;
    // The first value that the protocol cannot hold: a string that is not Unicode text, a number
    // beyond a double, or bad base64. Its code is ERROR_NONE if there is none. Reading goes on, so
    // that the caller can refuse just that call, or ignore just that claim.
    Error bad_value;

    Output text;
    size_t parsed, value_end;   // offsets into the text
    bool in_string, in_escape;  // at the end of the text
    struct yajl_handle_t *yajl; // NULL until the first piece is parsed
    void *yajl_blocks[16];      // it has eight at most
    jmp_buf out_of_memory;
    JsonContainer open[LEDGE_MAX_DEPTH + 1]; // the first stands for the whole text
    size_t depth;
} JsonReader;

// The text may be cut anywhere. An error gives its line and column, and ends the reading.
bool json_reader_feed(JsonReader *reader, Bytes text, Error *error);
// Fails unless the text was one whole value. Success releases the text at once.
bool json_reader_finish(JsonReader *reader, Error *error);
// Does not free `out`.
void json_reader_free(JsonReader *reader);
