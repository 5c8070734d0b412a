#include "cli/text_encoding.h"

#include "rpc/json/json.h"

#include <iconv.h>

// Returns NULL for UTF-8. JSON and Lua start with an ASCII character, so without a byte order mark
// the place of the zero byte gives the byte order.
static const char *utf16_kind(Bytes source) {
    if (source.size < 2)
        return NULL;
    if (memcmp(source.start, "\xff\xfe", 2) == 0 || source.start[1] == 0)
        return "UTF-16LE";
    return memcmp(source.start, "\xfe\xff", 2) == 0 || source.start[0] == 0 ? "UTF-16BE" : NULL;
}

bool text_is_utf16(Bytes source) {
    return utf16_kind(source) != NULL;
}

static bool decode_utf16(Bytes source, const char *kind, Output *text, Error *error) {
    size_t room = source.size / 2 * 3;
    char *to = (char *)output_extend(text, room);
    if (!to)
        return error_out_of_memory(error);
    iconv_t converter = iconv_open("UTF-8", kind);
    if ((intptr_t)converter == -1)
        return error_set(error, ERROR_UNAVAILABLE, "this system cannot read %s", kind);
    char *from = (char *)source.start;
    iconv(converter, &from, &source.size, &to, &room);
    iconv_close(converter);
    text->size -= room;
    if (source.size == 0)
        return true;
    output_raw(text, "?", 1); // stands for the bad character, so that its column is counted
    return json_fail_at(output_bytes(text), text->size, "not valid UTF-16", error);
}

bool text_decode(Bytes source, Output *text, Error *error) {
    const char *kind = utf16_kind(source);
    if (!kind)
        output_raw(text, source.start, source.size);
    else if (!decode_utf16(source, kind, text, error))
        return false;
    if (text->failed)
        return error_out_of_memory(error);
    if (text->size >= 3 && memcmp(text->bytes, "\xef\xbb\xbf", 3) == 0)
        memmove(text->bytes, text->bytes + 3, text->size -= 3);
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        uint8_t byte = text->bytes[i];
        if (byte != '\r' || i + 1 == text->size || text->bytes[i + 1] != '\n')
            text->bytes[kept++] = byte == '\r' ? '\n' : byte;
    }
    text->size = kept;
    return true;
}
