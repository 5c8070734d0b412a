// HTTP, the upgrade, and WebSocket frames. The input is all that one client sends. The connection's
// socket is never opened: its protocol gets the bytes directly.
#include "fuzz.h"

#include "net/transport/connection.h"

static Connection *open_connection(Worker *worker, Heap *heap) {
    Connection *connection = heap_alloc(heap, 1, sizeof *connection);
    *connection = (Connection){
        .worker = worker, .heap = heap, .protocol = &HTTP_PROTOCOL, .write_buffer.heap = heap};
    LIST_INSERT_HEAD(&worker->connections, connection, in_worker);
    uv_tcp_init(&worker->loop, &connection->socket);
    connection->socket.data = connection;
    connection->protocol->start(connection);
    return connection;
}

static bool is_listening(const Connection *connection) {
    return !LIST_EMPTY(&connection->worker->connections) && !connection->is_output_complete &&
           !connection->write_buffer.failed;
}

static void feed_input(FakeServer *server, Connection *connection, const char *bytes, size_t size) {
    size_t piece = piece_bytes(size);
    for (size_t at = 0; at < size && is_listening(connection); at += piece) {
        connection->protocol->receive(connection, bytes + at,
                                      size - at < piece ? size - at : piece);
        fake_run_once(server);
        if (!is_listening(connection))
            return;
        connection->protocol->has_partial_input(connection);
        output_rewind(&connection->write_buffer, 0);
        connection->protocol->fill_output(connection);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ServerState shared = {.settings = {.allowed_hosts = "game.example, [::1]:80",
                                              .allowed_origins = "https://play.example:8443/"}};
    static Worker worker = {.shared = &shared};
    FakeServer server;
    fuzz_server_start(&server, FAKE_SETTINGS);
    shared.core = server.core; // it is only read, for logs and metrics
    worker.shard = &server.core.shards[0];
    TAILQ_INIT(&worker.changed);
    if (uv_loop_init(&worker.loop) != 0)
        abort();

    Connection *connection = open_connection(&worker, &server.core.heap);
    feed_input(&server, connection, (const char *)data, size);
    connection_close(connection);
    loop_dispose(&worker.loop);
    fuzz_server_finish_calls(&server);
    fake_stop(&server);
    return 0;
}
