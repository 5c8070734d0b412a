// HTTP: one request to a connection, which is answered and closed, or becomes a WebSocket.
#include "net/assets.h"
#include "net/ops/metrics_page.h"
#include "net/transport/connection.h"
#include "net/transport/http_request.h"
#include "net/transport/http_response.h"
#include "net/transport/http_text.h"
#include "net/transport/origin_policy.h"
#include "rpc/json/base64.h"

#include <assert.h>
#include <openssl/sha.h>

// From RFC 6455, section 1.3.
#define WEBSOCKET_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum {
    HEAD_MAX_BYTES = 16 << 10,
    WEBSOCKET_KEY_CHARS = 24,
};

typedef struct HttpState {
    Output head;
    size_t received_bytes; // counts the empty lines before the head too
} HttpState;

// The method is read from the text, so that a request which does not parse has one too.
static void respond(Connection *connection, HttpResponse response) {
    const HttpState *state = connection->state;
    bool is_head = bytes_equal(bytes_before(output_bytes(&state->head), ' '), "HEAD");
    http_response_write(&connection->write_buffer, response, !is_head);
    connection->is_output_complete = true;
}

static const char *content_type_of(const char *path) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},      {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"}, {".wasm", "application/wasm"},
        {".css", "text/css; charset=utf-8"},        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

// `page` is space for a body that has to be written.
static HttpResponse route(const ServerState *shared, Bytes path, Output *page) {
    if (bytes_equal(path, "/healthz"))
        return atomic_load(&shared->core.is_draining)
                   ? http_plain_text("503 Service Unavailable", "draining\n")
                   : http_plain_text("200 OK", "ok\n");
    if (bytes_equal(path, "/metrics")) {
        metrics_page_write(page, shared);
        return page->failed
                   ? http_plain_text("503 Service Unavailable", "out of memory\n")
                   : (HttpResponse){"200 OK", "", "text/plain; version=0.0.4; charset=utf-8",
                                    output_bytes(page)};
    }
    if (bytes_equal(path, "/"))
        path = bytes_of("/index.html");
    for (const Asset *asset = ASSETS; asset->path; asset++)
        if (bytes_equal(path, asset->path))
            return (HttpResponse){"200 OK", "", content_type_of(asset->path),
                                  (Bytes){(const char *)asset->bytes, asset->size}};
    return http_plain_text("404 Not Found", "not found\n");
}

// No page has an entity tag or a date, so only these two preconditions can fail.
static HttpResponse apply_preconditions(const HttpRequest *request, HttpResponse response) {
    if (response.status[0] != '2')
        return response;
    if (request->needs_entity_tag)
        return http_plain_text("412 Precondition Failed", "no page has an entity tag\n");
    return request->needs_absence ? (HttpResponse){"304 Not Modified", "", NULL, {0}} : response;
}

static HttpResponse with_headers(HttpResponse response, const char *headers) {
    response.headers = headers;
    return response;
}

static bool is_websocket_key(Bytes key) {
    return key.size == WEBSOCKET_KEY_CHARS && bytes_span_alphanumeric(key, "+/") == key.size - 2 &&
           memcmp(key.start + key.size - 2, "==", 2) == 0;
}

// Each of these three returns a response whose status is NULL if the request is acceptable.
static HttpResponse check_syntax(HttpParseResult result) {
    switch (result) {
    case HTTP_PARSED:
        return (HttpResponse){0};
    case HTTP_BAD_HOST:
        return http_plain_text("400 Bad Request", "Host must be given, as HOST or HOST:PORT\n");
    case HTTP_UNKNOWN_METHOD:
        return http_plain_text("501 Not Implemented", "only GET and HEAD are served\n");
    case HTTP_UNKNOWN_VERSION:
        return http_plain_text("505 HTTP Version Not Supported",
                               "only HTTP/1.0 and 1.1 are served\n");
    default:
        return http_plain_text("400 Bad Request", "not an HTTP request\n");
    }
}

// From RFC 6455, section 4.2.1.
static HttpResponse check_handshake(const HttpRequest *request) {
    if (!request->is_get || request->is_http_1_0 || request->has_content)
        return http_plain_text("400 Bad Request",
                               "a WebSocket opens with an HTTP/1.1 GET that has no content\n");
    if (!request->connection_upgrades)
        return http_plain_text("400 Bad Request", "Connection must name Upgrade\n");
    if (!bytes_equal(request->headers[HEADER_WEBSOCKET_VERSION], "13"))
        return with_headers(
            http_plain_text("426 Upgrade Required", "Sec-WebSocket-Version must be 13\n"),
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n");
    if (!is_websocket_key(request->headers[HEADER_WEBSOCKET_KEY]))
        return http_plain_text("400 Bad Request", "Sec-WebSocket-Key must be 16 bytes in base64\n");
    return (HttpResponse){0};
}

static HttpResponse check_request(const HttpRequest *request, const ServerSettings *settings) {
    Bytes host = request->headers[HEADER_HOST];
    if (!host_is_allowed(host, settings->allowed_hosts, settings->allowed_origins))
        return http_plain_text("403 Forbidden", "this Host is not allowed; see --allow-host\n");
    if (!origin_is_allowed(request->headers[HEADER_ORIGIN], host, settings->allowed_origins))
        return http_plain_text("403 Forbidden", "this Origin is not allowed; see --allow-origin\n");
    if (!request->is_get && !request->is_head)
        return with_headers(
            http_plain_text("405 Method Not Allowed", "only GET and HEAD are served\n"),
            "Allow: GET, HEAD\r\n");
    return request->upgrades_to_websocket ? check_handshake(request) : (HttpResponse){0};
}

static void accept_websocket(Connection *connection, Bytes key) {
    assert(key.size == WEBSOCKET_KEY_CHARS);
    char text[WEBSOCKET_KEY_CHARS + sizeof WEBSOCKET_GUID];
    memcpy(text, key.start, WEBSOCKET_KEY_CHARS);
    memcpy(text + WEBSOCKET_KEY_CHARS, WEBSOCKET_GUID, sizeof WEBSOCKET_GUID);
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((const unsigned char *)text, sizeof text - 1, digest);
    output_format(&connection->write_buffer,
                  "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Accept: ");
    base64_encode((Bytes){(const char *)digest, sizeof digest}, &connection->write_buffer);
    output_format(&connection->write_buffer, "\r\n\r\n");
}

// True if the connection is to become a WebSocket.
static bool answer(Connection *connection, Bytes head) {
    ServerState *shared = connection->worker->shared;
    HttpRequest request;
    HttpResponse refusal = check_syntax(http_request_read(&request, head));
    if (!refusal.status)
        refusal = check_request(&request, &shared->settings);
    if (refusal.status) {
        atomic_fetch_add(&shared->refused_connections, 1);
        host_log(&shared->core.host, LOG_INFO, "request refused", "peer", connection->peer.text,
                 "status", refusal.status, "host", bytes_excerpt(request.headers[HEADER_HOST]).text,
                 "origin", bytes_excerpt(request.headers[HEADER_ORIGIN]).text);
        respond(connection, refusal);
    } else if (request.upgrades_to_websocket) {
        if (request.expects_continue) // RFC 9110, section 7.8
            output_format(&connection->write_buffer, "HTTP/1.1 100 Continue\r\n\r\n");
        accept_websocket(connection, request.headers[HEADER_WEBSOCKET_KEY]);
        return true;
    } else {
        Output page = {.heap = connection->heap};
        respond(connection, apply_preconditions(&request, route(shared, request.path, &page)));
        output_free(&page);
    }
    return false;
}

static bool ends_in_blank_line(const Output *head) {
    if (head->size < 3)
        return false;
    const uint8_t *end = head->bytes + head->size;
    return end[-1] == '\n' && (end[-2] == '\n' || (end[-2] == '\r' && end[-3] == '\n'));
}

static HttpResponse refuse_long_head(Bytes head) {
    return bytes_before(head, '\n').size == head.size
               ? http_plain_text("414 URI Too Long", "too long\n")
               : http_plain_text("431 Request Header Fields Too Large", "too large\n");
}

static void receive(Connection *connection, const char *bytes, size_t size) {
    HttpState *state = connection->state;
    Output *head = &state->head;
    size_t used = 0;
    for (; used < size && state->received_bytes < HEAD_MAX_BYTES && !ends_in_blank_line(head);
         used++, state->received_bytes++)
        if (head->size > 0 || (bytes[used] != '\r' && bytes[used] != '\n'))
            output_raw(head, &bytes[used], 1);
    if (head->failed) {
        connection_close(connection);
    } else if (!ends_in_blank_line(head)) {
        if (state->received_bytes == HEAD_MAX_BYTES)
            respond(connection, refuse_long_head(output_bytes(head)));
    } else if (answer(connection, output_bytes(head))) {
        if (connection_switch(connection, &WEBSOCKET_PROTOCOL))
            connection->protocol->receive(connection, bytes + used, size - used);
        else
            connection_close(connection);
    }
}

static bool start(Connection *connection) {
    HttpState *state = heap_alloc(connection->heap, 1, sizeof *state);
    if (state)
        state->head.heap = connection->heap;
    connection->state = state;
    return state != NULL;
}

// Nothing to add: `receive` writes the whole response as soon as the request has come.
static void fill_output(Connection *connection __attribute__((unused))) {
}

static bool has_partial_input(const Connection *connection) {
    return !connection->is_output_complete;
}

static void finish(Connection *connection) {
    output_free(&((HttpState *)connection->state)->head);
}

const Protocol HTTP_PROTOCOL = {start, receive, fill_output, has_partial_input, finish, NULL};
