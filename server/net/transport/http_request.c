#include "net/transport/http_request.h"

#include "net/http_library.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *const HEADER_NAMES[HEADER_COUNT] = {
    "host", "origin", "upgrade", "sec-websocket-key", "sec-websocket-version"};

typedef struct RequestReader {
    HttpRequest *request;
    Bytes *value; // where the value of the header just named goes, or NULL
    bool is_complete;
} RequestReader;

bool bytes_equal_any_case(Bytes a, Bytes b) {
    return a.size == b.size && (a.size == 0 || strncasecmp(a.start, b.start, a.size) == 0);
}

static Bytes bytes_before(Bytes bytes, char stop) {
    const char *found = bytes.size > 0 ? memchr(bytes.start, stop, bytes.size) : NULL;
    return (Bytes){bytes.start, found ? (size_t)(found - bytes.start) : bytes.size};
}

static Bytes bytes_trimmed(Bytes bytes, const char *unwanted) {
    while (bytes.size > 0 && strchr(unwanted, bytes.start[0]))
        bytes = (Bytes){bytes.start + 1, bytes.size - 1};
    while (bytes.size > 0 && strchr(unwanted, bytes.start[bytes.size - 1]))
        bytes.size--;
    return bytes;
}

static int on_url(HttpParser *parser, const char *start, size_t size) {
    ((RequestReader *)parser->data)->request->path = bytes_before((Bytes){start, size}, '?');
    return 0;
}

static int on_header_name(HttpParser *parser, const char *start, size_t size) {
    RequestReader *reader = parser->data;
    reader->value = NULL;
    for (HttpHeader header = 0; header < HEADER_COUNT; header++)
        if (bytes_equal_any_case((Bytes){start, size}, bytes_of(HEADER_NAMES[header])))
            reader->value = &reader->request->headers[header];
    return 0;
}

static int on_header_value(HttpParser *parser, const char *start, size_t size) {
    Bytes *value = ((RequestReader *)parser->data)->value;
    if (value && value->start)
        return -1;
    if (value)
        *value = bytes_trimmed((Bytes){start, size}, " \t");
    return 0;
}

static int on_head_end(HttpParser *parser) {
    ((RequestReader *)parser->data)->is_complete = true;
    return 0;
}

bool http_request_read(HttpRequest *request, Bytes head) {
    static const HttpCallbacks callbacks = {.on_url = on_url,
                                            .on_header_field = on_header_name,
                                            .on_header_value = on_header_value,
                                            .on_headers_complete = on_head_end};
    *request = (HttpRequest){0};
    RequestReader reader = {.request = request};
    HttpParser parser;
    http_parse(&parser, HTTP_REQUEST, &callbacks, &reader, head);
    request->is_get = parser.method == HTTP_GET;
    request->is_head = parser.method == HTTP_HEAD;
    return reader.is_complete;
}

static Bytes as_it_is(Bytes text) {
    return text;
}

// "https://example.com:8443" gives "example.com:8443".
static Bytes authority_of(Bytes origin) {
    size_t skipped = bytes_before(origin, '/').size + 2;
    return skipped <= origin.size ? (Bytes){origin.start + skipped, origin.size - skipped}
                                  : (Bytes){0};
}

static Bytes without_port(Bytes authority) {
    if (authority.size > 0 && authority.start[0] == '[')
        return bytes_before((Bytes){authority.start + 1, authority.size - 1}, ']');
    return bytes_before(authority, ':');
}

static Bytes host_of(Bytes origin) {
    return without_port(authority_of(origin));
}

static bool is_listed(Bytes wanted, const char *list, Bytes (*part_of)(Bytes entry)) {
    while (*list) {
        size_t length = strcspn(list, ",");
        Bytes part = part_of(bytes_trimmed((Bytes){list, length}, " /"));
        if (bytes_equal(part, "*") || (part.size > 0 && bytes_equal_any_case(part, wanted)))
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

static bool is_ip_address(Bytes host) {
    char text[INET6_ADDRSTRLEN + 1];
    struct in6_addr address;
    snprintf(text, sizeof text, "%.*s", (int)host.size, host.start);
    return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

bool http_request_has_known_host(const HttpRequest *request, const char *hosts,
                                 const char *origins) {
    // Every browser sends one, and some health checkers do not.
    if (!request->headers[HEADER_HOST].start)
        return true;
    Bytes host = without_port(request->headers[HEADER_HOST]);
    return is_ip_address(host) || bytes_equal_any_case(host, bytes_of("localhost")) ||
           is_listed(host, hosts, without_port) || is_listed(host, origins, host_of);
}

bool http_request_has_known_origin(const HttpRequest *request, const char *origins) {
    Bytes origin = request->headers[HEADER_ORIGIN];
    Bytes host = request->headers[HEADER_HOST];
    return !origin.start || (host.size > 0 && bytes_equal_any_case(authority_of(origin), host)) ||
           is_listed(origin, origins, as_it_is);
}
