#include "net/ops/loopback_http.h"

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

static bool read_status(int fd, Error *error) {
    char answer[MESSAGE_BYTES] = "";
    // Waits for the other side to close, as the request asked it to.
    if (recv(fd, answer, sizeof answer - 1, MSG_WAITALL) < 0)
        return fail_with_errno(error);
    const char *body = strstr(answer, "\r\n\r\n");
    body = body ? body + strlen("\r\n\r\n") : "";
    answer[strcspn(answer, "\r\n")] = '\0';
    const char *status = strchr(answer, ' ');
    return (status && strncmp(status, " 200", strlen(" 200")) == 0) ||
           error_set(error, ERROR_UNAVAILABLE, "the answer was %.40s: %.140s", answer, body);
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
