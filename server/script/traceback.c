#include "script/traceback.h"

#include "codec/value.h"

#include <stdio.h>
#include <string.h>

enum {
    CAUSE_BYTES = 200, // the rest of a message is for the callers
    SHOWN_FRAMES = 6,
    SEARCHED_LEVELS = 16,
    UTF8_MAX_BYTES = 4,
};

size_t printable_copy(char *copy, size_t capacity, const char *text, size_t size) {
    size_t done = 0;
    while (done < size) {
        size_t length = 1;
        while (length <= UTF8_MAX_BYTES &&
               (length > size - done || !bytes_are_utf8((Bytes){text + done, length})))
            length++;
        bool is_valid = length <= UTF8_MAX_BYTES && text[done] != '\0';
        length = is_valid ? length : 1;
        if (done + length >= capacity)
            break;
        memcpy(copy + done, is_valid ? text + done : "?", length);
        done += length;
    }
    copy[done] = '\0';
    return done;
}

static void append_text(Error *error, const char *before, const char *text) {
    error_write(error, error->code, "%s%s%s", error->message, before, text);
}

static void append_frame(Error *error, const lua_Debug *frame, int shown) {
    char line[32];
    snprintf(line, sizeof line, "from line %d", frame->currentline);
    if (shown > 0)
        append_text(error, error->message[0] ? ", " : "", line);
    if (frame->name && frame->namewhat[0] != '\0')
        append_text(error, shown > 0 ? " in " : "in ", bytes_excerpt(bytes_of(frame->name)).text);
}

void traceback_write(lua_State *lua, Error *error) {
    char cause[CAUSE_BYTES];
    size_t size = 0;
    const char *text = lua_type(lua, 1) == LUA_TSTRING ? lua_tolstring(lua, 1, &size) : "";
    printable_copy(cause, sizeof cause, text, size);

    Error frames = {0};
    int line = 0;
    int shown = 0;
    lua_Debug frame;
    for (int level = 1; level < SEARCHED_LEVELS && lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "ln", &frame);
        if (frame.currentline < 0 || shown == SHOWN_FRAMES)
            continue;
        line = shown == 0 ? frame.currentline : line;
        append_frame(&frames, &frame, shown++);
    }

    const char *name = &CHUNK_NAME[1];
    size_t name_size = strlen(name);
    if (strncmp(cause, name, name_size) == 0 && cause[name_size] == ':')
        error_write(error, ERROR_STATE, "%s", cause);
    else if (line > 0)
        error_write(error, ERROR_STATE, "%s:%d: %s", name, line, cause);
    else
        error_write(error, ERROR_STATE, "%s: %s", name, cause);
    if (frames.message[0])
        error_write(error, ERROR_STATE, "%s (%s)", error->message, frames.message);
}
