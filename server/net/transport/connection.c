// Callbacks only note a change; the worker then updates each changed connection once per turn of
// its loop, so that many small replies go out in one write.
//
// Both directions have backpressure. Reading stops while the session has too many calls pending,
// and libuv is given one write at a time, so that unsent output stays in the session's queue, where
// the limits for slow readers can see it. A close is a lingering one: after the last write the
// socket is shut down for writing, and input is discarded until the client closes too.
#include "net/transport/connection.h"

#include <assert.h>
#include <poll.h>
#include <unistd.h>

enum {
    // Each time this much of a message has come, the deadline for its rest starts again.
    PROGRESS_BYTES = 64 << 10,
    // After reading this much, or writing for this long, the rooms and other connections get a
    // turn.
    MAX_READ_BYTES_PER_TURN = 256 << 10,
    MAX_WRITE_NS_PER_TURN = NS_PER_MS,
    // An idle connection keeps no larger a buffer.
    KEPT_BUFFER_BYTES = 4 << 10,
    // Closing with unread input sends a TCP reset, which can destroy output that the client has
    // not read yet. So input is discarded for this long after the last write.
    LINGER_NS = 2 * NS_PER_SECOND,
    // How long a stopping server waits for a client to take the news.
    STOP_GRACE_NS = NS_PER_SECOND / 2,
};

static uv_stream_t *stream_of(Connection *connection) {
    return (uv_stream_t *)&connection->socket;
}

static bool is_closed(const Connection *connection) {
    return uv_is_closing((const uv_handle_t *)&connection->socket);
}

static int64_t timeout_from_now_ns(const Connection *connection) {
    return worker_now_ns(connection->worker) +
           connection->worker->shared->settings.message_timeout_ns;
}

static void note_change(void *context) {
    Connection *connection = context;
    if (connection->is_changed || is_closed(connection))
        return;
    connection->is_changed = true;
    TAILQ_INSERT_TAIL(&connection->worker->changed, connection, in_changed);
}

static void forget_change(Connection *connection) {
    if (connection->is_changed)
        TAILQ_REMOVE(&connection->worker->changed, connection, in_changed);
    connection->is_changed = false;
}

static void finish_protocol(Connection *connection) {
    if (connection->state && connection->protocol->finish)
        connection->protocol->finish(connection);
    heap_free(connection->state);
    connection->state = NULL;
}

static void free_connection(uv_handle_t *socket) {
    Connection *connection = socket->data;
    assert(!connection->session && !connection->is_changed && !connection->is_writing);
    finish_protocol(connection);
    output_free(&connection->write_buffer);
    heap_free(connection);
}

void connection_close(Connection *connection) {
    if (is_closed(connection))
        return;
    forget_change(connection);
    LIST_REMOVE(connection, in_worker);
    atomic_fetch_sub(&connection->worker->shared->connection_count, 1);
    uv_close((uv_handle_t *)&connection->socket, free_connection);
    if (connection->session)
        session_close(connection->session);
    connection->session = NULL;
}

bool connection_open_session(Connection *connection) {
    assert(!connection->session);
    connection->session =
        session_open(connection->worker->shard, connection->peer, note_change, connection);
    return connection->session != NULL;
}

bool connection_switch(Connection *connection, const Protocol *protocol) {
    finish_protocol(connection);
    connection->protocol = protocol;
    connection->input_deadline_ns = TIME_NEVER;
    return protocol->start(connection);
}

static size_t read_limit(const Connection *connection) {
    if (connection->got_eof)
        return 0;
    if (!connection->session || connection->is_output_complete)
        return WORKER_READ_BYTES;
    size_t bytes = session_read_capacity(connection->session);
    return bytes < WORKER_READ_BYTES ? bytes : WORKER_READ_BYTES;
}

static void on_alloc(uv_handle_t *socket, size_t suggested __attribute__((unused)),
                     uv_buf_t *space) {
    Connection *connection = socket->data;
    // An empty buffer ends libuv's reading for this turn of the loop.
    size_t size = connection->turn_bytes < MAX_READ_BYTES_PER_TURN ? read_limit(connection) : 0;
    *space = uv_buf_init(connection->worker->read_buffer, (unsigned)size);
}

static uint64_t messages_received(const Connection *connection) {
    return connection->session ? session_message_count(connection->session) : 0;
}

