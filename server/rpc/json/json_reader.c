// A state machine that writes msgpack as it goes, and builds no tree. A library's parser would not
// do here. Its tree takes up to 80 times the text, outside the counted heap. It needs the whole
// text at once, which stalls a worker. And it refuses a whole text for one repeated key or odd
// string, so that the request's id is lost; here repeated keys reach the same checks as msgpack's.
//
// The length of a string or container is known only at its end. Each gets a 32-bit header, which
// is filled in then, or shrunk to one byte where that moves little.
#include "rpc/json/json_reader.h"

#include "rpc/json/base64.h"
#include "rpc/json/json.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

enum {
    LONG_HEADER_BYTES = 5,
    MAX_MOVED_BYTES = 1024,
    // First bytes in msgpack, and the most that each short form can count.
    FIXMAP = 0x80,
    FIXARRAY = 0x90,
    FIXSTR = 0xa0,
    STR32 = 0xdb,
    FIX_CONTAINER_MAX = 15,
    FIXSTR_MAX = 31,
};

static bool fail(const JsonReader *reader, ErrorCode code, const char *cause, Error *error) {
    return error_set(error, code, "line %zu, column %zu: %s", reader->lines_passed + 1,
                     reader->column > 0 ? reader->column : 1, cause);
}

static void note_bad_value(JsonReader *reader, const char *cause) {
    if (reader->bad_value.code == ERROR_NONE)
        fail(reader, ERROR_INVALID, cause, &reader->bad_value);
}

static JsonContainer *innermost(JsonReader *reader) {
    return reader->depth > 0 ? &reader->open[reader->depth - 1] : NULL;
}

static bool fail_as_unexpected(JsonReader *reader, Error *error) {
    static const char *const causes[] = {
        [JSON_EXPECTS_VALUE] = "expected a value",
        [JSON_EXPECTS_KEY] = "expected a key in double quotes",
        [JSON_EXPECTS_COLON] = "expected ':'",
        [JSON_EXPECTS_COMMA] = "expected ',' or ']'",
        [JSON_EXPECTS_NOTHING] = "expected the end of the text",
    };
    bool ends_object = reader->expected == JSON_EXPECTS_COMMA && innermost(reader)->is_object;
    return fail(reader, ERROR_INVALID,
                ends_object ? "expected ',' or '}'" : causes[reader->expected], error);
}

static void end_value(JsonReader *reader) {
    if (reader->depth > 0)
        innermost(reader)->count++;
    reader->expected = reader->depth > 0 ? JSON_EXPECTS_COMMA : JSON_EXPECTS_NOTHING;
}

static void close_header(Output *out, size_t header, size_t count, size_t short_max,
                         uint8_t short_form) {
    size_t body_bytes = out->size - header - LONG_HEADER_BYTES;
    if (count > short_max || body_bytes > MAX_MOVED_BYTES) {
        output_close(out, header, count);
        return;
    }
    out->bytes[header] = (uint8_t)(short_form | count);
    memmove(out->bytes + header + 1, out->bytes + header + LONG_HEADER_BYTES, body_bytes);
    out->size -= LONG_HEADER_BYTES - 1;
}

