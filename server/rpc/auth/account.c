#include "rpc/auth/account.h"

#include <assert.h>

static void lock(const AccountTable *table) {
    if (table->mutex.lock)
        table->mutex.lock(table->mutex.context);
}

static void unlock(const AccountTable *table) {
    if (table->mutex.unlock)
        table->mutex.unlock(table->mutex.context);
}

static Account *account_retain(Account *account) {
    if (account)
        atomic_fetch_add(&account->references, 1);
    return account;
}

Account *account_open(AccountTable *table, uint64_t key) {
    Account *account;
    lock(table);
    LIST_FOREACH(account, &table->buckets[key % ACCOUNT_BUCKETS], in_table) {
        if (account->key == key)
            break;
    }
    if (!account && (account = heap_alloc(table->heap, 1, sizeof *account))) {
        account->table = table;
        account->key = key;
        LIST_INSERT_HEAD(&table->buckets[key % ACCOUNT_BUCKETS], account, in_table);
    }
    account_retain(account);
    unlock(table);
    return account;
}

void account_release(Account *account) {
    if (!account)
        return;
    for (size_t count = atomic_load(&account->references); count > 1;)
        if (atomic_compare_exchange_weak(&account->references, &count, count - 1))
            return;
    // Until the lock is held, account_open may still find it.
    const AccountTable *table = account->table;
    lock(table);
    if (atomic_fetch_sub(&account->references, 1) == 1) {
        assert(account->used_bytes == 0 && account->connection_count == 0);
        LIST_REMOVE(account, in_table);
        heap_free(account);
    }
    unlock(table);
}

static size_t left_of(size_t limit, size_t used) {
    return limit > used ? limit - used : 0;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t light_bytes(const AccountTable *table) {
    return table->token_bytes / 16;
}

size_t account_spare_bytes(const Account *account, ChargeKind kind) {
    if (!account || account->table->token_bytes == 0)
        return SIZE_MAX;
    const AccountTable *table = account->table;
    size_t used = atomic_load(&account->used_bytes);
    size_t all_used = atomic_load(&table->used_bytes);
    // The second half of the total is kept for light tokens, however many heavy ones there are.
    size_t as_heavy = left_of(table->total_bytes / 2, all_used);
    size_t as_light =
        least(left_of(light_bytes(table), used), left_of(table->total_bytes, all_used));
    size_t spare =
        least(left_of(table->token_bytes, used), as_heavy > as_light ? as_heavy : as_light);
    if (kind != CHARGE_LASTING)
        return spare;
    return least(spare, left_of(table->token_bytes / 4 * 3, atomic_load(&account->lasting_bytes)));
}

bool account_refuse(const Account *account, Error *error) {
    return error_set(
        error, ERROR_LIMIT,
        "token: this would pass its share of memory; it holds %zu bytes of at most %zu",
        atomic_load(&account->used_bytes), account->table->token_bytes);
}

// `change` wraps around, so it may stand for a decrease.
static void add(Account *account, ChargeKind kind, size_t change) {
    if (!account || change == 0)
        return;
    atomic_fetch_add(&account->used_bytes, change);
    atomic_fetch_add(&account->table->used_bytes, change);
    if (kind != CHARGE_TRAFFIC)
        atomic_fetch_add(kind == CHARGE_CALL ? &account->call_bytes : &account->lasting_bytes,
                         change);
}

void charge_set(Charge *charge, Account *account, size_t bytes) {
    if (account == charge->account) {
        add(account, charge->kind, bytes - charge->bytes);
    } else {
        add(account_retain(account), charge->kind, bytes);
        add(charge->account, charge->kind, -charge->bytes);
        account_release(charge->account);
    }
    charge->account = account;
    charge->bytes = bytes;
}

bool charge_try(Charge *charge, Account *account, size_t bytes, Error *error) {
    size_t growth = left_of(bytes, account == charge->account ? charge->bytes : 0);
    if (growth > account_spare_bytes(account, charge->kind))
        return account_refuse(account, error);
    charge_set(charge, account, bytes);
    return true;
}
