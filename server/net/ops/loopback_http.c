#include "net/ops/loopback_http.h"

#include "net/http_library.h"

#include <assert.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>
#include <uv.h>

enum {
    MESSAGE_BYTES = 1024,
};

static bool fail_with_errno(Error *error) {
    int status = errno == EAGAIN || errno == EINPROGRESS ? UV_ETIMEDOUT : -errno;
    return error_set(error, ERROR_UNAVAILABLE, "%s", uv_strerror(status));
}

static bool connect_to(int fd, uint16_t port) {
    struct timeval timeout = {.tv_sec = 1};
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
           connect(fd, (const struct sockaddr *)&address, sizeof address) == 0;
}

// Keeps the body's first chunk, which is enough for an error message.
static int on_body(HttpParser *parser, const char *start, size_t size) {
    Bytes *body = parser->data;
    if (body->size == 0)
        *body = (Bytes){start, size};
    return 0;
}

static bool read_status(int fd, Error *error) {
    char reply[MESSAGE_BYTES];
    // Waits for the other side to close, as the request asked it to.
    ssize_t size = recv(fd, reply, sizeof reply, MSG_WAITALL);
    if (size < 0)
        return fail_with_errno(error);
    HttpParser parser;
    Bytes body = bytes_of("");
    http_parse(&parser, HTTP_RESPONSE, &(HttpCallbacks){.on_body = on_body}, &body,
               (Bytes){reply, (size_t)size});
    if (parser.status_code == 0)
        return error_set(error, ERROR_UNAVAILABLE, "the answer was not HTTP");
    return parser.status_code == 200 ||
           error_set(error, ERROR_UNAVAILABLE, "the answer was %d: %.*s", (int)parser.status_code,
                     (int)body.size, body.start);
}

bool loopback_http_send(uint16_t port, const char *method, const char *path, const char *json,
                        Error *error) {
    char request[MESSAGE_BYTES];
    int size = snprintf(request, sizeof request,
                        "%s %s HTTP/1.1\r\nHost: localhost:%d\r\nConnection: close\r\n"
                        "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                        method, path, port, strlen(json), json);
    assert(size < MESSAGE_BYTES);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        return fail_with_errno(error);
    bool is_sent = connect_to(fd, port) && send(fd, request, (size_t)size, MSG_NOSIGNAL) == size;
    bool succeeded = is_sent ? read_status(fd, error) : fail_with_errno(error);
    close(fd);
    return succeeded;
}