// Surrogates are encoded like any other code point, which gives text that is not UTF-8.
static void write_code_point(Output *out, uint32_t code) {
    static const uint8_t first_bytes[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = (size_t)1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    uint8_t bytes[4];
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = (uint8_t)(first_bytes[size] | code);
    output_raw(out, bytes, size);
}

static void write_code_unit(JsonReader *reader, uint32_t unit) {
    JsonString *string = &reader->string;
    bool is_high = unit >= 0xd800 && unit < 0xdc00;
    bool is_low = unit >= 0xdc00 && unit < 0xe000;
    if (is_low && string->high_surrogate) {
        reader->out->size -= 3; // the pair replaces its first half
        string->lone_surrogates--;
        unit = 0x10000 + ((string->high_surrogate - 0xd800) << 10) + (unit - 0xdc00);
    } else {
        string->lone_surrogates += is_high || is_low;
    }
    string->high_surrogate = is_high ? unit : 0;
    write_code_point(reader->out, unit);
}

static bool continue_escape(JsonReader *reader, char byte, Error *error) {
    static const char names[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    JsonString *string = &reader->string;
    const char *name = string->held_size == 2 && byte ? strchr(names, byte) : NULL;
    bool is_hex = byte && strchr("0123456789abcdefABCDEF", byte);
    if (!name && !(string->held_size == 2 ? byte == 'u' : is_hex))
        return fail(reader, ERROR_INVALID, "not a valid escape", error);
    if (!name && string->held_size < sizeof string->held)
        return true;
    char digits[5] = "";
    memcpy(digits, string->held + 2, 4);
    write_code_unit(reader, (uint32_t)(name ? meanings[name - names] : strtoll(digits, NULL, 16)));
    string->held_size = 0;
    return true;
}

static bool continue_utf8(JsonReader *reader, Error *error) {
    JsonString *string = &reader->string;
    uint8_t first = (uint8_t)string->held[0];
    if (string->held_size < (size_t)2 + (first >= 0xe0) + (first >= 0xf0))
        return true;
    if (!bytes_are_utf8((Bytes){string->held, string->held_size}))
        return fail(reader, ERROR_INVALID, "not valid UTF-8", error);
    output_raw(reader->out, string->held, string->held_size);
    string->held_size = string->high_surrogate = 0;
    return true;
}

static void end_string(JsonReader *reader) {
    size_t header = reader->string.header;
    close_header(reader->out, header, reader->out->size - header - LONG_HEADER_BYTES, FIXSTR_MAX,
                 FIXSTR);
    if (reader->string.lone_surrogates > 0)
        note_bad_value(reader, "this string holds half of a surrogate pair, which is not text");
    reader->in_string = false;
    if (reader->expected == JSON_EXPECTS_KEY)
        reader->expected = JSON_EXPECTS_COLON;
    else
        end_value(reader);
}

// Takes any byte of a string but the plain ones.
static bool read_string_byte(JsonReader *reader, char byte, Error *error) {
    JsonString *string = &reader->string;
    if (string->held_size == 0 && (uint8_t)byte < ' ')
        return fail(reader, ERROR_INVALID, "a string cannot hold a line end or control character",
                    error);
    if (string->held_size == 0 && byte == '"') {
        end_string(reader);
        return true;
    }
    assert(string->held_size < sizeof string->held);
    string->held[string->held_size++] = byte;
    if (string->held[0] != '\\')
        return continue_utf8(reader, error);
    return string->held_size == 1 || continue_escape(reader, byte, error);
}

// Returns the end of a run of digits, or NULL if there is none.
static const char *skip_digits(const char *at) {
    size_t count = strspn(at, "0123456789");
    return count > 0 ? at + count : NULL;
}

// An integer that fits 64 bits stays exact. Any other number becomes the nearest double.
static bool write_number(JsonReader *reader, const char *word) {
    bool is_negative = *word == '-';
    const char *end =
        word[is_negative] == '0' ? word + is_negative + 1 : skip_digits(word + is_negative);
    bool is_integer = end && !*end;
    if (end && *end == '.')
        end = skip_digits(end + 1);
    if (end && (*end == 'e' || *end == 'E'))
        end = skip_digits(end + 1 + (end[1] == '+' || end[1] == '-'));
    if (!end || *end)
        return false;
    errno = 0;
    int64_t negative = is_integer && is_negative ? strtoll(word, NULL, 10) : 0;
    uint64_t positive = is_integer && !is_negative ? strtoull(word, NULL, 10) : 0;
    if (!is_integer || errno == ERANGE) {
        double real = strtod(word, NULL);
        if (!isfinite(real))
            note_bad_value(reader, "this number is too large");
        output_real(reader->out, real);
    } else if (is_negative) {
        output_int(reader->out, negative);
    } else {
        output_uint(reader->out, positive);
    }
    return true;
}

static bool end_word(JsonReader *reader, Error *error) {
    output_raw(&reader->word, "", 1);
    if (reader->word.failed)
        return error_out_of_memory(error);
    const char *word = (const char *)reader->word.bytes;
    reader->word.size = 0;
    if (reader->expected != JSON_EXPECTS_VALUE)
        return fail_as_unexpected(reader, error);
    if (strcmp(word, "null") == 0)
        output_nil(reader->out);
    else if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        output_bool(reader->out, *word == 't');
    else if (!write_number(reader, word))
        return fail_as_unexpected(reader, error);
    end_value(reader);
    return !reader->out->failed || error_out_of_memory(error);
}

// Turns the object that has just ended into bytes, if it is {"$base64": "..."}.
static bool convert_to_bytes(JsonReader *reader, const JsonContainer *object) {
    static const char key[] = "\xa7" JSON_BYTES_KEY;
    Output *out = reader->out;
    size_t value = object->header + LONG_HEADER_BYTES + strlen(key);
    if (object->count != 1 || value >= out->size ||
        memcmp(out->bytes + value - strlen(key), key, strlen(key)) != 0)
        return false;
    bool is_short = (out->bytes[value] & ~FIXSTR_MAX) == FIXSTR;
    if (!is_short && out->bytes[value] != STR32)
        return false;
    size_t start = value + (is_short ? 1 : LONG_HEADER_BYTES);
    Bytes text = {(const char *)out->bytes + start, out->size - start};
    // Decoded in place: the bytes start before their text, and are fewer.
    out->size = object->header;
    output_open_bin(out);
    if (!base64_decode(text, out, &(Error){0}))
        note_bad_value(reader, JSON_BYTES_KEY ": not valid base64");
    output_close(out, object->header, out->size - object->header - LONG_HEADER_BYTES);
    return true;
}

static bool open_container(JsonReader *reader, bool is_object, Error *error) {
    if (reader->depth == LEDGE_MAX_DEPTH)
        return error_set(error, ERROR_LIMIT, "nested over %d deep", LEDGE_MAX_DEPTH);
    size_t header = is_object ? output_open_map(reader->out) : output_open_array(reader->out);
    reader->open[reader->depth++] = (JsonContainer){header, 0, is_object};
    reader->expected = is_object ? JSON_EXPECTS_KEY : JSON_EXPECTS_VALUE;
    return true;
}

static void close_container(JsonReader *reader) {
    const JsonContainer *container = &reader->open[--reader->depth];
    if (!container->is_object || !convert_to_bytes(reader, container))
        close_header(reader->out, container->header, container->count, FIX_CONTAINER_MAX,
                     container->is_object ? FIXMAP : FIXARRAY);
    end_value(reader);
}

// Takes a byte that is in no string and no word.
static bool read_punctuation(JsonReader *reader, char byte, Error *error) {
    const JsonContainer *inner = innermost(reader);
    JsonExpected expected = reader->expected;
    JsonExpected item = inner && inner->is_object ? JSON_EXPECTS_KEY : JSON_EXPECTS_VALUE;
    bool may_close = inner && expected == (inner->count > 0 ? JSON_EXPECTS_COMMA : item);
    if (byte == '\n') {
        reader->lines_passed++;
        reader->column = 0;
    } else if (byte == '"' && (expected == JSON_EXPECTS_VALUE || expected == JSON_EXPECTS_KEY)) {
        reader->in_string = true;
        reader->string = (JsonString){.header = reader->out->size};
        output_raw(reader->out, (uint8_t[LONG_HEADER_BYTES]){STR32}, LONG_HEADER_BYTES);
    } else if ((byte == '[' || byte == '{') && expected == JSON_EXPECTS_VALUE) {
        return open_container(reader, byte == '{', error);
    } else if (may_close && byte == (inner->is_object ? '}' : ']')) {
        close_container(reader);
    } else if (byte == ',' && expected == JSON_EXPECTS_COMMA) {
        reader->expected = item;
    } else if (byte == ':' && expected == JSON_EXPECTS_COLON) {
        reader->expected = JSON_EXPECTS_VALUE;
    } else if (byte != ' ' && byte != '\t' && byte != '\r') {
        return fail_as_unexpected(reader, error);
    }
    return true;
}

static bool is_plain_in_string(char byte) {
    return (uint8_t)byte >= ' ' && (uint8_t)byte < 0x80 && byte != '"' && byte != '\\';
}

static bool is_in_word(char byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z') || byte == '-' || byte == '+' || byte == '.';
}

// Copies the bytes at the start of `text` that only lengthen a string or a word. Returns how many.
static size_t copy_run(JsonReader *reader, Bytes text) {
    size_t size = 0;
    if (!reader->in_string) {
        while (size < text.size && is_in_word(text.start[size]))
            size++;
    } else if (reader->string.held_size == 0) {
        while (size < text.size && is_plain_in_string(text.start[size]))
            size++;
    }
    if (size == 0)
        return 0;
    output_raw(reader->in_string ? reader->out : &reader->word, text.start, size);
    reader->string.high_surrogate = 0;
    reader->column += size;
    return size;
}

static bool read_byte(JsonReader *reader, char byte, Error *error) {
    if (reader->word.size > 0 && !end_word(reader, error))
        return false;
    reader->column += ((uint8_t)byte & 0xc0) != 0x80; // characters, not bytes
    return reader->in_string ? read_string_byte(reader, byte, error)
                             : read_punctuation(reader, byte, error);
}

bool json_reader_feed(JsonReader *reader, Bytes text, Error *error) {
    reader->word.heap = reader->out->heap;
    // Offsets into the output mean nothing once it has failed.
    for (size_t at = 0; !reader->out->failed && !reader->word.failed;) {
        if (at == text.size)
            return true;
        size_t copied = copy_run(reader, (Bytes){text.start + at, text.size - at});
        at += copied;
        if (copied == 0 && !read_byte(reader, text.start[at++], error))
            return false;
    }
    return error_out_of_memory(error);
}

bool json_reader_finish(JsonReader *reader, Error *error) {
    if (reader->word.size > 0 && !end_word(reader, error))
        return false;
    return reader->expected == JSON_EXPECTS_NOTHING ||
           fail(reader, ERROR_INVALID, "the text ends too soon", error);
}

void json_reader_free(JsonReader *reader) {
    output_free(&reader->word);
}
