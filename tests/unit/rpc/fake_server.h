// A whole core on one thread, with a clock that only the test moves. What other threads would do
// waits in queues, which the test may work through in any order that threads could.
#pragma once

#include "room/storage/recording_store.h"
#include "rpc/json/json.h"
#include "rpc/session/session.h"

enum {
    FAKE_MAX_SHARDS = 3,
};

typedef STAILQ_HEAD(, Task) TaskQueue;

typedef struct FakeServer {
    ServerCore core;
    RecordingStore store; // in use if it has a disk
    int64_t now_ns;
    int64_t reading_ns; // the time that passes whenever the clock is read
    STAILQ_HEAD(, Message) inboxes[FAKE_MAX_SHARDS];
    TaskQueue disk_tasks, pool_tasks;
    STAILQ_HEAD(, Message) away; // work that has left its shard, and has not yet run
    bool prints_log;
    Heap test_heap;
} FakeServer;

extern const CoreSettings FAKE_SETTINGS;

// With those settings, and no disk.
void fake_start(FakeServer *server);
// False if memory runs out, with nothing to stop.
bool fake_start_with(FakeServer *server, const CoreSettings *settings);
// Records from now on, and starts to reopen the disk's rooms. After a failure it can only be
// stopped.
bool fake_mount(FakeServer *server, Disk *disk, StoreSettings settings);
// Runs until that has ended.
void fake_await_reopening(FakeServer *server);
// Every session must have been closed. Asserts that no memory is left.
void fake_stop(FakeServer *server);

// These three are false if nothing was waiting.
bool fake_deliver_message(FakeServer *server, size_t shard);
bool fake_run_pool_task(FakeServer *server);
// With no task, it runs store_maintain.
bool fake_run_disk_task(FakeServer *server);

// Runs one turn of a shard. Work that is expected to be slow, or that the test picks, goes away.
typedef bool SlownessTest(void *context, const Work *work);
void fake_run_shard(FakeServer *server, size_t shard, SlownessTest *is_slow, void *context);
// Runs one piece of that work, after skipping some, and posts it back. False if there is none.
bool fake_run_away_work(FakeServer *server, size_t skipped, bool is_slow);

// Runs each shard once, and empties every queue before and after.
void fake_run_once(FakeServer *server);
// Runs, letting time pass from one deadline to the next, until then and until all calls are done.
void fake_run_until(FakeServer *server, int64_t until_ns);
// When a shard next has work: 0 for at once, or TIME_NEVER.
int64_t fake_deadline_ns(const FakeServer *server);
// NULL if there is none.
Room *fake_room(const FakeServer *server, const char *name);
// Without a call. The server must be at rest, with no client.
void fake_close_room(FakeServer *server, const Room *room);

// NULL if memory runs out.
Session *fake_connect(FakeServer *server);
// Appends the msgpack for JSON that is written with ' for ", which it changes.
void fake_encode(Output *json, Output *message);
// `args` is such JSON.
void fake_send(FakeServer *server, Session *session, const char *method, const char *args);
// Takes all of the session's output as JSON, a message to a line. The caller frees it.
Output fake_receive(FakeServer *server, Session *session);
