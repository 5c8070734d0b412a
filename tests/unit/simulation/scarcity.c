#include "simulation/scarcity.h"

#include <errno.h>

// The loader allocates before any sanitizer has started.
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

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

Scarcity scarcity;

UNSANITIZED static bool grant(bool is_new) {
    if (scarcity.applies && ++scarcity.allocations >= scarcity.first_failing &&
        scarcity.allocations <= scarcity.last_failing) {
        scarcity.failures++;
        errno = ENOMEM;
        return false;
    }
    scarcity.live_blocks += is_new;
    return true;
}

UNSANITIZED void *malloc(size_t size) {
    return grant(true) ? NEXT(malloc)(size) : NULL;
}

UNSANITIZED void *calloc(size_t count, size_t size) {
    return grant(true) ? NEXT(calloc)(count, size) : NULL;
}

UNSANITIZED void *realloc(void *block, size_t size) {
    return grant(!block) ? NEXT(realloc)(block, size) : NULL;
}

UNSANITIZED void free(void *block) {
    scarcity.live_blocks -= block != NULL;
    NEXT(free)(block);
}
