#include "cli/recording_io.h"

#include "cli/input.h"
#include "recording/block.h"
#include "rpc/json.h"

#include <errno.h>
#include <stdio.h>

enum {
    TEXT_LINE_MAX_BYTES = 600,
};

bool recording_load(const char *path, Output *file, Error *error) {
    return input_read_file(path, SIZE_MAX, file, error) &&
           (recording_has_magic(output_bytes(file)) ||
            error_set(error, ERROR_INVALID, "%s: not a Ledge recording", path));
}

static bool is_plain_text(const Value *value) {
    if (value->type != MSGPACK_OBJECT_STR)
        return false;
    for (uint32_t i = 0; i < value->via.str.size; i++)
        if (value->via.str.ptr[i] < ' ' || value->via.str.ptr[i] > '~')
            return false;
    return true;
}

static void write_line(Output *text, const msgpack_object_kv *pair) {
    size_t start = text->size;
    output_raw(text, pair->key.via.str.ptr, pair->key.via.str.size);
    output_raw(text, ": ", 2);
    if (is_plain_text(&pair->val))
        output_raw(text, pair->val.via.str.ptr, pair->val.via.str.size);
    else
        json_write(text, &pair->val);
    if (text->size - start > TEXT_LINE_MAX_BYTES) {
        text->size = start + TEXT_LINE_MAX_BYTES;
        while ((text->bytes[text->size] & 0xc0) == 0x80)
            text->size--;
        const char *note = "... (--json shows all)";
        output_raw(text, note, strlen(note));
    }
    output_raw(text, "\n", 1);
}

bool print_report(const Output *map, bool as_json, Error *error) {
    Document document;
    if (map->failed)
        return error_out_of_memory(error);
    if (!document_from_msgpack(&document, output_bytes(map), map->heap, error))
        return false;
    Output text = {.heap = map->heap};
    if (as_json) {
        json_write(&text, &document.value);
        output_raw(&text, "\n", 1);
    }
    for (uint32_t i = 0; !as_json && i < document.value.via.map.size; i++)
        write_line(&text, &document.value.via.map.ptr[i]);
    bool printed = !text.failed || error_out_of_memory(error);
    if (printed && fwrite(text.bytes, 1, text.size, stdout) != text.size)
        printed = error_set(error, ERROR_UNAVAILABLE, "cannot print: %s", strerror(errno));
    output_free(&text);
    document_free(&document);
    return printed;
}

ExitStatus complain_about(const char *path, const Error *error) {
    ExitStatus status = error->code == ERROR_DAMAGED ? EXIT_CHECK_FAILED : EXIT_BAD_USAGE;
    bool names_path =
        strncmp(error->message, path, strlen(path)) == 0 && error->message[strlen(path)] == ':';
    return names_path ? complain(status, "%s", error->message)
                      : complain(status, "%s: %s", path, error->message);
}

ExitStatus finish_printing(ExitStatus status) {
    return fflush(stdout) == 0 ? status
                               : complain(EXIT_BAD_USAGE, "cannot print: %s", strerror(errno));
}
