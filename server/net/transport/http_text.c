#include "net/transport/http_text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool bytes_equal_any_case(Bytes a, Bytes b) {
    return a.size == b.size && (a.size == 0 || strncasecmp(a.start, b.start, a.size) == 0);
}

Bytes bytes_before(Bytes bytes, char stop) {
    const char *found = bytes.size > 0 ? memchr(bytes.start, stop, bytes.size) : NULL;
    return (Bytes){bytes.start, found ? (size_t)(found - bytes.start) : bytes.size};
}

Bytes bytes_trimmed(Bytes bytes, const char *unwanted) {
    while (bytes.size > 0 && strchr(unwanted, bytes.start[0]))
        bytes = (Bytes){bytes.start + 1, bytes.size - 1};
    while (bytes.size > 0 && strchr(unwanted, bytes.start[bytes.size - 1]))
        bytes.size--;
    return bytes;
}

static Bytes bytes_from(Bytes bytes, size_t offset) {
    return (Bytes){bytes.start + offset, bytes.size - offset};
}

size_t bytes_span_alphanumeric(Bytes bytes, const char *others) {
    size_t size = 0;
    while (size < bytes.size && bytes.start[size] &&
           (isalnum((unsigned char)bytes.start[size]) || strchr(others, bytes.start[size])))
        size++;
    return size;
}

Bytes list_take_item(Bytes *list) {
    Bytes item = bytes_before(*list, ',');
    *list = bytes_from(*list, item.size + (item.size < list->size));
    return bytes_trimmed(item, " \t");
}

bool list_has_item(Bytes list, const char *item) {
    while (list.size > 0)
        if (bytes_equal_any_case(list_take_item(&list), bytes_of(item)))
            return true;
    return false;
}

Bytes url_authority(Bytes url) {
    size_t scheme_size = bytes_span_alphanumeric(url, "+-.");
    if (url.size < scheme_size + 3 || memcmp(url.start + scheme_size, "://", 3) != 0)
        return (Bytes){0};
    return bytes_before(bytes_from(url, scheme_size + 3), '/');
}

static bool is_bracketed(Bytes authority) {
    return authority.size > 0 && authority.start[0] == '[';
}

Bytes authority_host(Bytes authority) {
    return is_bracketed(authority) ? bytes_before(bytes_from(authority, 1), ']')
                                   : bytes_before(authority, ':');
}

bool authority_is_valid(Bytes authority) {
    Bytes host = authority_host(authority);
    size_t port = host.size + (is_bracketed(authority) ? 2 : 0);
    if (port > authority.size || bytes_span_alphanumeric(host, "-._~%!$&'()*+,;=:") < host.size)
        return false;
    for (size_t i = port; i < authority.size; i++)
        if (i == port ? authority.start[i] != ':' : !isdigit((unsigned char)authority.start[i]))
            return false;
    return true;
}
