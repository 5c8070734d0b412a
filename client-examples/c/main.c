// Sends one ball through another in a paused room, and prints their contacts.
#include "client.h"
#include "values.h"

#include <stdlib.h>

static const char ROOM[] = "c-example";

static msgpack_packer *begin_in_room(Client *client, const char *method, size_t key_count) {
    msgpack_packer *packer = client_begin(client, method, key_count + 1);
    pack_text_field(packer, "room", ROOM);
    return packer;
}

static void pack_ball(msgpack_packer *packer, uint32_t id, double x, double speed) {
    msgpack_pack_map(packer, 4);
    pack_number_field(packer, "id", id);
    pack_vec_field(packer, "pos", x, 0);
    pack_vec_field(packer, "vel", speed, 0);
    pack_text(packer, "shape");
    msgpack_pack_map(packer, 1);
    pack_number_field(packer, "circle", 10);
}

// Calls to one room run in order, so none needs to wait for the answer to the one before.
static void play(Client *client) {
    msgpack_packer *packer = begin_in_room(client, "sprite.set", 1);
    pack_text(packer, "sprites");
    msgpack_pack_array(packer, 2);
    pack_ball(packer, 1, 0, 480);
    pack_ball(packer, 2, 50, 0);
    client_send(client);

    pack_text_field(begin_in_room(client, "subscribe", 1), "topic", "contacts");
    client_send(client);
    pack_number_field(begin_in_room(client, "clock.step", 1), "ticks", 12);
    client_send(client);
    begin_in_room(client, "room.close", 0);
    client_send(client);
}

static void on_connect(Client *client) {
    msgpack_packer *packer = begin_in_room(client, "room.create", 1);
    pack_text(packer, "paused");
    msgpack_pack_true(packer);
    client_send(client);
}

// Plays only once the room is known to be new, and leaves when the last call is answered.
static void on_result(Client *client, uint32_t id, const msgpack_object *result) {
    if (id == 1) {
        play(client);
    } else if (id == client->last_id) {
        printf("closed at tick %g\n", number_of(field_of(result, "tick")));
        client_close(client);
    }
}

static void print_contact(const msgpack_object *contact) {
    const msgpack_object *mtv = field_of(contact, "mtv");
    printf("tick %g: %g and %g ", number_of(field_of(contact, "tick")),
           number_of(field_of(contact, "a")), number_of(field_of(contact, "b")));
    if (text_is(field_of(contact, "phase"), "end"))
        puts("part");
    else
        printf("overlap, mtv [%g, %g]\n", number_of(item_of(mtv, 0)), number_of(item_of(mtv, 1)));
}

static void on_event(Client *client, const msgpack_object *topic, const msgpack_object *body) {
    (void)client;
    const msgpack_object *contacts = text_is(topic, "contacts") ? field_of(body, "contacts") : NULL;
    for (size_t i = 0; item_of(contacts, i); i++)
        print_contact(item_of(contacts, i));
}

int main(int argc, char **argv) {
    struct sockaddr_in address;
    long port = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (port < 1 || port > UINT16_MAX || uv_ip4_addr(argv[1], (int)port, &address) != 0) {
        fputs("usage: ledge_c_example IPV4-ADDRESS PORT\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    Client client = {.on_connect = on_connect, .on_result = on_result, .on_event = on_event};
    uv_loop_t *loop = uv_default_loop();
    client_connect(&client, loop, (const struct sockaddr *)&address);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return client.failed ? 1 : 0;
}
