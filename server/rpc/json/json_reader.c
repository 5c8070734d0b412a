// yajl parses, and its callbacks write msgpack, so no tree is built. Repeated keys reach the same
// checks as msgpack's. Three habits of yajl 2.1 shape this file:
//
// - It scans an unfinished token again with each piece of input, which is quadratic. So it is given
//   the text only up to the last comma outside a string.
// - It uses what its allocator returns unchecked. So the allocator jumps out when the heap refuses,
//   and keeps the list of blocks to free.
// - It turns a lone high surrogate into other text, silently. See expose_lone_surrogates.
#include "rpc/json/json_reader.h"

#include "rpc/json/base64.h"
#include "rpc/json/json.h"

#include <assert.h>
#include <errno.h>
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

static size_t yajl_offset(const JsonReader *reader) {
    return reader->parsed + yajl_get_bytes_consumed(reader->yajl);
}

static void note_bad_value(JsonReader *reader, const char *cause) {
    if (reader->bad_value.code == ERROR_NONE)
        json_fail_at(output_bytes(&reader->text), yajl_offset(reader), cause, &reader->bad_value);
}

// Like every callback, it returns whether to go on. Offsets into a failed output mean nothing.
static int end_value(JsonReader *reader) {
    reader->open[reader->depth].count++;
    reader->value_end = yajl_offset(reader);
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
// need no terminator, as every piece of text ends in a comma or a space.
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

// Places a mistake at the end of the token that is wrong. yajl stops early in a bare word or a bad
// escape, and steps back where an object lacks a comma. Only its message tells which it was.
static bool fail_as_malformed(JsonReader *reader, Error *error) {
    Bytes text = output_bytes(&reader->text);
    const char *cause = (const char *)yajl_get_error(reader->yajl, false, NULL, 0);
    size_t offset = yajl_offset(reader);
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

static bool parse_until(JsonReader *reader, size_t end, Error *error) {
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
    if (!reader->yajl) {
        reader->yajl = yajl_alloc(&callbacks, &allocator, reader);
        yajl_config(reader->yajl, yajl_dont_validate_strings, true); // write_text is stricter
    }
    uint8_t *piece = reader->text.bytes + reader->parsed;
    expose_lone_surrogates((char *)piece, (char *)reader->text.bytes + end);
    yajl_status status = yajl_parse(reader->yajl, piece, end - reader->parsed);
    if (reader->out->failed)
        return error_out_of_memory(error);
    if (status == yajl_status_client_canceled)
        return error_set(error, ERROR_LIMIT, "nested over %d deep", LEDGE_MAX_DEPTH);
    if (status != yajl_status_ok)
        return fail_as_malformed(reader, error);
    reader->parsed = end;
    return true;
}

bool json_reader_feed(JsonReader *reader, Bytes text, Error *error) {
    size_t cut = 0;
    for (size_t i = 0; i < text.size; i++) {
        reader->in_string ^= text.start[i] == '"' && !reader->in_escape;
        reader->in_escape = text.start[i] == '\\' && !reader->in_escape;
        if (text.start[i] == ',' && !reader->in_string)
            cut = reader->text.size + i + 1;
    }
    reader->text.heap = reader->out->heap;
    output_raw(&reader->text, text.start, text.size);
    if (reader->text.failed)
        return error_out_of_memory(error);
    return cut == 0 || parse_until(reader, cut, error);
}

bool json_reader_finish(JsonReader *reader, Error *error) {
    size_t size = reader->text.size;
    // The space ends a last number.
    if (!json_reader_feed(reader, bytes_of(" "), error) || !parse_until(reader, size + 1, error))
        return false;
    if (reader->open[0].count == 0 || reader->in_string)
        return json_fail_at(output_bytes(&reader->text), size, "the text ends too soon", error);
    json_reader_free(reader);
    return true;
}

void json_reader_free(JsonReader *reader) {
    output_free(&reader->text);
    for (size_t i = 0; i < COUNT_OF(reader->yajl_blocks); i++) {
        heap_free(reader->yajl_blocks[i]);
        reader->yajl_blocks[i] = NULL;
    }
}
