// string.format, with the conversions that every C library prints alike.
#include "script/library/library.h"

#include <stdio.h>
#include <string.h>

enum {
    CONVERSION_WORK = 60,
    FLAGS_MAX = 5,
    NUMBER_MAX_BYTES = 420, // %99.99f of the largest double
};

typedef struct Conversion {
    char flags[FLAGS_MAX + 1];
    int width, precision; // the precision is -1 if it is not given
    char letter;
} Conversion;

static int read_two_digits(const char **at) {
    int number = 0;
    for (int i = 0; i < 2 && **at >= '0' && **at <= '9'; i++)
        number = 10 * number + *(*at)++ - '0';
    return number;
}

// NULL if the letter is no conversion. C leaves other flags undefined.
static const char *flags_allowed_with(char letter) {
    static const char *const groups[][2] = {
        {"cs", "-"}, {"di", "-+ 0"}, {"oxX", "-#0"}, {"eEfgG", "-+ #0"}};
    for (size_t i = 0; letter != '\0' && i < COUNT_OF(groups); i++)
        if (strchr(groups[i][0], letter))
            return groups[i][1];
    return NULL;
}

// Reads what follows a '%'. Lua's strings are terminated, so it cannot pass the end.
static const char *read_conversion(lua_State *lua, const char *at, Conversion *conversion) {
    *conversion = (Conversion){.precision = -1};
    for (size_t i = 0; i < FLAGS_MAX && *at != '\0' && strchr("-+ #0", *at); i++)
        conversion->flags[i] = *at++;
    conversion->width = read_two_digits(&at);
    if (*at == '.') {
        at++;
        conversion->precision = read_two_digits(&at);
    }
    conversion->letter = *at;
    const char *allowed = flags_allowed_with(*at);
    if (!allowed || conversion->flags[strspn(conversion->flags, allowed)] != '\0')
        luaL_error(lua, "invalid conversion to 'format'");
    return at + 1;
}

static void add_padded(luaL_Buffer *buffer, const Conversion *conversion, Bytes text) {
    bool pads_after = strchr(conversion->flags, '-');
    if (pads_after)
        add_text(buffer, text);
    for (size_t size = text.size; size < (size_t)conversion->width; size++)
        add_text(buffer, (Bytes){" ", 1});
    if (!pads_after)
        add_text(buffer, text);
}

static void add_number(luaL_Buffer *buffer, const Conversion *conversion, int index) {
    lua_State *lua = buffer->L;
    luaL_checktype(lua, index, LUA_TNUMBER);
    bool is_real = strchr("eEfgG", conversion->letter);
    if (is_real && isnan(lua_tonumber(lua, index))) {
        add_padded(buffer, conversion, bytes_of("nan"));
        return;
    }
    char format[16];
    char text[NUMBER_MAX_BYTES];
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_real ? "" : "ll",
             conversion->letter);
    int width = conversion->width;
    int precision = conversion->precision;
    if (is_real)
        snprintf(text, sizeof text, format, width, precision, lua_tonumber(lua, index));
    else
        snprintf(text, sizeof text, format, width, precision,
                 (long long)luaL_checkinteger(lua, index));
    sandbox_charge(lua, 2 * strlen(text));
    add_text(buffer, bytes_of(text));
}

static void add_conversion(luaL_Buffer *buffer, const Conversion *conversion, int index) {
    if (conversion->letter == 'c') {
        char byte = (char)luaL_checkinteger(buffer->L, index);
        add_padded(buffer, conversion, (Bytes){&byte, 1});
    } else if (conversion->letter == 's') {
        Bytes text = to_text(buffer->L, index);
        if (conversion->precision >= 0 && (size_t)conversion->precision < text.size)
            text.size = (size_t)conversion->precision;
        add_padded(buffer, conversion, text);
    } else {
        add_number(buffer, conversion, index);
    }
}

int string_format(lua_State *lua) {
    int count = lua_gettop(lua);
    Bytes format = check_text(lua, 1);
    sandbox_charge(lua, format.size);
    luaL_Buffer buffer;
    luaL_buffinit(lua, &buffer);
    int index = 1;
    for (const char *at = format.start; at < format.start + format.size;) {
        if (*at != '%' || *++at == '%') {
            add_text(&buffer, (Bytes){at++, 1});
            continue;
        }
        Conversion conversion;
        at = read_conversion(lua, at, &conversion);
        index++;
        luaL_argcheck(lua, index <= count, index, "no value");
        sandbox_charge(lua, CONVERSION_WORK);
        add_conversion(&buffer, &conversion, index);
    }
    luaL_pushresult(&buffer);
    return 1;
}
