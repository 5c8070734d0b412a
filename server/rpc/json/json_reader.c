// yajl parses, and its callbacks write msgpack, so no tree is built. Repeated keys reach the same
// checks as msgpack's. Two habits of yajl 2.1 shape this file:
//
// - It uses what its allocator returns unchecked. So the allocator jumps out when the heap refuses,
//   and keeps the list of blocks to free.
// - It turns a lone high surrogate into other text, silently. See expose_lone_surrogates.
#include "rpc/json/json.h"

#include "codec/invisible.h"
#include "ledge_framing.h"
#include "rpc/json/base64.h"

#include <assert.h>
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

enum {
    LONG_HEADER_BYTES = 5,
    MAX_MOVED_BYTES = 1024,
    // First bytes in msgpack, and the most that they can count.
    FIXMAP = 0x80,
    FIXARRAY = 0x90,
    FIX_CONTAINER_MAX = 15,
};

// An array or object that has begun and not ended. Offsets are into the output.
typedef struct JsonContainer {
    size_t header;
    size_t count; // of finished items or members
    bool has_bytes_key;
    size_t base64; // the string under that key, or 0
} JsonContainer;

typedef struct JsonReader {
    Output *out;
    Error *bad_value;
    Bytes text;
    size_t value_end; // an offset into the text
    yajl_handle yajl;
    void *yajl_blocks[16]; // it has eight at most
    jmp_buf out_of_memory;
    JsonContainer open[LEDGE_MAX_DEPTH + 1]; // the first stands for the whole text
    size_t depth;
} JsonReader;

bool json_fail_at(Bytes text, size_t offset, const char *cause, Error *error) {
    size_t line = 1;
    size_t column = 0;
    for (size_t i = 0; i < offset && i < text.size; i++) {
        line += text.start[i] == '\n';
        column = text.start[i] == '\n' ? 0 : column + ((text.start[i] & 0xc0) != 0x80);
    }
    return error_set(error, ERROR_INVALID, "line %zu, column %zu: %.*s", line,
                     column > 0 ? column : 1, (int)strcspn(cause, "\n"), cause);
}

size_t json_skip_string(Bytes text, size_t offset) {
    for (offset++; offset < text.size && text.start[offset] != '"'; offset++)
        offset += text.start[offset] == '\\';
    return offset + 1;
}

static void *resize_block(void *context, void *old, size_t size) {
    JsonReader *reader = context;
    size_t index = 0;
    while (index < COUNT_OF(reader->yajl_blocks) && reader->yajl_blocks[index] != old)
        index++;
    assert(index < COUNT_OF(reader->yajl_blocks));
    void *block = heap_resize(reader->out->heap, old, size, 1);
    if (!block)
        longjmp(reader->out_of_memory, 1);
    return reader->yajl_blocks[index] = block;
}

static void *allocate_block(void *reader, size_t size) {
    return resize_block(reader, NULL, size);
}

static void keep_block(void *reader __attribute__((unused)), void *block __attribute__((unused))) {
}

static void note_bad_value(JsonReader *reader, const char *cause) {
    if (reader->bad_value->code == ERROR_NONE)
        json_fail_at(reader->text, yajl_get_bytes_consumed(reader->yajl), cause, reader->bad_value);
}

// Like every callback, it returns whether to go on. Offsets into a failed output mean nothing.
static int end_value(JsonReader *reader) {
    reader->open[reader->depth].count++;
    reader->value_end = yajl_get_bytes_consumed(reader->yajl);
    return !reader->out->failed;
}

static int on_null(void *reader) {
    output_nil(((JsonReader *)reader)->out);
    return end_value(reader);
}

static int on_boolean(void *reader, int flag) {
    output_bool(((JsonReader *)reader)->out, flag);
    return end_value(reader);
}

