#include "rpc/fake_server.h"
#include "support/check.h"

static uint64_t tick_of(const FakeServer *server, const char *name) {
    return sim_now(fake_room(server, name)->sim);
}

TEST(every_room_keeps_its_own_rate_for_a_minute) {
    FakeServer server;
    fake_start(&server);
    Session *client = fake_connect(&server);
    char text[64];
    for (int rate = 1; rate < 100; rate += 7) {
        snprintf(text, sizeof text, "{'room': 'r%d', 'rate': %d}", rate, rate);
        fake_send(&server, client, "room.create", text);
    }
    int64_t start_ns = server.now_ns;
    fake_run_until(&server, start_ns + 30LL * NS_PER_SECOND);
    fake_send(&server, client, "room.close", "{'room': 'r50'}");
    fake_run_until(&server, start_ns + 60LL * NS_PER_SECOND + NS_PER_MS);
    for (int rate = 1; rate < 100; rate += 7) {
        snprintf(text, sizeof text, "r%d", rate);
        if (rate != 50)
            assert_int_equal(tick_of(&server, text), 60 * rate);
    }
    session_close(client);
    fake_stop(&server);
}

TEST(long_steps_and_floods_starve_nobody) {
    FakeServer server;
    fake_start(&server);
    server.reading_ns = 20000;
    Session *greedy = fake_connect(&server);
    Session *modest = fake_connect(&server);
    fake_send(&server, greedy, "room.create", "{'room': 'slow', 'paused': true}");
    fake_send(&server, greedy, "room.create", "{'room': 'live', 'rate': 100}");
    fake_send(&server, greedy, "clock.step", "{'room': 'slow', 'ticks': 1000000}");
    for (int i = 0; i < 3000; i++)
        fake_send(&server, greedy, "clock.get", "{'room': 'live'}");
    fake_send(&server, modest, "clock.get", "{'room': 'live'}");
    fake_run_once(&server);
    assert_non_null(session_output(modest));
    for (int64_t end_ns = server.now_ns + NS_PER_SECOND; server.now_ns < end_ns;) {
        fake_run_once(&server);
        while (session_output(greedy))
            session_output_sent(greedy);
    }
    assert_in_range(tick_of(&server, "live"), 99, 101);
    assert_int_equal(fake_room(&server, "live")->clock.slipped_ns, 0);
    assert_in_range(tick_of(&server, "slow"), 1000, 999999);
    session_close(greedy);
    session_close(modest);
    fake_stop(&server);
}

TEST(a_large_full_picture_does_not_make_its_reader_lag) {
    FakeServer server;
    fake_start(&server);
    server.core.settings.lag_bytes = 2000;
    Session *client = fake_connect(&server);
    fake_send(&server, client, "room.create", "{'room': 'a'}");
    for (int id = 1; id <= 20; id++) {
        char text[96];
        snprintf(text, sizeof text,
                 "{'room': 'a', 'sprites': [{'id': %d, 'shape': {'circle': 1}}]}", id);
        fake_send(&server, client, "sprite.set", text);
    }
    fake_run_until(&server, server.now_ns);
    while (session_output(client))
        session_output_sent(client);
    fake_send(&server, client, "subscribe", "{'room': 'a', 'topic': 'sprites'}");
    fake_run_until(&server, server.now_ns + NS_PER_SECOND / 10);
    assert_true(session_output(client)->size > server.core.settings.lag_bytes);
    while (session_output(client))
        session_output_sent(client);
    fake_run_until(&server, server.now_ns + NS_PER_SECOND / 10);
    assert_null(session_output(client));
    session_close(client);
    fake_stop(&server);
}

TEST(a_pause_withholds_nothing_from_slow_views) {
    FakeServer server;
    fake_start(&server);
    Session *client = fake_connect(&server);
    fake_send(&server, client, "room.create", "{'room': 'a', 'rate': 10}");
    fake_send(&server, client, "sprite.set",
              "{'room': 'a', 'sprites': [{'id': 1, 'shape': {'circle': 1}, 'vel': [5, 0]},"
              "{'id': 2, 'shape': {'circle': 1}}]}");
    fake_send(&server, client, "subscribe", "{'room': 'a', 'topic': 'sprites', 'every': 99}");
    fake_send(&server, client, "subscribe", "{'room': 'a', 'topic': 'contacts', 'every': 99}");
    fake_run_until(&server, server.now_ns + NS_PER_SECOND / 4);
    while (session_output(client))
        session_output_sent(client);
    for (int pause = 1; pause <= 2; pause++) {
        fake_send(&server, client, "clock.resume", "{'room': 'a'}");
        fake_send(&server, client, "clock.pause", "{'room': 'a'}");
        fake_run_until(&server, server.now_ns);
        Output lines = fake_receive(&server, client);
        assert_int_equal(strstr((char *)lines.bytes, "\"begin\"") != NULL, pause == 1);
        assert_int_equal(strstr((char *)lines.bytes, "\"pos\":[1") != NULL, pause == 1);
        output_free(&lines);
    }
    session_close(client);
    fake_stop(&server);
}

static bool is_never_slow(void *context __attribute__((unused)),
                          const Work *work __attribute__((unused))) {
    return false;
}

static bool is_always_slow(void *context __attribute__((unused)),
                           const Work *work __attribute__((unused))) {
    return true;
}

// Lets the shards go on, but none of the work that has left them.
static void run_loops(FakeServer *server, SlownessTest *is_slow) {
    for (size_t turn = 0; turn < 8; turn++) {
        size_t shard = turn % server->core.settings.shard_count;
        while (fake_deliver_message(server, shard))
            continue;
        fake_run_shard(server, shard, is_slow, NULL);
    }
}

