// A piece of work: one tick, one call, or one step of a long call. It is the unit that may leave a
// shard's thread, so it has three phases:
//
//     start    on the shard's thread   takes the room's strand, and copies what `run` must know
//     run      on any thread           may be slow
//     finish   on the shard's thread   gives the strand back, and sends the answer
//
// While `run` goes on, the shard may be doing anything else. So `run` may touch only its strand's
// room, its own call, the scratch space that it is given, and what is safe from any thread: heaps,
// metrics, outboxes, the host and the store. It never touches the shard or a shard client.
#pragma once

#include "room/room_context.h"
#include "rpc/message.h"

typedef struct Work Work;

// All but `run` are called on the shard's thread. Only `run` and `finish` must be set.
typedef struct WorkKind {
    // For a client's work. False if it has to wait, or has been done already.
    bool (*start)(Work *work, int64_t until_ns);
    void (*run)(Work *work, Scratch *scratch);
    void (*finish)(Work *work, bool was_slow);
    // The strand that it was waiting for may be free.
    void (*wake)(Work *work);
    // It is still running, and has turned out to be slow.
    void (*note_slow)(Work *work);
    // Other work has begun to wait for the strand that it holds.
    void (*hurry)(Work *work);
} WorkKind;

struct Work {
    const WorkKind *kind;
    bool is_slow; // it is expected to be, so it should not run on the shard's thread at all

    // For the host, from shard_next_work until work_finish.
    Message message;
    void *runner;
    int64_t cpu_ns; // what slow work took, if the host can tell
    int64_t cpu_start_ns;

    struct ShardClient *client; // NULL for the shard's own work
    atomic_int *probation;      // its token's, or its session's: see client_expects_slow
    bool is_runnable, is_waiter, is_running;
    bool is_woken; // while it was running
    TAILQ_ENTRY(Work) in_runnable, in_waiters;
};

typedef TAILQ_HEAD(WorkQueue, Work) WorkQueue;

static inline void work_run(Work *work, Scratch *scratch) {
    work->kind->run(work, scratch);
}

// The work may be gone afterwards.
static inline void work_finish(Work *work, bool was_slow) {
    work->is_running = false;
    work->kind->finish(work, was_slow);
}

static inline void work_note_slow(Work *work) {
    if (work->kind->note_slow)
        work->kind->note_slow(work);
}
