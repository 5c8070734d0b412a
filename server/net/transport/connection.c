#include "net/transport/connection.h"

#include <poll.h>
#include <unistd.h>

enum {
    // Each time this much of a message has come, the deadline for its rest starts again.
    PROGRESS_BYTES = 64 << 10,
    // After this many writes in a row, the other connections get a turn.
    WRITES_IN_A_ROW = 16,
    // An idle connection keeps no larger a buffer.
    KEPT_STAGE_BYTES = 4 << 10,
    // Closing with input unread resets the connection, which may cost the client our last words.
    // So we go on reading for this long after them.
    LINGER_NS = 2 * NS_PER_SECOND,
};

static uv_stream_t *stream_of(Connection *connection) {
    return (uv_stream_t *)&connection->socket;
}

static bool is_closed(const Connection *connection) {
    return uv_is_closing((const uv_handle_t *)&connection->socket);
}

static int64_t timeout_from_now_ns(const Connection *connection) {
    return worker_now_ns(connection->worker) +
           connection->worker->site->settings.message_timeout_ns;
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
    finish_protocol(connection);
    output_free(&connection->staged);
    heap_free(connection);
}

void connection_close(Connection *connection) {
    if (is_closed(connection))
        return;
    forget_change(connection);
    LIST_REMOVE(connection, in_worker);
    atomic_fetch_sub(&connection->worker->site->connection_count, 1);
    uv_close((uv_handle_t *)&connection->socket, free_connection);
    if (connection->session)
        session_close(connection->session);
    connection->session = NULL;
}

bool connection_open_session(Connection *connection) {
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

static size_t appetite_of(const Connection *connection) {
    if (connection->heard_end)
        return 0;
    if (!connection->session || connection->has_said_all)
        return WORKER_READ_BYTES;
    size_t bytes = session_appetite(connection->session);
    return bytes < WORKER_READ_BYTES ? bytes : WORKER_READ_BYTES;
}

static void lend_read_space(uv_handle_t *socket, size_t suggested __attribute__((unused)),
                            uv_buf_t *space) {
    Connection *connection = socket->data;
    *space = uv_buf_init(connection->worker->read_space, (unsigned)appetite_of(connection));
}

static uint64_t messages_received(const Connection *connection) {
    return connection->session ? session_message_count(connection->session) : 0;
}

static void watch_progress(Connection *connection, bool finished_a_message) {
    if (!connection->protocol->is_midway(connection)) {
        connection->input_deadline_ns = TIME_NEVER;
    } else if (connection->input_deadline_ns == TIME_NEVER || finished_a_message ||
               connection->midway_bytes >= PROGRESS_BYTES) {
        connection->input_deadline_ns = timeout_from_now_ns(connection);
        connection->midway_bytes = 0;
    }
}

static void take_bytes(Connection *connection, const char *bytes, size_t size) {
    metric_add(&connection->worker->shard->venue.metrics, METRIC_RECEIVED_BYTES, (int64_t)size);
    if (connection->has_said_all)
        return;
    worker_note_awake(connection->worker);
    uint64_t messages = messages_received(connection);
    connection->midway_bytes += size;
    connection->protocol->receive(connection, bytes, size);
    if (!is_closed(connection))
        watch_progress(connection, messages_received(connection) != messages);
}

static void take_end(Connection *connection) {
    connection->heard_end = true;
    connection->input_deadline_ns = TIME_NEVER;
    if (connection->is_lingering || (!connection->session && !connection->has_said_all)) {
        connection_close(connection);
        return;
    }
    connection->close_deadline_ns = timeout_from_now_ns(connection);
    if (connection->session)
        session_end_input(connection->session);
}

static void pace_reading(Connection *connection);

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *space) {
    Connection *connection = socket->data;
    if (size > 0)
        take_bytes(connection, space->base, (size_t)size);
    else if (size == UV_EOF)
        take_end(connection);
    else if (size < 0 && size != UV_ENOBUFS) // that one only says that there was no appetite
        connection_close(connection);
    note_change(connection);
    pace_reading(connection);
}

static void pace_reading(Connection *connection) {
    bool reads = appetite_of(connection) > 0;
    if (is_closed(connection) || reads == connection->is_reading)
        return;
    connection->is_reading = reads;
    // The time in which we would not listen is not held against the client.
    connection->input_deadline_ns = TIME_NEVER;
    if (!reads)
        uv_read_stop(stream_of(connection));
    else if (uv_read_start(stream_of(connection), lend_read_space, on_read) == 0)
        watch_progress(connection, false);
    else
        connection_close(connection);
}

