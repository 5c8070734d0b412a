#include "world/backend.h"

// The WebAssembly module has only one back end, which keeps it small.
#ifdef __wasm__
#define BASELINE BACKEND_WASM
#else
#define BASELINE BACKEND_PLAIN
#endif

bool backend_available(Backend backend) {
#if defined(__x86_64__)
    if (backend == BACKEND_AVX2)
        return __builtin_cpu_supports("avx2");
    if (backend == BACKEND_SSE2)
        return true;
#elif defined(__aarch64__)
    if (backend == BACKEND_NEON)
        return true;
#endif
    return backend == BASELINE;
}

Backend backend_fastest(void) {
    Backend backend = BACKEND_COUNT - 1;
    while (!backend_available(backend))
        backend--;
    return backend;
}

const char *backend_name(Backend backend) {
    static const char names[BACKEND_COUNT][6] = {"plain", "sse2", "avx2", "neon", "wasm"};
    return names[backend];
}