static void update_input_deadline(Connection *connection, bool finished_a_message) {
    if (!connection->protocol->has_partial_input(connection)) {
        connection->input_deadline_ns = TIME_NEVER;
    } else if (connection->input_deadline_ns == TIME_NEVER || finished_a_message ||
               connection->partial_bytes >= PROGRESS_BYTES) {
        connection->input_deadline_ns = timeout_from_now_ns(connection);
        connection->partial_bytes = 0;
    }
}

static void on_bytes(Connection *connection, const char *bytes, size_t size) {
    connection->turn_bytes += size;
    metric_add(&connection->worker->shard->metrics, METRIC_RECEIVED_BYTES, (int64_t)size);
    if (connection->is_output_complete)
        return;
    worker_note_awake(connection->worker);
    uint64_t messages = messages_received(connection);
    connection->partial_bytes += size;
    connection->protocol->receive(connection, bytes, size);
    if (!is_closed(connection))
        update_input_deadline(connection, messages_received(connection) != messages);
}

static void on_eof(Connection *connection) {
    connection->got_eof = true;
    connection->input_deadline_ns = TIME_NEVER;
    if (connection->is_lingering || (!connection->session && !connection->is_output_complete)) {
        connection_close(connection);
        return;
    }
    connection->close_deadline_ns = timeout_from_now_ns(connection);
    if (connection->session)
        session_end_input(connection->session);
}

static void update_reading(Connection *connection);

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *space) {
    Connection *connection = socket->data;
    if (size > 0)
        on_bytes(connection, space->base, (size_t)size);
    else if (size == UV_EOF)
        on_eof(connection);
    else if (size < 0 && size != UV_ENOBUFS) // UV_ENOBUFS: on_alloc gave no space
        connection_close(connection);
    note_change(connection);
    update_reading(connection);
}

static void update_reading(Connection *connection) {
    bool reads = read_limit(connection) > 0;
    if (is_closed(connection) || reads == connection->is_reading)
        return;
    connection->is_reading = reads;
    // Time spent with reading paused does not count against the client's deadline.
    connection->input_deadline_ns = TIME_NEVER;
    if (!reads)
        uv_read_stop(stream_of(connection));
    else if (uv_read_start(stream_of(connection), on_alloc, on_read) == 0)
        update_input_deadline(connection, false);
    else
        connection_close(connection);
}

static void count_written(Connection *connection) {
    metric_add(&connection->worker->shard->metrics, METRIC_SENT_BYTES,
               (int64_t)connection->write_buffer.size);
    output_rewind(&connection->write_buffer, 0);
    if (connection->close_deadline_ns != TIME_NEVER)
        connection->close_deadline_ns = timeout_from_now_ns(connection);
}

static void on_written(uv_write_t *write, int status) {
    Connection *connection = write->handle->data;
    connection->is_writing = false;
    if (status == 0)
        count_written(connection);
    else
        connection_close(connection);
    note_change(connection);
}

// libuv would queue without limit, so it is given one write at a time.
static void flush_write_buffer(Connection *connection, bool may_try) {
    assert(!connection->is_writing && !connection->is_lingering);
    uv_buf_t rest = {.base = (char *)connection->write_buffer.bytes,
                     .len = connection->write_buffer.size};
    int written = may_try ? uv_try_write(stream_of(connection), &rest, 1) : 0;
    if (written > 0) {
        rest.base += written;
        rest.len -= (size_t)written;
    }
    if (rest.len == 0)
        count_written(connection);
    else if ((written >= 0 || written == UV_EAGAIN) &&
             uv_write(&connection->write, stream_of(connection), &rest, 1, on_written) == 0)
        connection->is_writing = true;
    else
        connection_close(connection);
}

static void linger(Connection *connection) {
    connection->is_lingering = true;
    connection->close_deadline_ns = worker_now_ns(connection->worker) + LINGER_NS;
    if (connection->got_eof || uv_shutdown(&connection->shutdown, stream_of(connection), NULL) != 0)
        connection_close(connection);
}

static void write_output(Connection *connection) {
    int64_t turn_end_ns = worker_now_ns(connection->worker) + MAX_WRITE_NS_PER_TURN;
    for (bool is_first = true; !connection->is_writing && !is_closed(connection);
         is_first = false) {
        if (!connection->is_output_complete)
            connection->protocol->fill_output(connection);
        if (connection->write_buffer.failed) {
            connection_close(connection);
        } else if (connection->write_buffer.size > 0) {
            flush_write_buffer(connection,
                               is_first || worker_now_ns(connection->worker) < turn_end_ns);
        } else {
            if (connection->write_buffer.capacity > KEPT_BUFFER_BYTES)
                output_free(&connection->write_buffer);
            if (connection->is_output_complete && !connection->is_lingering)
                linger(connection);
            return;
        }
    }
}

