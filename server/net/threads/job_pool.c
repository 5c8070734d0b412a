// A tick runs a hundred jobs of some microseconds each, so helpers spin between them, and sleep
// only after a longer gap. Each thread of a team has a seat, which owns a stretch of every job's
// blocks. It takes those first, which keeps the same data in the same core's cache from job to job,
// and then any that others have left. So the borrower never waits for a helper that has not begun.
#include "net/threads/job_pool.h"

#include "base/array.h"

#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum {
    CACHE_LINE_BYTES = 64,
    LEAST_BLOCK_NS = 3000,
    WORK_PER_THREAD_NS = 200000, // of a tick
    SPIN_NS = 500000,
    SPINS_BETWEEN_CLOCKS = 256,
    SPINS_BEFORE_YIELDING = 1024,
};

// One word tells all that is needed to claim a job's blocks, so that a late helper cannot mix up
// two jobs. A cursor has the number of the job too, and then the next block.
#define NUMBER_SHIFT 16
#define SEATS_SHIFT 8
#define BYTE_MASK 0xffU

typedef struct Helper Helper;

typedef struct Cursor {
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t word;
} Cursor;

// The padding of these two keeps what different threads write on different cache lines.
typedef struct Team { // NOLINT(clang-analyzer-optin.performance.Padding)
    JobTeam lent;
    Helper *helpers[JOBS_MOST_THREADS]; // by seat; the borrower has the first
    uint64_t jobs_run;
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t job_word;
    BlockJob *job; // these two are valid for one who has claimed a block
    void *context;
    alignas(CACHE_LINE_BYTES) atomic_uint blocks_done; // by helpers
    Cursor cursors[JOBS_MOST_THREADS];
} Team;

struct Helper {    // NOLINT(clang-analyzer-optin.performance.Padding)
    Team own_team; // used when this is the first helper of a loan
    atomic_bool is_lent;
    bool has_thread;
    uv_thread_t thread;
    uv_sem_t wakeup;
    alignas(CACHE_LINE_BYTES) _Atomic(Team *) team;
    atomic_uint seat;
    atomic_bool worker_is_idle, is_asleep, is_stopping;
};

struct JobPool {
    JobLender lender;
    size_t count;
    Helper helpers[];
};

#define PEEK(atomic) atomic_load_explicit(atomic, memory_order_relaxed)

