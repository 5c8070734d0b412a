#include "net/transport/acceptor.h"

#include "net/transport/address.h"
#include "net/transport/http_response.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MAX_ACCEPTS_PER_TURN = 256,
};

static void write_refusal(const Acceptor *acceptor, int fd, const Error *error) {
    Output out = {.heap = &(Heap){0}}; // the server's heap may be what has run out
    if (acceptor->protocol == &HTTP_PROTOCOL) {
        char line[sizeof error->message + 1];
        snprintf(line, sizeof line, "%s\n", error->message);
        http_response_write(&out, http_plain_text("503 Service Unavailable", line), true);
    } else {
        PacketBuilder event = builder_event(&out, "error");
        builder_add_error(&event, (Bytes){0}, error);
        builder_close(&event);
    }
    if (!out.failed)
        send(fd, out.bytes, out.size, MSG_DONTWAIT);
    output_free(&out);
}

static void refuse(Acceptor *acceptor, int fd, const Error *error) {
    write_refusal(acceptor, fd, error);
    // Unread input would turn the close into a reset.
    char unread[4096];
    recv(fd, unread, sizeof unread, MSG_DONTWAIT);
    close(fd);
    atomic_fetch_add(&acceptor->shared->refused_connections, 1);
    const Host *host = &acceptor->shared->core.host;
    if (host_now_ns(host) >= acceptor->next_log_ns) {
        acceptor->next_log_ns = host_now_ns(host) + NS_PER_SECOND;
        host_log(host, LOG_WARN, "refusing connections", "cause", error->message);
    }
}

static bool admit(Acceptor *acceptor, int fd, Peer peer, Error *error) {
    ServerState *shared = acceptor->shared;
    const CoreSettings *settings = &shared->core.settings;
    if (atomic_load(&shared->connection_count) >= settings->max_connections)
        return error_set(error, ERROR_LIMIT, "the server holds at most %" PRIu64 " connections",
                         settings->max_connections);
    Worker *worker = &acceptor->workers[acceptor->accepted++ % settings->shard_count];
    return connection_assign(worker, fd, peer, acceptor->protocol) || error_out_of_memory(error);
}

static void refuse_for_lack_of_files(Acceptor *acceptor) {
    Error error;
    error_write(&error, ERROR_LIMIT, "the server has no file descriptors left for connections");
    if (acceptor->spare_fd >= 0)
        close(acceptor->spare_fd);
    int fd = accept(acceptor->fd, NULL, NULL);
    if (fd >= 0)
        refuse(acceptor, fd, &error);
    acceptor->spare_fd = dup(acceptor->fd);
}

static void accept_waiting(uv_poll_t *poll, int status __attribute__((unused)),
                           int events __attribute__((unused))) {
    Acceptor *acceptor = poll->data;
    for (int i = 0; i < MAX_ACCEPTS_PER_TURN; i++) {
        struct sockaddr_storage address;
        socklen_t size = sizeof address;
        int fd = accept(acceptor->fd, (struct sockaddr *)&address, &size);
        if (fd < 0) {
            if (errno == EMFILE || errno == ENFILE)
                refuse_for_lack_of_files(acceptor);
            return;
        }
        Error error;
        if (!admit(acceptor, fd, address_text((struct sockaddr *)&address, size), &error))
            refuse(acceptor, fd, &error);
    }
}

static bool check_exposure(const ServerState *shared, const struct sockaddr *address,
                           Error *error) {
    return address_is_loopback(address) || shared->settings.core.secret.size > 0 ||
           shared->settings.insecure ||
           error_set(error, ERROR_DENIED,
                     "it reaches beyond loopback, and there is no secret. Give --secret-file or "
                     "LEDGE_SECRET, or --insecure to let anyone in");
}

static bool listen_at(Acceptor *acceptor, const struct addrinfo *candidate, Error *error) {
    if (!check_exposure(acceptor->shared, candidate->ai_addr, error))
        return false;
    int fd = socket(candidate->ai_family, SOCK_STREAM, 0);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, candidate->ai_addr, candidate->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&bound, &size) != 0) {
        error_write(error, ERROR_UNAVAILABLE, "%s", strerror(errno));
        if (fd >= 0)
            close(fd);
        return false;
    }
    acceptor->fd = fd;
    acceptor->address = address_text((struct sockaddr *)&bound, size);
    return true;
}

// "localhost" may name ::1 first, where many clients would not look.
static const struct addrinfo *prefer_ipv4(const struct addrinfo *candidates) {
    for (const struct addrinfo *candidate = candidates; candidate; candidate = candidate->ai_next)
        if (candidate->ai_family == AF_INET)
            return candidate;
    return candidates;
}

static bool start_polling(Acceptor *acceptor, uv_loop_t *loop, Error *error) {
    // This also makes the socket non-blocking.
    int status = uv_poll_init_socket(loop, &acceptor->poll, acceptor->fd);
    if (status != 0) {
        close(acceptor->fd);
        return error_set(error, ERROR_UNAVAILABLE, "%s", uv_strerror(status));
    }
    acceptor->poll.data = acceptor;
    acceptor->spare_fd = dup(acceptor->fd);
    uv_poll_start(&acceptor->poll, UV_READABLE, accept_waiting);
    return true;
}

bool acceptor_open(Acceptor *acceptor, uv_loop_t *loop, const char *address, Error *error) {
    struct addrinfo *candidates = address_resolve(address, error);
    acceptor->is_open = candidates && listen_at(acceptor, prefer_ipv4(candidates), error) &&
                        start_polling(acceptor, loop, error);
    if (candidates)
        freeaddrinfo(candidates);
    return acceptor->is_open || error_prefix(error, "cannot listen on %s: ", address);
}

void acceptor_close(Acceptor *acceptor) {
    if (!acceptor->is_open)
        return;
    uv_close((uv_handle_t *)&acceptor->poll, NULL);
    close(acceptor->fd);
    if (acceptor->spare_fd >= 0)
        close(acceptor->spare_fd);
    acceptor->is_open = false;
}