static size_t take_output(Session *client) {
    size_t count = 0;
    for (; session_output(client); count++)
        session_output_sent(client);
    return count;
}

TEST(calls_wait_for_a_slow_tick_and_all_run_before_the_next) {
    FakeServer server;
    fake_start(&server);
    Session *client = fake_connect(&server);
    Session *other = fake_connect(&server);
    fake_send(&server, client, "room.create", "{'room': 'slow'}");
    fake_send(&server, client, "room.create", "{'room': 'other', 'paused': true}");
    fake_run_until(&server, server.now_ns);
    take_output(client);
    server.now_ns += NS_PER_SECOND / 50;
    run_loops(&server, is_always_slow);
    for (int i = 0; i < 9; i++)
        fake_send(&server, client, "clock.get", "{'room': 'slow'}");
    fake_send(&server, client, "clock.pause", "{'room': 'slow'}");
    fake_send(&server, other, "clock.step", "{'room': 'other'}");
    fake_send(&server, other, "room.list", "{}");
    run_loops(&server, is_never_slow);
    assert_int_equal(take_output(client), 0);
    assert_int_equal(take_output(other), 2);

    server.now_ns += NS_PER_SECOND; // so its next ticks are long overdue
    assert_true(fake_run_away_work(&server, 0, true));
    run_loops(&server, is_never_slow);
    assert_int_equal(take_output(client), 10);
    assert_int_equal(tick_of(&server, "slow"), 1);
    session_close(client);
    session_close(other);
    fake_stop(&server);
}

// {"exp": 100, "rooms": ["a"]}, signed with "secret".
static const char HELLO_UNTIL_100_S[] =
    "{'token': 'eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjEwMCwicm9vbXMiOlsiYSJdfQ."
    "Kfe6BKD3VfOAVX1rgEEj_nOwR-jP8SdlnwOrgRoJ_Xc'}";
static const char HELLO_WITH_SECRET[] = "{'token': 'secret'}";

static void start_with_secret(FakeServer *server) {
    CoreSettings settings = FAKE_SETTINGS;
    settings.secret = bytes_of("secret");
    settings.hello_timeout_ns = 10LL * NS_PER_SECOND;
    assert_true(fake_start_with(server, &settings));
}

// Whether the text is in what the client has been sent since it was last asked.
static bool hears(FakeServer *server, Session *client, const char *text) {
    session_check_limits(client);
    fake_run_until(server, server->now_ns);
    Output lines = fake_receive(server, client);
    bool is_there = strstr((char *)lines.bytes, text) != NULL;
    output_free(&lines);
    return is_there;
}

TEST(a_token_and_its_views_end_when_it_expires) {
    FakeServer server;
    start_with_secret(&server);
    Session *owner = fake_connect(&server);
    Session *client = fake_connect(&server);
    fake_send(&server, owner, "hello", HELLO_WITH_SECRET);
    fake_send(&server, owner, "room.create", "{'room': 'a', 'paused': true}");
    fake_run_until(&server, server.now_ns);
    fake_send(&server, client, "hello", HELLO_UNTIL_100_S);
    fake_send(&server, client, "subscribe", "{'room': 'a', 'topic': 'clock'}");
    assert_true(hears(&server, client, "\"full\":true"));
    server.now_ns = 100LL * NS_PER_SECOND - NS_PER_MS;
    fake_send(&server, owner, "clock.step", "{'room': 'a'}");
    assert_true(hears(&server, client, "\"tick\":1"));

    server.now_ns += NS_PER_MS;
    assert_true(hears(&server, client, "\"method\":\"hello\",\"code\":16"));
    fake_send(&server, client, "clock.get", "{'room': 'a'}");
    assert_true(hears(&server, client, "[1,1,[16,"));
    fake_send(&server, client, "hello", HELLO_WITH_SECRET);
    assert_true(hears(&server, client, "[1,1,null,"));
    fake_send(&server, owner, "clock.step", "{'room': 'a'}");
    assert_true(hears(&server, owner, "\"tick\":2"));
    assert_false(hears(&server, client, "clock"));
    session_close(owner);
    session_close(client);
    fake_stop(&server);
}

TEST(only_a_client_without_a_token_has_a_deadline) {
    FakeServer server;
    start_with_secret(&server);
    Session *member = fake_connect(&server);
    Session *silent = fake_connect(&server);
    fake_send(&server, member, "hello", HELLO_WITH_SECRET);
    server.now_ns += server.core.settings.hello_timeout_ns - 1;
    assert_false(hears(&server, silent, "error"));
    server.now_ns++;
    assert_true(hears(&server, silent, "no hello with a valid token came in time"));
    assert_false(hears(&server, member, "error"));
    fake_send(&server, member, "room.list", "{}");
    assert_true(hears(&server, member, "[1,1,null,"));
    session_close(member);
    session_close(silent);
    fake_stop(&server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_room_keeps_its_own_rate_for_a_minute),
        cmocka_unit_test(long_steps_and_floods_starve_nobody),
        cmocka_unit_test(calls_wait_for_a_slow_tick_and_all_run_before_the_next),
        cmocka_unit_test(a_large_full_picture_does_not_make_its_reader_lag),
        cmocka_unit_test(a_pause_withholds_nothing_from_slow_views),
        cmocka_unit_test(a_token_and_its_views_end_when_it_expires),
        cmocka_unit_test(only_a_client_without_a_token_has_a_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
