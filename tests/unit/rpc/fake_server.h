// A whole hub of two shards on one thread, with a clock that only the test moves.
#pragma once

#include "rpc/json.h"
#include "rpc/session.h"

typedef struct FakeServer {
    Hub hub;
    int64_t now_ns;
    int64_t reading_ns; // the time that passes whenever the clock is read
    STAILQ_HEAD(, Letter) mail;
    Heap test_heap;
} FakeServer;

void fake_start(FakeServer *server);
// Every session must have been closed. Asserts that no memory is left.
void fake_stop(FakeServer *server);
// Opens the mail and runs each shard, once.
void fake_run_once(FakeServer *server);
// Runs, letting time pass from one deadline to the next, until then and until all calls are done.
void fake_run_until(FakeServer *server, int64_t until_ns);

// NULL if memory runs out.
Session *fake_connect(FakeServer *server);
// `args` is JSON, written with ' for ".
void fake_send(FakeServer *server, Session *session, const char *method, const char *args);
// Takes all of the session's output as JSON, a message to a line. The caller frees it.
Output fake_receive(FakeServer *server, Session *session);
