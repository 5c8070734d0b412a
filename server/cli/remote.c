#include "cli/remote.h"

#include "cli/input.h"
#include "codec/args.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

static bool fail_with_errno(Error *error) {
    return error_set(error, ERROR_UNAVAILABLE, "%s", strerror(errno));
}

static bool keep_message(void *context, const LedgeMessage *message) {
    Remote *remote = context;
    Bytes bytes = {(const char *)message->bytes, message->size};
    Error error;
    if (!array_reserve(remote->heap, &remote->arrived, remote->arrived.count + 1) ||
        !document_from_msgpack(&remote->arrived.items[remote->arrived.count], bytes, remote->heap,
                               &error))
        return false;
    remote->arrived.count++;
    return true;
}

static bool connect_to(Remote *remote, const char *address, Error *error) {
    struct addrinfo *candidates = address_resolve(address, error);
    if (!candidates)
        return false;
    for (const struct addrinfo *candidate = candidates; candidate && remote->fd < 0;
         candidate = candidate->ai_next) {
        remote->fd = socket(candidate->ai_family, SOCK_STREAM, 0);
        if (remote->fd >= 0 &&
            setsockopt(remote->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
            connect(remote->fd, candidate->ai_addr, candidate->ai_addrlen) == 0)
            break;
        fail_with_errno(error);
        if (remote->fd >= 0)
            close(remote->fd);
        remote->fd = -1;
    }
    freeaddrinfo(candidates);
    return remote->fd >= 0;
}

static bool send_hello(Remote *remote, Bytes token, Error *error) {
    Output args = {.heap = remote->heap};
    output_map(&args, 1);
    output_string(&args, "token");
    output_bin(&args, token);
    bool accepted = args.failed ? error_out_of_memory(error)
                                : remote_require(remote, "hello", output_bytes(&args), error);
    output_free(&args);
    return accepted;
}

bool remote_open(Remote *remote, const RemoteSettings *settings, Heap *heap, Error *error) {
    *remote =
        (Remote){.heap = heap,
                 .fd = -1,
                 .timeout_ns = settings->timeout_ns,
                 .framer = {.max_bytes = UINT32_MAX, .handle = keep_message, .context = remote}};
    Output secret = {.heap = heap};
    bool reached = (settings->token || input_read_secret(settings->secret_file, &secret, error)) &&
                   (connect_to(remote, settings->address, error) ||
                    error_prefix(error, "cannot connect to %s: ", settings->address));
    if (!reached)
        error->code = ERROR_UNAVAILABLE;
    Bytes token = settings->token ? bytes_of(settings->token) : output_bytes(&secret);
    bool opened = reached && (token.size == 0 || send_hello(remote, token, error));
    output_free(&secret);
    return opened;
}

void remote_close(Remote *remote) {
    if (remote->fd >= 0)
        close(remote->fd);
    while (remote->taken < remote->arrived.count)
        document_free(&remote->arrived.items[remote->taken++]);
    array_free(&remote->arrived);
    ledge_framer_reset(&remote->framer);
}

static bool read_more(Remote *remote, Error *error) {
    struct pollfd wanted = {.fd = remote->fd, .events = POLLIN};
    int timeout_ms = remote->timeout_ns > 0 ? (int)(remote->timeout_ns / NS_PER_MS) : -1;
    if (poll(&wanted, 1, timeout_ms) == 0)
        return error_set(error, ERROR_UNAVAILABLE, "the server did not answer in time");
    char bytes[1 << 16];
    ssize_t size = recv(remote->fd, bytes, sizeof bytes, 0);
    if (size < 0)
        return fail_with_errno(error);
    if (size == 0)
        return error_set(error, ERROR_UNAVAILABLE, "the server closed the connection");
    LedgeFramingStatus status = ledge_framer_feed(&remote->framer, bytes, (size_t)size);
    if (status == LEDGE_FRAMING_STOPPED)
        return error_out_of_memory(error);
    return status == LEDGE_FRAMING_OK ||
           error_set(error, ERROR_UNAVAILABLE, "the server's answer is %s",
                     ledge_framing_status_text(status));
}

static bool read_refusal(const Value *code, const Value *message, Error *refusal) {
    uint32_t number;
    Bytes text;
    if (!code || !message || !value_u32(code, (Range){1, INT16_MAX}, &number, refusal) ||
        !value_text(message, &text, refusal))
        return false;
    error_write(refusal, (ErrorCode)number, "%.*s", (int)text.size, text.start);
    return true;
}

static bool read_parts(Received *received) {
    const msgpack_object_array *message = &received->document.value.via.array;
    Error ignored;
    List list;
    received->is_event = message->size == 3;
    if (received->is_event) {
        if (!value_text(&message->ptr[1], &received->method, &ignored) ||
            !value_list(&message->ptr[2], &list, &ignored) || list.count != 1)
            return false;
        received->body = list.items;
        return received->body->type == MSGPACK_OBJECT_MAP;
    }
    received->body = &message->ptr[3];
    return message->ptr[2].type == MSGPACK_OBJECT_NIL ||
           (value_list(&message->ptr[2], &list, &ignored) && list.count == 2 &&
            read_refusal(&list.items[0], &list.items[1], &received->refusal));
}

// An `error` event that names no method says why the connection is about to close.
static bool read_fatal_error(const Received *received, Error *error) {
    if (!received->is_event || !bytes_equal(received->method, "error"))
        return false;
    Args args = args_open(received->body, error);
    return !args_has(&args, "method") &&
           read_refusal(args_take(&args, "code"), args_take(&args, "message"), error);
}

bool remote_receive(Remote *remote, Received *received, Error *error) {
    while (remote->taken == remote->arrived.count) {
        remote->taken = remote->arrived.count = 0;
        if (!read_more(remote, error))
            return false;
    }
    *received = (Received){.document = remote->arrived.items[remote->taken++]};
    if (!read_parts(received))
        error_write(error, ERROR_UNAVAILABLE, "the server's answer is not Ledge's protocol");
    else if (!read_fatal_error(received, error))
        return true;
    document_free(&received->document);
    return false;
}

static bool send_request(Remote *remote, const char *method, Bytes args, Error *error) {
    Output request = {.heap = remote->heap};
    output_array(&request, 4);
    output_uint(&request, MESSAGE_REQUEST);
    output_uint(&request, ++remote->last_id);
    output_string(&request, method);
    output_array(&request, args.size > 0);
    output_raw(&request, args.start, args.size);
    bool sent = !request.failed || error_out_of_memory(error);
    for (size_t at = 0; sent && at < request.size;) {
        ssize_t size = send(remote->fd, request.bytes + at, request.size - at, MSG_NOSIGNAL);
        // Not reported: if the server has hung up, its `error` event gives a better cause.
        if (size < 0)
            break;
        at += (size_t)size;
    }
    output_free(&request);
    return sent;
}

bool remote_call(Remote *remote, const char *method, Bytes args, Received *reply, Error *error) {
    if (!send_request(remote, method, args, error))
        return false;
    while (remote_receive(remote, reply, error)) {
        if (!reply->is_event)
            return true;
        if (remote->on_event)
            remote->on_event(remote->context, reply);
        document_free(&reply->document);
    }
    return false;
}

bool remote_require(Remote *remote, const char *method, Bytes args, Error *error) {
    Received reply;
    if (!remote_call(remote, method, args, &reply, error))
        return false;
    document_free(&reply.document);
    *error = reply.refusal;
    return error->code == ERROR_NONE;
}

ExitStatus report_refusal(const Error *refusal) {
    return report_error(EXIT_CHECK_FAILED, "error %d (%s): %s", (int)refusal->code,
                        error_code_text(refusal->code), refusal->message);
}

ExitStatus report_remote_error(const Error *error) {
    return error->code == ERROR_UNAVAILABLE ? report_error(EXIT_BAD_USAGE, "%s", error->message)
                                            : report_refusal(error);
}