// Writes what can be written, and starts or stops reading as the session would like.
static void connection_update(Connection *connection) {
    forget_change(connection);
    connection->turn_bytes = 0;
    SessionState state = connection->session ? session_state(connection->session) : SESSION_OPEN;
    if (state == SESSION_CUT)
        connection_close(connection);
    write_output(connection);
    bool is_ending = state == SESSION_FINISHED || connection->is_output_complete;
    if (is_ending && connection->close_deadline_ns == TIME_NEVER)
        connection->close_deadline_ns = timeout_from_now_ns(connection);
    update_reading(connection);
}

// While we do not read, libuv does not see a client hang up.
static void check_hang_up(Connection *connection) {
    struct pollfd probe = {.fd = connection->fd, .events = POLLRDHUP};
    if (poll(&probe, 1, 0) > 0)
        session_stop_long_work(connection->session);
}

// The connection works without its socket options, so their failure is only logged.
static void warn_unless(bool is_set, const Connection *connection) {
    if (!is_set)
        host_log(&connection->worker->shared->core.host, LOG_WARN, "cannot set a socket option",
                 "peer", connection->peer.text, "cause",
                 uv_strerror(uv_translate_sys_error(errno)));
}

static void connection_check_timeouts(Connection *connection, int64_t now_ns) {
    Session *session = connection->session;
    bool is_overdue = now_ns >= connection->input_deadline_ns;
    if (now_ns >= connection->close_deadline_ns || now_ns >= connection->stop_deadline_ns ||
        (is_overdue && !session)) {
        connection_close(connection);
        return;
    }
    warn_unless(keep_alive_update(&connection->keep_alive, connection->fd, now_ns), connection);
    if (!session)
        return;
    if (is_overdue) {
        Error error;
        error_write(&error, ERROR_LIMIT, "message: the rest of it did not come in time");
        connection->input_deadline_ns = TIME_NEVER;
        session_fail(session, &error);
    }
    session_check_limits(session);
    if (!connection->is_reading && !connection->got_eof)
        check_hang_up(connection);
}

static void check_all_timeouts(Connection *first, int64_t now_ns) {
    for (Connection *next = first, *connection; (connection = next);) {
        next = LIST_NEXT(connection, in_worker);
        connection_check_timeouts(connection, now_ns);
    }
}

static void stop_all(Connection *first) {
    for (Connection *next = first, *connection; (connection = next);) {
        next = LIST_NEXT(connection, in_worker);
        if (!connection->protocol->announce_stop || connection->is_lingering) {
            connection_close(connection);
            continue;
        }
        connection->stop_deadline_ns = worker_now_ns(connection->worker) + STOP_GRACE_NS;
        connection->protocol->announce_stop(connection);
        note_change(connection);
    }
}

const ConnectionOps CONNECTION_OPS = {connection_update, check_all_timeouts, stop_all};

static void on_assigned(Message *message) {
    Connection *connection = CONTAINER_OF(message, Connection, assignment);
    Worker *worker = connection->worker;
    LIST_INSERT_HEAD(&worker->connections, connection, in_worker);
    uv_tcp_init(&worker->loop, &connection->socket);
    connection->socket.data = connection;
    if (uv_tcp_open(&connection->socket, connection->fd) != 0) {
        close(connection->fd);
        connection_close(connection);
        return;
    }
    warn_unless(uv_tcp_nodelay(&connection->socket, true) == 0, connection);
    warn_unless(keep_alive_start(&connection->keep_alive, connection->fd,
                                 worker->shared->settings.keep_alive_ns),
                connection);
    worker_start_timeout_checks(worker);
    if (connection->protocol->start(connection))
        update_reading(connection);
    else
        connection_close(connection);
}

bool connection_assign(Worker *worker, int fd, Peer peer, const Protocol *protocol) {
    Heap *heap = &worker->shared->core.heap;
    Connection *connection = heap_alloc(heap, 1, sizeof *connection);
    if (!connection)
        return false;
    *connection = (Connection){.worker = worker,
                               .heap = heap,
                               .protocol = protocol,
                               .write_buffer.heap = heap,
                               .peer = peer,
                               .fd = fd,
                               .assignment.handle = on_assigned,
                               .input_deadline_ns = TIME_NEVER,
                               .close_deadline_ns = TIME_NEVER,
                               .stop_deadline_ns = TIME_NEVER};
    atomic_fetch_add(&worker->shared->connection_count, 1);
    worker_post(worker, &connection->assignment);
    return true;
}