// An integer that fits 64 bits stays exact. Any other number becomes the nearest double. The digits
// need no terminator, as the text ends in a space.
static int on_number(void *context, const char *digits, size_t size) {
    JsonReader *reader = context;
    char *end;
    errno = 0;
    int64_t negative = *digits == '-' ? strtoll(digits, &end, 10) : 0;
    uint64_t positive = *digits != '-' ? strtoull(digits, &end, 10) : 0;
    if (end != digits + size || errno == ERANGE) {
        double real = strtod(digits, NULL);
        if (!isfinite(real))
            note_bad_value(reader, "this number is too large");
        output_real(reader->out, real);
    } else if (negative < 0) {
        output_int(reader->out, negative);
    } else {
        output_uint(reader->out, positive);
    }
    return end_value(reader);
}

static void write_text(JsonReader *reader, Bytes text) {
    if (!bytes_are_utf8(text))
        note_bad_value(reader, "this string holds half of a surrogate pair, or is not UTF-8");
    output_text(reader->out, text);
}

static int on_key(void *context, const unsigned char *start, size_t size) {
    JsonReader *reader = context;
    Bytes key = {(const char *)start, size};
    reader->open[reader->depth].has_bytes_key = bytes_equal(key, JSON_BYTES_KEY);
    write_text(reader, key);
    return !reader->out->failed;
}

static int on_string(void *context, const unsigned char *start, size_t size) {
    JsonReader *reader = context;
    write_text(reader, (Bytes){(const char *)start, size});
    if (reader->open[reader->depth].has_bytes_key)
        reader->open[reader->depth].base64 = reader->out->size - size;
    return end_value(reader);
}

static int open_container(JsonReader *reader, size_t header) {
    if (reader->depth == LEDGE_MAX_DEPTH)
        return false;
    reader->open[++reader->depth] = (JsonContainer){.header = header};
    return !reader->out->failed;
}

static int on_object(void *reader) {
    return open_container(reader, output_open_map(((JsonReader *)reader)->out));
}

static int on_array(void *reader) {
    return open_container(reader, output_open_array(((JsonReader *)reader)->out));
}

// A count is known only at the end, so the header has 32 bits. It is filled in now, or shrunk to
// one byte where that moves little.
static int close_container(JsonReader *reader, uint8_t short_form) {
    Output *out = reader->out;
    const JsonContainer *container = &reader->open[reader->depth--];
    uint8_t *header = out->bytes + container->header;
    size_t body_bytes = out->size - container->header - LONG_HEADER_BYTES;
    if (container->count > FIX_CONTAINER_MAX || body_bytes > MAX_MOVED_BYTES) {
        output_close(out, container->header, container->count);
    } else {
        *header = (uint8_t)(short_form | container->count);
        memmove(header + 1, header + LONG_HEADER_BYTES, body_bytes);
        out->size -= LONG_HEADER_BYTES - 1;
    }
    return end_value(reader);
}

static int on_array_end(void *reader) {
    return close_container(reader, FIXARRAY);
}

static int on_object_end(void *context) {
    JsonReader *reader = context;
    Output *out = reader->out;
    const JsonContainer *object = &reader->open[reader->depth];
    if (object->count != 1 || !object->base64)
        return close_container(reader, FIXMAP);
    // Decoded in place: the bytes start before their text, and are fewer.
    Bytes text = {(const char *)out->bytes + object->base64, out->size - object->base64};
    out->size = object->header;
    output_open_bin(out);
    if (!base64_decode(text, out, &(Error){0}))
        note_bad_value(reader, JSON_BYTES_KEY ": not valid base64");
    output_close(out, object->header, out->size - object->header - LONG_HEADER_BYTES);
    reader->depth--;
    return end_value(reader);
}

// Whether `at` starts the escape of a code unit whose first hex digit is D, and second in `digits`.
static bool is_surrogate(const char *at, const char *end, const char *digits) {
    return end - at >= 4 && memcmp(at, "\\u", 2) == 0 && (at[2] | ' ') == 'd' && at[3] &&
           strchr(digits, at[3]);
}

// Rewrites each lone high surrogate as a low one. yajl encodes those as they stand, which gives a
// string that is not UTF-8.
static void expose_lone_surrogates(char *at, const char *end) {
    for (; at < end && (at = memchr(at, '\\', (size_t)(end - at))); at += 2)
        if (is_surrogate(at, end, "89abAB") &&
            !(end - at > 6 && is_surrogate(at + 6, end, "cdefCDEF")))
            at[3] = 'c';
}

