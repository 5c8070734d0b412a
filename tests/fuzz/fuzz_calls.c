// Framing and calls. The input is all that one client sends to a server.
#include "fuzz.h"

enum {
    PIECE_BYTES = 61, // so that messages are cut in all sorts of places
    LAST_TURNS = 6,
};

static void read_output(Session *session, Heap *heap) {
    for (const Packet *packet; (packet = session_output(session)); session_output_sent(session)) {
        msgpack_unpacked message;
        msgpack_unpacked_init(&message);
        size_t used = 0;
        msgpack_unpack_next(&message, (const char *)packet->bytes, packet->size, &used);
        assert(used == packet->size && message.data.type == MSGPACK_OBJECT_ARRAY);
        Output json = {.heap = heap};
        json_write(&json, &message.data);
        assert(bytes_are_utf8(output_bytes(&json)));
        output_free(&json);
        msgpack_unpacked_destroy(&message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FakeServer server;
    fuzz_server_start(&server);
    Session *session = fake_connect(&server);
    for (size_t at = 0; at < size; at += PIECE_BYTES)
        session_receive(session, data + at, size - at < PIECE_BYTES ? size - at : PIECE_BYTES);
    for (uint64_t turn = 0; turn < session_message_count(session) / 2 + LAST_TURNS; turn++) {
        fake_run_once(&server);
        read_output(session, &server.test_heap);
    }
    session_close(session);
    fuzz_server_finish_calls(&server);

    // The room that the seeds use. It is ticked behind its own back, so no call may follow.
    Room *room = venue_find(&hub_shard_of(&server.hub, "a")->venue, "a");
    if (room) {
        check_goes_on_from_snapshot(room->sim, &server.hub.heap);
        shard_close_room(hub_shard_of(&server.hub, "a"), room);
    }
    fake_stop(&server);
    return 0;
}
