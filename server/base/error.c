#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A message cut at the buffer's end must stay valid UTF-8, or clients could not decode it.
static void drop_split_character(char *text) {
    size_t end = strlen(text);
    while (end > 0 && ((unsigned char)text[end - 1] & 0xc0) == 0x80)
        end--;
    if (end > 0 && (unsigned char)text[end - 1] >= 0xc0)
        text[end - 1] = '\0';
}

static void append_formatted(Error *error, const char *format, va_list arguments) {
    size_t used = strlen(error->message);
    size_t room = sizeof error->message - used;
    if (vsnprintf(error->message + used, room, format, arguments) >= (int)room)
        drop_split_character(error->message);
}

__attribute__((format(printf, 2, 3))) static void append(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_formatted(error, format, arguments);
    va_end(arguments);
}

void error_write(Error *error, ErrorCode code, const char *format, ...) {
    Error written = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    append_formatted(&written, format, arguments);
    va_end(arguments);
    *error = written;
}

void error_prepend(Error *error, const char *format, ...) {
    Error longer = *error;
    longer.message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append_formatted(&longer, format, arguments);
    va_end(arguments);
    if (longer.private_from > 0)
        longer.private_from += (uint16_t)strlen(longer.message);
    append(&longer, "%s", error->message);
    *error = longer;
}

void error_write_out_of_memory(Error *error) {
    *error = (Error){.code = ERROR_LIMIT, .out_of_memory = true, .message = "out of memory"};
}

void error_conceal(Error *error) {
    if (error->private_from == 0 || error->private_from >= sizeof error->message)
        return;
    error->message[error->private_from] = '\0';
    append(error, ": room.call was refused, and a token with a view is not told why");
}

const char *error_code_text(ErrorCode code) {
    switch (code) {
#define X(name, number, text)                                                                      \
    case name:                                                                                     \
        return text;
        ERROR_CODES(X)
#undef X
    default:
        return "no error";
    }
}