static bool is_word_at(Bytes text, size_t offset) {
    const char *at = offset < text.size ? text.start + offset : " ";
    return ((*at | ' ') >= 'a' && (*at | ' ') <= 'z') || (*at >= '0' && *at <= '9');
}

// Names the character that starts at `offset`, if nobody would see that it is wrong.
static bool is_hidden_mistake(Bytes text, size_t offset, Error *error) {
    uint32_t code;
    if (offset >= text.size || bytes_character(text, offset, &code) == 0)
        return false;
    const char *name = code >= 0x2018 && code <= 0x201f ? "curly quote"
                       : code == 0x2212                 ? "typographic minus"
                                                        : invisible_character_name(code);
    if (!name)
        return false;
    char cause[80];
    snprintf(cause, sizeof cause, "U+%04X (%s) is not allowed here", (unsigned)code, name);
    json_fail_at(text, offset + (code != '\n'), cause, error);
    return true;
}

static bool is_white_space(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

// Places a mistake at the end of the token that is wrong. yajl stops early in a bare word or a bad
// escape, and steps back where an object lacks a comma. Only its message tells which it was.
static bool fail_as_malformed(JsonReader *reader, Error *error) {
    Bytes text = reader->text;
    const char *cause = (const char *)yajl_get_error(reader->yajl, false, NULL, 0);
    size_t offset = yajl_get_bytes_consumed(reader->yajl);
    // yajl stops before a character that a string or a word may not hold, and after any other.
    bool is_in_string = strstr(cause, "inside string");
    for (size_t at = offset - (offset > 0 && !is_in_string); at <= offset && at < text.size; at++)
        if ((is_in_string || !is_white_space(text.start[at])) && is_hidden_mistake(text, at, error))
            return false;
    if (strstr(cause, "inside map")) {
        offset = reader->value_end + strspn(text.start + reader->value_end, " \t\r\n");
        offset = text.start[offset] == '"' ? json_skip_string(text, offset) : offset + 1;
    }
    if (strstr(cause, "'\\"))
        return json_fail_at(text, offset + 1, cause, error);
    while (is_word_at(text, offset - 1) && is_word_at(text, offset))
        offset++;
    return json_fail_at(text, offset, cause, error);
}

static bool parse(JsonReader *reader, Error *error) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_array_end,
    };
    if (setjmp(reader->out_of_memory))
        return error_out_of_memory(error);
    yajl_alloc_funcs allocator = {allocate_block, resize_block, keep_block, reader};
    reader->yajl = yajl_alloc(&callbacks, &allocator, reader);
    yajl_config(reader->yajl, yajl_dont_validate_strings, true); // write_text is stricter
    Bytes text = reader->text;
    yajl_status status = yajl_parse(reader->yajl, (const unsigned char *)text.start, text.size);
    if (reader->out->failed)
        return error_out_of_memory(error);
    if (status == yajl_status_client_canceled)
        return error_set(error, ERROR_LIMIT, "nested over %d deep", LEDGE_MAX_DEPTH);
    if (status != yajl_status_ok)
        return fail_as_malformed(reader, error);
    // yajl would wait for the rest of a string that begins after the value.
    if (reader->open[0].count == 0 ||
        memchr(text.start + reader->value_end, '"', text.size - reader->value_end))
        return json_fail_at(text, text.size - 1, "the text ends too soon", error);
    return true;
}

bool json_read(Output *text, Output *out, Error *bad_value, Error *error) {
    output_raw(text, " ", 1); // ends a last number
    if (text->failed)
        return error_out_of_memory(error);
    expose_lone_surrogates((char *)text->bytes, (char *)text->bytes + text->size);
    JsonReader reader = {.out = out, .bad_value = bad_value, .text = output_bytes(text)};
    bool read = parse(&reader, error);
    for (size_t i = 0; i < COUNT_OF(reader.yajl_blocks); i++)
        heap_free(reader.yajl_blocks[i]);
    return read;
}
