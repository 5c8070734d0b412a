#include "room/room_name.h"

#include <string.h>

static bool is_name_character(char character, bool is_first) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_' ||
           (!is_first && (character == '.' || character == '-'));
}

bool room_name_read(const Value *value, RoomName *name, Error *error) {
    Bytes text;
    if (!value_text(value, &text, error))
        return false;
    bool valid = text.size > 0 && text.size <= ROOM_NAME_MAX_BYTES;
    for (size_t i = 0; valid && i < text.size; i++)
        valid = is_name_character(text.start[i], i == 0);
    if (!valid)
        return value_fail(error,
                          "must be 1 to %d characters from A-Za-z0-9_.-, not starting with . or -",
                          ROOM_NAME_MAX_BYTES);
    *name = (RoomName){0};
    memcpy(name->text, text.start, text.size);
    return true;
}
