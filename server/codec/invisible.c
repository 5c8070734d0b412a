#include "codec/invisible.h"

#include "base/array.h"

const char *invisible_character_name(uint32_t code) {
    static const struct {
        uint32_t first, last;
        const char *name;
    } ranges[] = {
        {'\t', '\t', "tab"},
        {'\n', '\n', "line break"},
        {0x00, 0x1f, "control character"},
        {0x7f, 0x9f, "control character"},
        {0xa0, 0xa0, "no-break space"},
        {0xad, 0xad, "soft hyphen"},
        {0x2000, 0x200a, "typographic space"},
        {0x200b, 0x200b, "zero-width space"},
        {0x200c, 0x200d, "zero-width joiner or non-joiner"},
        {0x200e, 0x200f, "direction mark"},
        {0x2028, 0x2029, "line or paragraph separator"},
        {0x202a, 0x202e, "direction mark"},
        {0x202f, 0x202f, "narrow no-break space"},
        {0x205f, 0x205f, "typographic space"},
        {0x2060, 0x2064, "word joiner"},
        {0x2066, 0x2069, "direction mark"},
        {0x3000, 0x3000, "ideographic space"},
        {0xfeff, 0xfeff, "byte order mark"},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].name;
    return NULL;
}
