#include "rpc/fake_server.h"

#include "support/check.h"

static int64_t read_clock(void *context) {
    FakeServer *server = context;
    return server->now_ns += server->reading_ns;
}

static double read_date(void *context) {
    return (double)((FakeServer *)context)->now_ns / NS_PER_SECOND;
}

static void ignore_log(void *context __attribute__((unused)),
                       LogLevel level __attribute__((unused)),
                       const char *message __attribute__((unused)),
                       const char *const *fields __attribute__((unused))) {
}

static void ignore_change(void *context __attribute__((unused))) {
}

static void post(void *context, size_t shard __attribute__((unused)), Letter *letter) {
    STAILQ_INSERT_TAIL(&((FakeServer *)context)->mail, letter, in_mailbox);
}

void fake_start(FakeServer *server) {
    static const HubSettings settings = {.shard_count = 2,
                                         .max_rooms = 100,
                                         .max_views = 100,
                                         .max_message_bytes = 1 << 20,
                                         .lag_bytes = 1 << 20,
                                         .max_queue_bytes = 1 << 24};
    *server = (FakeServer){.now_ns = NS_PER_SECOND};
    STAILQ_INIT(&server->mail);
    assert_true(hub_init(&server->hub, &settings, (Host){server, read_clock, read_date, ignore_log},
                         (Post){server, post}));
}

void fake_stop(FakeServer *server) {
    fake_run_until(server, server->now_ns);
    assert_int_equal(server->hub.session_count, 0);
    hub_free(&server->hub);
    assert_int_equal(server->hub.heap.used_bytes, 0);
}

static void open_mail(FakeServer *server) {
    for (Letter *letter; (letter = STAILQ_FIRST(&server->mail));) {
        STAILQ_REMOVE_HEAD(&server->mail, in_mailbox);
        letter->open(letter);
    }
}

void fake_run_once(FakeServer *server) {
    open_mail(server);
    for (size_t i = 0; i < server->hub.settings.shard_count; i++)
        shard_run(&server->hub.shards[i]);
    open_mail(server);
}

void fake_run_until(FakeServer *server, int64_t until_ns) {
    for (int64_t next_ns = 0; next_ns <= until_ns;) {
        if (server->now_ns < next_ns)
            server->now_ns = next_ns;
        fake_run_once(server);
        next_ns = TIME_NEVER;
        for (size_t i = 0; i < server->hub.settings.shard_count; i++)
            if (shard_deadline_ns(&server->hub.shards[i]) < next_ns)
                next_ns = shard_deadline_ns(&server->hub.shards[i]);
    }
}

Session *fake_connect(FakeServer *server) {
    return session_open(&server->hub.shards[0], (Peer){"test"}, ignore_change, NULL);
}

void fake_send(FakeServer *server, Session *session, const char *method, const char *args) {
    Output json = {.heap = &server->test_heap};
    Output message = {.heap = &server->test_heap};
    output_format(&json, "[0, 1, '%s', [%s]]", method, args);
    for (size_t i = 0; i < json.size; i++)
        json.bytes[i] = json.bytes[i] == '\'' ? '"' : json.bytes[i];
    Error error;
    assert_true(json_to_msgpack(output_bytes(&json), &message, &error));
    // In two pieces, so that the framer has to hold the first.
    session_receive(session, message.bytes, 2);
    session_receive(session, message.bytes + 2, message.size - 2);
    output_free(&json);
    output_free(&message);
}

Output fake_receive(FakeServer *server, Session *session) {
    Output lines = {.heap = &server->test_heap};
    for (const Packet *packet; (packet = session_output(session)); session_output_sent(session)) {
        json_write_msgpack(&lines, (Bytes){(const char *)packet->bytes, packet->size});
        output_raw(&lines, "\n", 1);
    }
    output_raw(&lines, "", 1);
    return lines;
}
