// What one token holds of the server, over all of its connections.
//
// An account only counts: the memory itself comes from the heaps, where it is counted again. That
// is because a block can change hands, as a view does when equal ones are merged. An account lasts
// while anything is charged to it, so reconnecting wipes out no debt. The secret has none, and
// every function here takes NULL for that. Any thread may call them.
#pragma once

#include "base/error.h"
#include "base/heap.h"

#include <stdint.h>
#include <sys/queue.h>

// Lent by a host that has threads. Otherwise it stays zeroed.
typedef struct Mutex {
    void *context;
    void (*lock)(void *context);
    void (*unlock)(void *context);
} Mutex;

enum {
    ACCOUNT_BUCKETS = 256,
};

typedef struct Account {
    struct AccountTable *table;
    uint64_t key;
    LIST_ENTRY(Account) in_table;
    atomic_size_t references;
    atomic_size_t used_bytes; // of every kind
    atomic_size_t lasting_bytes, call_bytes;
    atomic_size_t connection_count, waiting_count, timer_count;
    atomic_int probation;    // see client_expects_slow
    _Atomic int64_t paid_ns; // see share_note_slow_call
} Account;

typedef struct AccountTable {
    Heap *heap;
    size_t token_bytes; // the most for one; 0 for no limit
    size_t total_bytes; // the most for all. Heavy tokens stop at half of it
    atomic_size_t used_bytes;
    Mutex mutex; // guards the buckets, and dropping an account's last reference
    LIST_HEAD(, Account) buckets[ACCOUNT_BUCKETS];
} AccountTable;

// Finds or makes the account with that key, and retains it. NULL if memory runs out.
Account *account_open(AccountTable *table, uint64_t key);
void account_release(Account *account);

typedef enum ChargeKind {
    // Views, waiting calls, timers and predictions. These get three quarters of the share, so that
    // a token that has filled it can still connect, call and be answered.
    CHARGE_LASTING,
    CHARGE_CALL,    // one that has not been answered
    CHARGE_TRAFFIC, // connections, partial messages and unread output
} ChargeKind;

// How much more it may hold: SIZE_MAX if there is no limit. Asking and charging are two steps, so
// threads that race may each pass the share once.
size_t account_spare_bytes(const Account *account, ChargeKind kind);
// Sets ERROR_LIMIT, and returns false.
bool account_refuse(const Account *account, Error *error);

// Some bytes on an account. (Charge){.kind = kind} is none.
typedef struct Charge {
    ChargeKind kind;
    Account *account; // retained
    size_t bytes;
} Charge;

// Changes the amount, and who pays it, whatever the limits.
void charge_set(Charge *charge, Account *account, size_t bytes);
// The same, but refuses to grow past the share.
bool charge_try(Charge *charge, Account *account, size_t bytes, Error *error);

static inline void charge_end(Charge *charge) {
    charge_set(charge, NULL, 0);
}