static inline void relax_cpu(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// Takes the next block of a seat's stretch. False if none is left, or the job is over.
static bool claim(Team *team, uint64_t job_word, uint32_t seat, uint32_t *block) {
    uint64_t number = job_word >> NUMBER_SHIFT;
    uint32_t seats = (job_word >> SEATS_SHIFT) & BYTE_MASK;
    size_t count = job_word & BYTE_MASK;
    _Atomic uint64_t *cursor = &team->cursors[seat].word;
    for (uint64_t seen = PEEK(cursor); seen >> NUMBER_SHIFT <= number;) {
        *block = (uint32_t)(seen >> NUMBER_SHIFT == number ? seen & BYTE_MASK
                                                           : jobs_block_start(count, seat, seats));
        if (*block >= jobs_block_start(count, seat + 1, seats))
            return false;
        if (atomic_compare_exchange_weak(cursor, &seen, number << NUMBER_SHIFT | (*block + 1)))
            return true;
    }
    return false;
}

// Runs what it can claim of one seat's stretch, and returns how many blocks that was. `may_go_on`
// is NULL for the borrower.
static uint32_t run_stretch(Team *team, uint64_t job_word, uint32_t seat,
                            const atomic_bool *may_go_on) {
    uint32_t done = 0;
    for (uint32_t block; (!may_go_on || PEEK(may_go_on)) && claim(team, job_word, seat, &block);
         done++)
        team->job(team->context, block);
    return done;
}

static void help_with(Helper *helper, Team *team, uint64_t job_word) {
    uint32_t seats = (job_word >> SEATS_SHIFT) & BYTE_MASK;
    for (uint32_t i = 0, seat = PEEK(&helper->seat); i < seats; i++) {
        uint32_t done = run_stretch(team, job_word, (seat + i) % seats, &helper->worker_is_idle);
        if (done > 0)
            atomic_fetch_add(&team->blocks_done, done);
    }
}

// Returns when the worker wakes, or no job has come for a while.
static void help_while_idle(Helper *helper) {
    const Team *seen_team = NULL;
    uint64_t seen_word = 0;
    uint64_t until_ns = 0;
    for (uint32_t spins = 1; PEEK(&helper->worker_is_idle); spins++) {
        Team *team = atomic_load(&helper->team);
        uint64_t job_word = team ? atomic_load(&team->job_word) : 0;
        if (team && (team != seen_team || job_word != seen_word)) {
            help_with(helper, team, job_word);
            seen_team = team;
            seen_word = job_word;
            until_ns = spins = 0;
        } else if (spins % SPINS_BETWEEN_CLOCKS != 0) {
            relax_cpu();
        } else {
            until_ns = until_ns ? until_ns : uv_hrtime() + SPIN_NS;
            if (uv_hrtime() > until_ns)
                return;
            // On a crowded machine the borrower itself may be waiting for this core.
            sched_yield();
        }
    }
}

// A job that comes just as the helper falls asleep is done without it, and the next one wakes it.
static void serve(void *context) {
    Helper *helper = context;
    while (!atomic_load(&helper->is_stopping)) {
        help_while_idle(helper);
        atomic_store(&helper->is_asleep, true);
        uv_sem_wait(&helper->wakeup);
    }
}

static void wake_helpers(const Team *team) {
    for (uint32_t seat = 1; seat < team->lent.thread_count; seat++) {
        Helper *helper = team->helpers[seat];
        if (PEEK(&helper->is_asleep) && PEEK(&helper->worker_is_idle) &&
            atomic_exchange(&helper->is_asleep, false))
            uv_sem_post(&helper->wakeup);
    }
}

static void run(JobTeam *lent, uint32_t block_count, BlockJob *job, void *context) {
    Team *team = CONTAINER_OF(lent, Team, lent);
    uint64_t job_word =
        ++team->jobs_run << NUMBER_SHIFT | lent->thread_count << SEATS_SHIFT | block_count;
    uint32_t done_before = PEEK(&team->blocks_done);
    team->job = job;
    team->context = context;
    atomic_store_explicit(&team->job_word, job_word, memory_order_release);
    wake_helpers(team);
    uint32_t left = block_count;
    for (uint32_t seat = 0; seat < lent->thread_count; seat++)
        left -= run_stretch(team, job_word, seat, NULL);
    // A helper that the system has preempted needs a core to finish its block.
    for (uint32_t spins = 0; atomic_load(&team->blocks_done) - done_before != left; spins++) {
        if (spins < SPINS_BEFORE_YIELDING)
            relax_cpu();
        else
            sched_yield();
    }
}

// The first helper is freed last, because the team is its own.
static void give_back(JobTeam *lent) {
    const Team *team = CONTAINER_OF(lent, Team, lent);
    for (uint32_t seat = lent->thread_count - 1; seat > 0; seat--) {
        Helper *helper = team->helpers[seat];
        atomic_store(&helper->team, NULL);
        atomic_store(&helper->is_lent, false);
    }
}

static bool start_thread(Helper *helper) {
    if (uv_sem_init(&helper->wakeup, 0) != 0)
        return false;
    helper->has_thread = uv_thread_create(&helper->thread, serve, helper) == 0;
    if (!helper->has_thread)
        uv_sem_destroy(&helper->wakeup);
    return helper->has_thread;
}

static bool take_helper(Helper *helper) {
    if (!PEEK(&helper->worker_is_idle) || atomic_exchange(&helper->is_lent, true))
        return false;
    if (helper->has_thread || start_thread(helper))
        return true;
    atomic_store(&helper->is_lent, false);
    return false;
}

static JobTeam *borrow(JobLender *lender, size_t work_ns) {
    JobPool *pool = CONTAINER_OF(lender, JobPool, lender);
    size_t wanted = work_ns / WORK_PER_THREAD_NS;
    Team *team = NULL;
    uint32_t seat = 1;
    for (size_t i = 0; i < pool->count && seat < wanted && seat < JOBS_MOST_THREADS; i++) {
        Helper *helper = &pool->helpers[i];
        if (!take_helper(helper))
            continue;
        team = team ? team : &helper->own_team;
        team->helpers[seat] = helper;
        atomic_store(&helper->seat, seat++);
        atomic_store(&helper->team, team);
    }
    if (!team)
        return NULL;
    team->lent = (JobTeam){seat, LEAST_BLOCK_NS, run, give_back};
    return &team->lent;
}

JobPool *job_pool_create(size_t worker_count) {
    size_t bytes = sizeof(JobPool) + worker_count * sizeof(Helper);
    JobPool *pool = aligned_alloc(alignof(JobPool), bytes);
    if (!pool)
        return NULL;
    memset(pool, 0, bytes);
    pool->lender.borrow = borrow;
    pool->count = worker_count;
    return pool;
}

void job_pool_destroy(JobPool *pool) {
    for (size_t i = 0; pool && i < pool->count; i++) {
        Helper *helper = &pool->helpers[i];
        if (!helper->has_thread)
            continue;
        atomic_store(&helper->is_stopping, true);
        uv_sem_post(&helper->wakeup);
        uv_thread_join(&helper->thread);
        uv_sem_destroy(&helper->wakeup);
    }
    free(pool);
}

JobLender *job_pool_lender(JobPool *pool) {
    return &pool->lender;
}

void job_pool_set_idle(JobPool *pool, size_t worker, bool is_idle) {
    atomic_store_explicit(&pool->helpers[worker].worker_is_idle, is_idle, memory_order_relaxed);
}
