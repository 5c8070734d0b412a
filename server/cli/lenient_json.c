// The text is converted to UTF-8, and its comments and trailing commas are overwritten with spaces.
// The strict parser then reads it, and the lines and columns in its errors match the user's file.
#include "cli/lenient_json.h"

#include "cli/text_encoding.h"

#include <ctype.h>

static bool has_at(const Output *text, size_t offset, const char *word) {
    return text->size - offset >= strlen(word) && !memcmp(text->bytes + offset, word, strlen(word));
}

// Blanks the comment that opens at `*offset`, and moves past it. A character of several bytes
// becomes as many spaces.
static bool blank_comment(Output *text, size_t *offset, Error *error) {
    bool is_block = has_at(text, *offset, "/*");
    const char *closer = is_block ? "*/" : "\n";
    size_t end = *offset + 2;
    while (end < text->size && !has_at(text, end, closer))
        end++;
    if (is_block && end == text->size)
        return json_fail_at(output_bytes(text), *offset + 1, "this comment is never closed", error);
    for (end += is_block ? 2 : 0; *offset < end; ++*offset)
        if (text->bytes[*offset] != '\n')
            text->bytes[*offset] = ' ';
    return true;
}

static bool make_strict(Output *text, Error *error) {
    uint8_t *comma = NULL; // the last thing seen, if it is a comma that follows a value
    bool after_value = false;
    for (size_t offset = 0; offset < text->size;) {
        uint8_t *byte = &text->bytes[offset];
        if (has_at(text, offset, "//") || has_at(text, offset, "/*")) {
            if (!blank_comment(text, &offset, error))
                return false;
            continue;
        }
        offset = *byte == '"' ? json_skip_string(output_bytes(text), offset) : offset + 1;
        if (isspace(*byte))
            continue;
        if (comma && (*byte == ']' || *byte == '}'))
            *comma = ' ';
        comma = *byte == ',' && after_value ? byte : NULL;
        after_value = !strchr("[{,:", *byte);
    }
    return true;
}

bool lenient_json_make_strict(Bytes source, Output *text, Error *error) {
    return text_decode(source, text, error) && make_strict(text, error);
}

bool document_from_lenient_json(Document *document, Bytes source, Heap *heap, Error *error) {
    Output text = {.heap = heap};
    bool read = lenient_json_make_strict(source, &text, error) &&
                document_from_json(document, output_bytes(&text), heap, error);
    output_free(&text);
    return read;
}

bool lenient_json_find_listed_maps(Bytes source, Heap *heap, U32Array *lines, Error *error) {
    Output text = {.heap = heap};
    bool found = lenient_json_make_strict(source, &text, error);
    uint32_t line = 1;
    int depth = 0;
    bool is_in_list = false;
    for (size_t offset = 0; found && offset < text.size;) {
        uint8_t byte = text.bytes[offset];
        if (depth == 1)
            is_in_list = byte == '[';
        if (depth == 2 && is_in_list && byte == '{')
            found = array_push(heap, lines, line) || error_out_of_memory(error);
        line += byte == '\n';
        depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
        offset = byte == '"' ? json_skip_string(output_bytes(&text), offset) : offset + 1;
    }
    output_free(&text);
    return found;
}
