#include "cli/file_references.h"

#include "cli/input.h"
#include "cli/lookup.h"
#include "cli/references.h"
#include "cli/text_encoding.h"

enum {
    FILE_MAX_BYTES = 64 << 20,
};

static bool check_utf8(Bytes text, Error *error) {
    for (size_t start = 0, line = 1; start < text.size; line++) {
        const char *end = memchr(text.start + start, '\n', text.size - start);
        size_t size = end ? (size_t)(end - text.start) - start : text.size - start;
        if (!bytes_are_utf8((Bytes){text.start + start, size}))
            return error_set(error, ERROR_INVALID, "line %zu is not UTF-8", line);
        start += size + 1;
    }
    return true;
}

static bool write_file(const void *origin, const Value *name, Output *out, Error *error) {
    char path[PATH_MAX];
    Output saved = {.heap = out->heap};
    Output text = {.heap = out->heap};
    bool read = input_resolve_path(text_or_empty(name), origin, path, error) &&
                input_read_file(path, FILE_MAX_BYTES, &saved, error) &&
                ((text_decode(output_bytes(&saved), &text, error) &&
                  check_utf8(output_bytes(&text), error)) ||
                 error_prefix(error, "%s: ", path));
    if (read)
        output_text(out, output_bytes(&text));
    output_free(&saved);
    output_free(&text);
    return read || error_prefix(error, FILE_REFERENCE_KEY ": ");
}

static bool write_bytes(const void *origin, const Value *name, Output *out, Error *error) {
    char path[PATH_MAX];
    Output saved = {.heap = out->heap};
    bool read = input_resolve_path(text_or_empty(name), origin, path, error) &&
                input_read_file(path, FILE_MAX_BYTES, &saved, error);
    if (read)
        output_bin(out, output_bytes(&saved));
    output_free(&saved);
    return read || error_prefix(error, BYTES_REFERENCE_KEY ": ");
}

static bool fill_in(Document *document, const Replacer *replacer, Error *error) {
    Output out = {.heap = document->bytes.heap};
    bool filled = references_replace(&document->value, replacer, &out, error) &&
                  (!out.failed || error_out_of_memory(error));
    if (filled) {
        document_free(document);
        filled = document_from_msgpack(document, output_bytes(&out), out.heap, error);
    }
    output_free(&out);
    return filled;
}

bool file_references_fill_in(Document *document, const char *origin, Error *error) {
    return fill_in(document, &(Replacer){FILE_REFERENCE_KEY, write_file, origin}, error) &&
           fill_in(document, &(Replacer){BYTES_REFERENCE_KEY, write_bytes, origin}, error);
}
