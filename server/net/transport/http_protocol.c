// HTTP: one request to a connection, which is answered and closed, or becomes a WebSocket.
#include "net/assets.h"
#include "net/ops/metrics_page.h"
#include "net/transport/connection.h"
#include "net/transport/http_request.h"
#include "rpc/json/base64.h"

#include <assert.h>
#include <openssl/sha.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"
// From RFC 6455, section 1.3.
#define WEBSOCKET_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum {
    HEAD_MAX_BYTES = 16 << 10,
    WEBSOCKET_KEY_CHARS = 24,
};

typedef struct Response {
    const char *status;
    const char *headers; // any more of them, each ending its line
    const char *content_type;
    Bytes body;
} Response;

static Response plain(const char *status, const char *text) {
    return (Response){status, "", PLAIN_TEXT, bytes_of(text)};
}

static void respond(Connection *connection, Response response, bool with_body) {
    output_format(&connection->write_buffer,
                  "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s"
                  "Cache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\n"
                  "X-Frame-Options: DENY\r\nConnection: close\r\n\r\n",
                  response.status, response.content_type, response.body.size, response.headers);
    if (with_body)
        output_raw(&connection->write_buffer, response.body.start, response.body.size);
    connection->is_output_complete = true;
}

static const char *content_type_of(const char *path) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

// `page` is space for a body that has to be written.
static Response route(const ServerState *shared, Bytes path, Output *page) {
    if (bytes_equal(path, "/healthz"))
        return atomic_load(&shared->core.is_draining)
                   ? plain("503 Service Unavailable", "draining\n")
                   : plain("200 OK", "ok\n");
    if (bytes_equal(path, "/metrics")) {
        metrics_page_write(page, shared);
        return page->failed ? plain("503 Service Unavailable", "out of memory\n")
                            : (Response){"200 OK", "", "text/plain; version=0.0.4; charset=utf-8",
                                         output_bytes(page)};
    }
    if (bytes_equal(path, "/"))
        path = bytes_of("/index.html");
    for (const Asset *asset = ASSETS; asset->path; asset++)
        if (bytes_equal(path, asset->path))
            return (Response){"200 OK", "", content_type_of(asset->path),
                              (Bytes){(const char *)asset->bytes, asset->size}};
    return plain("404 Not Found", "not found\n");
}

static bool wants_websocket(const HttpRequest *request) {
    return request->is_get &&
           bytes_equal_any_case(request->headers[HEADER_UPGRADE], bytes_of("websocket"));
}

// Returns a response whose status is NULL if the request is acceptable.
static Response refusal_of(const HttpRequest *request, const ServerSettings *settings) {
    if (!http_request_has_known_host(request, settings->allowed_hosts, settings->allowed_origins))
        return plain("403 Forbidden", "this Host is not allowed; see --allow-host\n");
    if (!http_request_has_known_origin(request, settings->allowed_origins))
        return plain("403 Forbidden", "this Origin is not allowed; see --allow-origin\n");
    if (!request->is_get && !request->is_head)
        return (Response){"405 Method Not Allowed", "Allow: GET, HEAD\r\n", PLAIN_TEXT,
                          bytes_of("only GET and HEAD are served\n")};
    if (!wants_websocket(request))
        return (Response){0};
    if (!bytes_equal(request->headers[HEADER_WEBSOCKET_VERSION], "13"))
        return (Response){"426 Upgrade Required", "Sec-WebSocket-Version: 13\r\n", PLAIN_TEXT,
                          bytes_of("Sec-WebSocket-Version must be 13\n")};
    if (request->headers[HEADER_WEBSOCKET_KEY].size != WEBSOCKET_KEY_CHARS)
        return plain("400 Bad Request", "Sec-WebSocket-Key must be 16 bytes in base64\n");
    return (Response){0};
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
    Response refusal = http_request_read(&request, head)
                           ? refusal_of(&request, &shared->settings)
                           : plain("400 Bad Request", "not an HTTP request\n");
    if (refusal.status) {
        atomic_fetch_add(&shared->refused_connections, 1);
        host_log(&shared->core.host, LOG_INFO, "request refused", "peer", connection->peer.text,
                 "status", refusal.status, "host", bytes_excerpt(request.headers[HEADER_HOST]).text,
                 "origin", bytes_excerpt(request.headers[HEADER_ORIGIN]).text);
        respond(connection, refusal, !request.is_head);
    } else if (wants_websocket(&request)) {
        accept_websocket(connection, request.headers[HEADER_WEBSOCKET_KEY]);
        return true;
    } else {
        Output page = {.heap = connection->heap};
        respond(connection, route(shared, request.path, &page), !request.is_head);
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

static void receive(Connection *connection, const char *bytes, size_t size) {
    Output *head = connection->state;
    size_t used = 0;
    while (used < size && head->size < HEAD_MAX_BYTES && !ends_in_blank_line(head))
        output_raw(head, &bytes[used++], 1);
    if (head->failed) {
        connection_close(connection);
    } else if (!ends_in_blank_line(head)) {
        if (head->size == HEAD_MAX_BYTES)
            respond(connection, plain("431 Request Header Fields Too Large", "too large\n"), true);
    } else if (answer(connection, output_bytes(head))) {
        if (connection_switch(connection, &WEBSOCKET_PROTOCOL))
            connection->protocol->receive(connection, bytes + used, size - used);
        else
            connection_close(connection);
    }
}

static bool start(Connection *connection) {
    Output *head = heap_alloc(connection->heap, 1, sizeof *head);
    if (head)
        head->heap = connection->heap;
    connection->state = head;
    return head != NULL;
}

// Nothing to add: `receive` writes the whole response as soon as the request has come.
static void fill_output(Connection *connection __attribute__((unused))) {
}

static bool has_partial_input(const Connection *connection) {
    return !connection->is_output_complete;
}

static void finish(Connection *connection) {
    output_free(connection->state);
}

const Protocol HTTP_PROTOCOL = {start, receive, fill_output, has_partial_input, finish};
