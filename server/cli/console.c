#include "cli/console.h"

#include "rpc/json/json.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

enum {
    TEXT_LINE_MAX_BYTES = 600,
};

ExitStatus report_error(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ledge: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

bool print_text(FILE *stream, Output *text, Error *error) {
    bool printed = !text->failed || error_out_of_memory(error);
    if (printed && text->size > 0 &&
        (fwrite(text->bytes, 1, text->size, stream) != text->size || fflush(stream) != 0))
        printed = error_set(error, ERROR_UNAVAILABLE, "cannot print: %s", strerror(errno));
    output_free(text);
    return printed;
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
    if (!text->failed && text->size - start > TEXT_LINE_MAX_BYTES) {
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
    document_free(&document);
    return print_text(stdout, &text, error);
}

static void exit_at_once(int signal_number __attribute__((unused))) {
    _exit(EXIT_OK);
}

void exit_quietly_on(int signal_number) {
    signal(signal_number, exit_at_once);
}
