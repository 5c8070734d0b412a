#include "client.h"

#include "values.h"

#include <stdlib.h>

enum {
    REQUEST = 0,
    MAX_MESSAGE_BYTES = 256 << 20,
};

typedef struct Write {
    uv_write_t request;
    char *bytes;
} Write;

static void fail(Client *client, const char *cause) {
    if (uv_is_closing((uv_handle_t *)&client->socket))
        return;
    fprintf(stderr, "error: %s\n", cause);
    client->failed = true;
    client_close(client);
}

static void dispatch(Client *client, const msgpack_object_array *message) {
    const msgpack_object *item = message->ptr;
    if (message->size == 3) { // [2, topic, [body]]
        client->on_event(client, &item[1], item_of(&item[2], 0));
    } else if (item[2].type == MSGPACK_OBJECT_NIL) { // [1, id, error, result]
        client->on_result(client, (uint32_t)number_of(&item[1]), &item[3]);
    } else {
        char refusal[512];
        msgpack_object_print_buffer(refusal, sizeof refusal, item[2]);
        fail(client, refusal);
    }
}

static bool on_message(void *context, const LedgeMessage *message) {
    Client *client = context;
    msgpack_unpacked decoded;
    msgpack_unpacked_init(&decoded);
    if (msgpack_unpack_next(&decoded, (const char *)message->bytes, message->size, NULL) ==
        MSGPACK_UNPACK_SUCCESS)
        dispatch(client, &decoded.data.via.array);
    else
        fail(client, "a message could not be decoded");
    msgpack_unpacked_destroy(&decoded);
    return !uv_is_closing((uv_handle_t *)&client->socket);
}

static void on_alloc(uv_handle_t *socket, size_t suggested_bytes, uv_buf_t *buffer) {
    (void)suggested_bytes;
    Client *client = socket->data;
    *buffer = uv_buf_init(client->incoming, sizeof client->incoming);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer) {
    Client *client = socket->data;
    if (size < 0) {
        fail(client, uv_strerror((int)size));
        return;
    }
    LedgeFramingStatus status = ledge_framer_feed(&client->framer, buffer->base, (size_t)size);
    if (status != LEDGE_FRAMING_OK)
        fail(client, ledge_framing_status_text(status));
}

static void on_connected(uv_connect_t *connecting, int status) {
    Client *client = connecting->handle->data;
    if (status == 0)
        status = uv_read_start(connecting->handle, on_alloc, on_read);
    if (status == 0)
        client->on_connect(client);
    else
        fail(client, uv_strerror(status));
}

void client_connect(Client *client, uv_loop_t *loop, const struct sockaddr *address) {
    client->framer =
        (LedgeFramer){.max_bytes = MAX_MESSAGE_BYTES, .handle = on_message, .context = client};
    msgpack_packer_init(&client->packer, &client->outgoing, msgpack_sbuffer_write);
    uv_tcp_init(loop, &client->socket);
    client->socket.data = client;
    uv_tcp_nodelay(&client->socket, 1); // or small calls wait tens of milliseconds
    int status = uv_tcp_connect(&client->connecting, &client->socket, address, on_connected);
    if (status != 0)
        fail(client, uv_strerror(status));
}

static void on_closed(uv_handle_t *socket) {
    Client *client = socket->data;
    ledge_framer_reset(&client->framer);
}

void client_close(Client *client) {
    if (!uv_is_closing((uv_handle_t *)&client->socket))
        uv_close((uv_handle_t *)&client->socket, on_closed);
}

msgpack_packer *client_begin(Client *client, const char *method, size_t key_count) {
    msgpack_packer *packer = &client->packer;
    msgpack_pack_array(packer, 4); // [0, id, method, [args]]
    msgpack_pack_int(packer, REQUEST);
    msgpack_pack_uint32(packer, ++client->last_id);
    pack_text(packer, method);
    msgpack_pack_array(packer, 1);
    msgpack_pack_map(packer, key_count);
    return packer;
}

static void finish_write(Client *client, Write *write, int status) {
    free(write->bytes);
    free(write);
    if (status != 0)
        fail(client, uv_strerror(status));
}

static void on_written(uv_write_t *request, int status) {
    finish_write(request->handle->data, (Write *)request, status);
}

void client_send(Client *client) {
    unsigned size = (unsigned)client->outgoing.size;
    uv_buf_t buffer = uv_buf_init(msgpack_sbuffer_release(&client->outgoing), size);
    Write *write = malloc(sizeof *write);
    if (!write) {
        free(buffer.base);
        fail(client, "out of memory");
        return;
    }
    write->bytes = buffer.base;
    int status = uv_write(&write->request, (uv_stream_t *)&client->socket, &buffer, 1, on_written);
    if (status != 0)
        finish_write(client, write, status);
}
