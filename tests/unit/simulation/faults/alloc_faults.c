#include "simulation/faults/alloc_faults.h"

#include "base/map.h"
#include "simulation/faults/subprocess.h"

#include <errno.h>

// The loader allocates before any sanitizer has started.
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNSANITIZED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

// The allocator behind this one is a sanitizer's if there is one, and otherwise glibc's.
#define DECLARE(Result, name, ...)                                                                 \
    Result name(__VA_ARGS__);                                                                      \
    Result glibc_##name(__VA_ARGS__) __asm__("__libc_" #name);                                     \
    Result sanitizer_##name(__VA_ARGS__) __asm__("__interceptor_" #name) __attribute__((weak))
#define NEXT(name) (sanitizer_##name ? sanitizer_##name : glibc_##name)

DECLARE(void *, malloc, size_t size);
DECLARE(void *, calloc, size_t count, size_t size);
DECLARE(void *, realloc, void *block, size_t size);
DECLARE(void, free, void *block);

AllocFaults alloc_faults;

static Heap ledger_heap;
static Map ledger; // the addresses of the server's blocks
static bool ledger_is_growing;

UNSANITIZED static bool is_refused(void) {
    if (!alloc_faults.applies || ++alloc_faults.allocations < alloc_faults.first_failing ||
        alloc_faults.allocations > alloc_faults.last_failing)
        return false;
    alloc_faults.failures++;
    errno = ENOMEM;
    return true;
}

UNSANITIZED static void *enter(void *block) {
    if (!alloc_faults.applies || !block)
        return block;
    ledger_is_growing = true;
    AS_TEST(require(map_reserve(&ledger_heap, &ledger, ledger.count + 1), "out of memory"));
    ledger_is_growing = false;
    map_put(&ledger, (uintptr_t)block, 0);
    return block;
}

UNSANITIZED static void forget_block(const void *block) {
    if (block && !ledger_is_growing && ledger.count > 0)
        map_remove(&ledger, (uintptr_t)block);
}

size_t alloc_live_blocks(void) {
    return ledger.count;
}

UNSANITIZED void *malloc(size_t size) {
    return is_refused() ? NULL : enter(NEXT(malloc)(size));
}

UNSANITIZED void *calloc(size_t count, size_t size) {
    return is_refused() ? NULL : enter(NEXT(calloc)(count, size));
}

UNSANITIZED void *realloc(void *block, size_t size) {
    if (is_refused())
        return NULL;
    forget_block(block);
    return enter(NEXT(realloc)(block, size));
}

UNSANITIZED void free(void *block) {
    forget_block(block);
    NEXT(free)(block);
}
