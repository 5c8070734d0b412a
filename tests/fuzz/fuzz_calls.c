// Framing and calls. The input is what clients send to a server, with cues between the stretches.
// A cue is the message ["cue", kind, amount], which is not sent.
#include "fuzz.h"

#include "codec/cursor.h"
#include "support/memory_disk.h"

#define CUE_MARK "\223\243cue" // an array of three, and a text of three

enum {
    CLIENT_COUNT = 3,
    MAX_TURNS = 8, // for one cue, and at the end
    TIGHT_BYTES = 1 << 10,
};

typedef enum CueKind {
    CUE_SERVE,   // only at the very start: the amount holds ServeFlags
    CUE_CLIENT,  // that one sends what follows, and connects if it has to
    CUE_RUN,     // for that many turns
    CUE_WAIT,    // for that many seconds
    CUE_DEAFEN,  // the client stops reading, or with 0 goes on
    CUE_END,     // the client will send no more
    CUE_HANG_UP, // the client is gone
    CUE_COUNT,
} CueKind;

typedef enum ServeFlags {
    SERVE_WITH_SECRET = 1,
    SERVE_WITH_DISK = 2,
    SERVE_WITH_TIGHT_LIMITS = 4,
} ServeFlags;

typedef struct Cue {
    uint32_t kind, amount;
} Cue;

typedef struct Client {
    Session *session; // or NULL
    bool is_deaf;
} Client;

typedef struct Play {
    FakeServer server;
    MemoryDisk disk;
    Client clients[CLIENT_COUNT];
    Client *speaker;
    uint64_t message_count; // since the last turn
} Play;

// False if no sound cue comes next. It moves past a broken one too.
static bool take_cue(Cursor *rest, Cue *cue) {
    if (rest->left < strlen(CUE_MARK) || memcmp(rest->at, CUE_MARK, strlen(CUE_MARK)) != 0)
        return false;
    RecordReader reader = {.heap = &(Heap){0}};
    List parts;
    Error error;
    bool is_whole = record_read(&reader, rest, &parts, &error);
    bool is_sound = is_whole &&
                    value_u32(&parts.items[1], RANGE(0, CUE_COUNT - 1), &cue->kind, &error) &&
                    value_u32(&parts.items[2], RANGE(0, UINT16_MAX), &cue->amount, &error);
    if (!is_whole)
        cursor_take(rest, strlen(CUE_MARK));
    record_reader_free(&reader);
    return is_sound;
}

static void serve(Play *play, uint32_t flags) {
    CoreSettings settings = FAKE_SETTINGS;
    settings.hello_timeout_ns = INT64_C(10) * NS_PER_SECOND;
    if (flags & SERVE_WITH_SECRET)
        settings.secret = bytes_of(FUZZ_SECRET);
    if (flags & SERVE_WITH_TIGHT_LIMITS) {
        settings.max_rooms = settings.max_views = 2;
        settings.max_message_bytes = settings.lag_bytes = TIGHT_BYTES;
        settings.max_queue_bytes = 2 * TIGHT_BYTES;
    }
    fuzz_server_start(&play->server, settings);
    memory_disk_init(&play->disk);
    StoreSettings store = {.checkpoint_ticks = 3, .segment_bytes = 4 * TIGHT_BYTES};
    if (flags & SERVE_WITH_DISK && !fake_mount(&play->server, &play->disk.disk, store))
        abort();
}

static void hang_up(Client *client) {
    if (client->session)
        session_close(client->session);
    *client = (Client){0};
}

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

// As a connection would.
static void tend(Client *client, Heap *heap) {
    session_check_limits(client->session);
    if (!client->is_deaf)
        read_output(client->session, heap);
    if (session_state(client->session) != SESSION_OPEN)
        hang_up(client);
}

// With a turn more for every two messages that are waiting.
static void run(Play *play, uint64_t turns) {
    for (turns += play->message_count / 2; turns > 0; turns--) {
        fake_run_once(&play->server);
        for (size_t i = 0; i < CLIENT_COUNT; i++)
            if (play->clients[i].session)
                tend(&play->clients[i], &play->server.test_heap);
    }
    play->message_count = 0;
}

static void send_stretch(Play *play, Bytes stretch) {
    if (!play->speaker->session)
        play->speaker->session = fake_connect(&play->server);
    Session *session = play->speaker->session;
    if (!session)
        return;
    uint64_t count_before = session_message_count(session);
    size_t piece = piece_bytes(stretch.size);
    for (size_t at = 0; at < stretch.size; at += piece)
        session_receive(session, stretch.start + at,
                        stretch.size - at < piece ? stretch.size - at : piece);
    play->message_count += session_message_count(session) - count_before;
}

static void follow(Play *play, Cue cue) {
    Client *speaker = play->speaker;
    if (cue.kind == CUE_CLIENT)
        play->speaker = &play->clients[cue.amount % CLIENT_COUNT];
    else if (cue.kind == CUE_RUN)
        run(play, cue.amount % MAX_TURNS);
    else if (cue.kind == CUE_WAIT)
        play->server.now_ns += (int64_t)cue.amount * NS_PER_SECOND;
    else if (cue.kind == CUE_DEAFEN)
        speaker->is_deaf = cue.amount > 0;
    else if (cue.kind == CUE_END && speaker->session)
        session_end_input(speaker->session);
    else if (cue.kind == CUE_HANG_UP)
        hang_up(speaker);
}

// The room that the seeds use. It is ticked behind its own back, so no call may follow.
static void check_last_state(FakeServer *server) {
    Room *room = fake_room(server, "a");
    if (!room)
        return;
    check_goes_on_from_snapshot(room->sim, &server->core.heap);
    fake_close_room(server, room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Play play = {.speaker = &play.clients[0]};
    Cursor rest = cursor_over((Bytes){(const char *)data, size});
    Cursor start = rest;
    Cue cue;
    serve(&play, take_cue(&start, &cue) && cue.kind == CUE_SERVE ? cue.amount : 0);
    while (rest.left > 0) {
        const char *mark = memmem(rest.at, rest.left, CUE_MARK, strlen(CUE_MARK));
        if (mark != rest.at)
            send_stretch(&play, cursor_take(&rest, mark ? (size_t)(mark - rest.at) : rest.left));
        else if (take_cue(&rest, &cue))
            follow(&play, cue);
    }
    run(&play, MAX_TURNS);
    for (size_t i = 0; i < CLIENT_COUNT; i++)
        hang_up(&play.clients[i]);
    fuzz_server_finish_calls(&play.server);
    check_last_state(&play.server);
    fake_stop(&play.server);
    memory_disk_free(&play.disk);
    return 0;
}
