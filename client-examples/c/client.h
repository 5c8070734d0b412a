// One connection to a Ledge server, on a libuv loop.
#pragma once

#include <ledge_framing.h>
#include <msgpack.h>
#include <uv.h>

typedef struct Client Client;

// Zero it and set the callbacks. What they are given lasts until they return.
struct Client {
    void (*on_connect)(Client *client);
    void (*on_result)(Client *client, uint32_t id, const msgpack_object *result);
    void (*on_event)(Client *client, const msgpack_object *topic, const msgpack_object *body);
    bool failed; // a refusal or a broken connection, either of which is printed and closes it

    uv_tcp_t socket;
    uv_connect_t connecting;
    LedgeFramer framer;
    msgpack_sbuffer outgoing;
    msgpack_packer packer;
    uint32_t last_id;
    char incoming[1 << 16];
};

void client_connect(Client *client, uv_loop_t *loop, const struct sockaddr *address);
void client_close(Client *client);

// Starts a call. Pack that many keys and values, then send it.
msgpack_packer *client_begin(Client *client, const char *method, size_t key_count);
// Its id, which on_result will be given, is then in `last_id`. The first is 1.
void client_send(Client *client);