static void count_written(Connection *connection) {
    metric_add(&connection->worker->shard->venue.metrics, METRIC_SENT_BYTES,
               (int64_t)connection->staged.size);
    output_rewind(&connection->staged, 0);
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
static void write_staged(Connection *connection, bool may_try) {
    uv_buf_t rest = {.base = (char *)connection->staged.bytes, .len = connection->staged.size};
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
    if (connection->heard_end ||
        uv_shutdown(&connection->shutdown, stream_of(connection), NULL) != 0)
        connection_close(connection);
}

static void write_output(Connection *connection) {
    for (int writes = 0; !connection->is_writing && !is_closed(connection); writes++) {
        if (!connection->has_said_all)
            connection->protocol->stage(connection);
        if (connection->staged.failed) {
            connection_close(connection);
        } else if (connection->staged.size > 0) {
            write_staged(connection, writes < WRITES_IN_A_ROW);
        } else {
            if (connection->staged.capacity > KEPT_STAGE_BYTES)
                output_free(&connection->staged);
            if (connection->has_said_all && !connection->is_lingering)
                linger(connection);
            return;
        }
    }
}

void connection_update(Connection *connection) {
    forget_change(connection);
    SessionState state = connection->session ? session_state(connection->session) : SESSION_OPEN;
    if (state == SESSION_CUT)
        connection_close(connection);
    write_output(connection);
    bool is_ending = state == SESSION_FINISHED || connection->has_said_all;
    if (is_ending && connection->close_deadline_ns == TIME_NEVER)
        connection->close_deadline_ns = timeout_from_now_ns(connection);
    pace_reading(connection);
}

// While we do not read, libuv does not see a client hang up.
static void check_hang_up(Connection *connection) {
    struct pollfd probe = {.fd = connection->fd, .events = POLLRDHUP};
    if (poll(&probe, 1, 0) > 0)
        session_stop_long_work(connection->session);
}

void connection_patrol(Connection *connection, int64_t now_ns) {
    Session *session = connection->session;
    bool is_overdue = now_ns >= connection->input_deadline_ns;
    if (now_ns >= connection->close_deadline_ns || (is_overdue && !session)) {
        connection_close(connection);
        return;
    }
    if (!session)
        return;
    if (is_overdue) {
        Error error;
        error_write(&error, ERROR_LIMIT, "message: the rest of it did not come in time");
        connection->input_deadline_ns = TIME_NEVER;
        session_fail(session, &error);
    }
    session_patrol(session);
    if (!connection->is_reading && !connection->heard_end)
        check_hang_up(connection);
}

static void open_arrival(Letter *letter) {
    Connection *connection = CONTAINER_OF(letter, Connection, arrival);
    Worker *worker = connection->worker;
    LIST_INSERT_HEAD(&worker->connections, connection, in_worker);
    uv_tcp_init(&worker->loop, &connection->socket);
    connection->socket.data = connection;
    if (uv_tcp_open(&connection->socket, connection->fd) != 0) {
        close(connection->fd);
        connection_close(connection);
        return;
    }
    int64_t quiet_seconds = (worker->site->settings.keep_alive_ns - 1) / NS_PER_SECOND + 1;
    uv_tcp_keepalive(&connection->socket, true, (unsigned)quiet_seconds);
    uv_tcp_nodelay(&connection->socket, true);
    worker_start_patrol(worker);
    if (connection->protocol->start(connection))
        pace_reading(connection);
    else
        connection_close(connection);
}

bool connection_hand_over(Worker *worker, int fd, Peer peer, const Protocol *protocol) {
    Heap *heap = &worker->site->hub.heap;
    Connection *connection = heap_alloc(heap, 1, sizeof *connection);
    if (!connection)
        return false;
    *connection = (Connection){.worker = worker,
                               .heap = heap,
                               .protocol = protocol,
                               .staged.heap = heap,
                               .peer = peer,
                               .fd = fd,
                               .arrival.open = open_arrival,
                               .input_deadline_ns = TIME_NEVER,
                               .close_deadline_ns = TIME_NEVER};
    atomic_fetch_add(&worker->site->connection_count, 1);
    worker_post(worker, &connection->arrival);
    return true;
}
