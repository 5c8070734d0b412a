// Lua offers no hook for `#` on a plain table, or for `^` and `..` on numbers, and it folds `2 ^ x`
// through the C library while compiling. It does call a metamethod when an operand is a boolean. So
// each operator gets one:
//
//     #t  becomes  false^t        a^b  becomes  a^true^b        a..b  becomes  a>>true<<b
//                                 a^2  becomes  a^true
//
// `^` groups to the right and binds tighter than `#`, and the shifts rank next below `..`, whose
// grouping makes no difference. So precedence is kept without parsing: all that is needed is to
// know tokens from comments, strings and numerals. `a..true..b` would be plainer, but Debian's
// Lua 5.4.4 goes on with a freed stack if the stack grows during a __concat metamethod.
#include "script/rewrite.h"

typedef struct Lexer {
    const char *at, *end;
} Lexer;

static char peek(const Lexer *lexer, size_t ahead) {
    return (size_t)(lexer->end - lexer->at) > ahead ? lexer->at[ahead] : '\0';
}

static bool skip_text(Lexer *lexer, const char *text) {
    size_t size = strlen(text);
    bool is_next = (size_t)(lexer->end - lexer->at) >= size && memcmp(lexer->at, text, size) == 0;
    lexer->at += is_next ? size : 0;
    return is_next;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c) {
    return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

static void skip_line(Lexer *lexer) {
    while (lexer->at < lexer->end && *lexer->at != '\n' && *lexer->at != '\r')
        lexer->at++;
}

// The size of "[==[" or "]==]" if one is next, and otherwise 0.
static size_t long_bracket_size(const Lexer *lexer, char bracket) {
    if (peek(lexer, 0) != bracket)
        return 0;
    size_t size = 1;
    while (peek(lexer, size) == '=')
        size++;
    return peek(lexer, size) == bracket ? size + 1 : 0;
}

static bool skip_long_string(Lexer *lexer) {
    size_t size = long_bracket_size(lexer, '[');
    if (size == 0)
        return false;
    lexer->at += size;
    while (lexer->at < lexer->end && long_bracket_size(lexer, ']') != size)
        lexer->at++;
    lexer->at += lexer->at < lexer->end ? size : 0;
    return true;
}

static void skip_short_string(Lexer *lexer) {
    char quote = *lexer->at++;
    while (lexer->at < lexer->end && *lexer->at != quote)
        lexer->at += *lexer->at == '\\' && lexer->end - lexer->at > 1 ? 2 : 1;
    lexer->at += lexer->at < lexer->end;
}

// As in Lua, a numeral takes every dot that touches it. The sign of an exponent may end it here,
// since what follows is then read as another numeral.
static void skip_numeral(Lexer *lexer) {
    while (is_name_part(peek(lexer, 0)) || peek(lexer, 0) == '.')
        lexer->at++;
}

// After a `^`: moves past an exponent of just 2, which is by far the commonest.
static bool skip_square(Lexer *lexer) {
    Lexer ahead = *lexer;
    skip_text(&ahead, " ");
    if (!skip_text(&ahead, "2") || is_name_part(peek(&ahead, 0)) || peek(&ahead, 0) == '.')
        return false;
    Lexer after = ahead;
    while (peek(&after, 0) != '\0' && strchr(" \t\v\f\r\n", *after.at))
        after.at++;
    if (skip_text(&after, "^") || skip_text(&after, "--"))
        return false;
    *lexer = ahead;
    return true;
}

// Moves past one token, and returns what replaces it, or NULL.
static const char *next_token(Lexer *lexer) {
    char first = *lexer->at;
    if (skip_text(lexer, "--")) {
        if (!skip_long_string(lexer))
            skip_line(lexer);
    } else if (first == '"' || first == '\'') {
        skip_short_string(lexer);
    } else if (is_digit(first) || (first == '.' && is_digit(peek(lexer, 1)))) {
        skip_numeral(lexer);
    } else if (is_name_part(first)) {
        while (is_name_part(peek(lexer, 0)))
            lexer->at++;
    } else if (!skip_long_string(lexer) && !skip_text(lexer, "...")) {
        if (skip_text(lexer, ".."))
            return " >>true<< ";
        lexer->at++;
        if (first == '#')
            return " false^";
        if (first == '^')
            return skip_square(lexer) ? "^true " : "^true^";
    }
    return NULL;
}

Bytes rewrite_skip_preamble(Bytes source) {
    Lexer lexer = {source.start, source.start + source.size};
    skip_text(&lexer, "\xef\xbb\xbf");
    if (peek(&lexer, 0) == '#')
        skip_line(&lexer);
    return (Bytes){lexer.at, (size_t)(lexer.end - lexer.at)};
}

static int line_of(Bytes source, const char *place) {
    int line = 1;
    for (const char *at = source.start; at < place; at++)
        line += *at == '\n';
    return line;
}

bool rewrite_operators(Bytes source, Output *out, Error *error) {
    Lexer lexer = {source.start, source.start + source.size};
    const char *uncopied = source.start;
    while (lexer.at < lexer.end) {
        const char *start = lexer.at;
        const char *replacement = next_token(&lexer);
        // Lua up to 5.4.4 compiles a constant _ENV into code that reads out of bounds.
        if (*start == '_' && bytes_equal((Bytes){start, (size_t)(lexer.at - start)}, "_ENV"))
            return error_set(error, ERROR_INVALID, "script:%d: _ENV is not available",
                             line_of(source, start));
        if (!replacement)
            continue;
        output_raw(out, uncopied, (size_t)(start - uncopied));
        output_raw(out, replacement, strlen(replacement));
        uncopied = lexer.at;
    }
    output_raw(out, uncopied, (size_t)(lexer.end - uncopied));
    return !out->failed || error_out_of_memory(error);
}
