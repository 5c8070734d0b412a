#include "net/transport/http_request.h"

#include "net/http_library.h"
#include "net/transport/http_text.h"

#include <string.h>

// Besides letters and digits. From RFC 9110, section 5.6.2.
#define TOKEN_MARKS "!#$%&'*+-.^_`|~"

static const char *const HEADER_NAMES[HEADER_COUNT] = {"host", "origin", "sec-websocket-key",
                                                       "sec-websocket-version"};

// The head is parsed in one piece, so each callback gets the whole of its name or value.
typedef struct RequestReader {
    HttpRequest *request;
    Bytes target, name;
    bool is_complete;
} RequestReader;

static int on_url(HttpParser *parser, const char *start, size_t size) {
    ((RequestReader *)parser->data)->target = bytes_before((Bytes){start, size}, '?');
    return 0;
}

// http-parser allows spaces in a name.
static int on_header_name(HttpParser *parser, const char *start, size_t size) {
    RequestReader *reader = parser->data;
    reader->name = (Bytes){start, size};
    return bytes_span_alphanumeric(reader->name, TOKEN_MARKS) == size ? 0 : -1;
}

static bool is_named(const RequestReader *reader, const char *name) {
    return bytes_equal_any_case(reader->name, bytes_of(name));
}

static int on_header_value(HttpParser *parser, const char *start, size_t size) {
    const RequestReader *reader = parser->data;
    HttpRequest *request = reader->request;
    Bytes value = bytes_trimmed((Bytes){start, size}, " \t");
    request->upgrades_to_websocket |=
        is_named(reader, "upgrade") && list_has_item(value, "websocket");
    request->connection_upgrades |=
        is_named(reader, "connection") && list_has_item(value, "upgrade");
    request->expects_continue |= is_named(reader, "expect") && list_has_item(value, "100-continue");
    request->needs_entity_tag |= is_named(reader, "if-match") && !bytes_equal(value, "*");
    request->needs_absence |= is_named(reader, "if-none-match") && bytes_equal(value, "*");
    request->has_content |= is_named(reader, "transfer-encoding") ||
                            (is_named(reader, "content-length") && parser->content_length > 0);
    for (HttpHeader header = 0; header < HEADER_COUNT; header++) {
        if (!is_named(reader, HEADER_NAMES[header]))
            continue;
        if (request->headers[header].start)
            return -1;
        request->headers[header] = value;
    }
    return 0;
}

static int on_head_end(HttpParser *parser) {
    ((RequestReader *)parser->data)->is_complete = true;
    return 0;
}

// Finds a folded line or a carriage return by itself. A proxy may read either differently from the
// parser, so RFC 9112 has a server refuse them (sections 2.2 and 5.2).
static bool has_ambiguous_line(Bytes head) {
    for (size_t i = 0; i + 1 < head.size; i++) {
        char next = head.start[i + 1];
        if (head.start[i] == '\n' ? next == ' ' || next == '\t'
                                  : head.start[i] == '\r' && next != '\n')
            return true;
    }
    return false;
}

// The parser knows a fixed list of methods, and takes any other for a syntax error.
static bool has_request_line(Bytes head) {
    Bytes line = bytes_before(head, '\n');
    size_t method_size = bytes_span_alphanumeric(line, TOKEN_MARKS);
    return method_size > 0 && method_size < line.size && line.start[method_size] == ' ' &&
           memmem(line.start, line.size, " HTTP/1.", strlen(" HTTP/1."));
}

static bool read_host_and_path(HttpRequest *request, Bytes target) {
    Bytes *host = &request->headers[HEADER_HOST];
    if (host->start ? !authority_is_valid(*host) : !request->is_http_1_0)
        return false;
    request->path = target;
    Bytes authority = url_authority(target);
    if (!authority.start)
        return true;
    *host = authority;
    size_t path = (size_t)(authority.start - target.start) + authority.size;
    request->path =
        path < target.size ? (Bytes){target.start + path, target.size - path} : bytes_of("/");
    return authority_is_valid(authority) && authority_host(authority).size > 0;
}

HttpParseResult http_request_read(HttpRequest *request, Bytes head) {
    static const HttpCallbacks callbacks = {.on_url = on_url,
                                            .on_header_field = on_header_name,
                                            .on_header_value = on_header_value,
                                            .on_headers_complete = on_head_end};
    *request = (HttpRequest){0};
    RequestReader reader = {.request = request};
    HttpParser parser;
    int status = http_parse(&parser, HTTP_REQUEST, &callbacks, &reader, head);
    if (status == HPE_INVALID_METHOD && has_request_line(head))
        return HTTP_UNKNOWN_METHOD;
    if (status != HPE_OK || !reader.is_complete || has_ambiguous_line(head))
        return HTTP_MALFORMED;
    request->is_get = parser.method == HTTP_GET;
    request->is_head = parser.method == HTTP_HEAD;
    request->is_http_1_0 = parser.http_minor == 0;
    if (parser.http_major != 1)
        return HTTP_UNKNOWN_VERSION;
    return read_host_and_path(request, reader.target) ? HTTP_PARSED : HTTP_BAD_HOST;
}
