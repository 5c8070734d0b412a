// The instruction sets that the vector kernels are built for. All give the same bits.
#pragma once

#include <stdbool.h>

typedef enum Backend {
    BACKEND_PLAIN,
    BACKEND_SSE2,
    BACKEND_AVX2,
    BACKEND_NEON,
    BACKEND_WASM,
    BACKEND_COUNT,
} Backend;

// Whether this build, on this processor, can run it.
bool backend_available(Backend backend);
Backend backend_fastest(void);
// "plain", "sse2", "avx2", "neon" or "wasm".
const char *backend_name(Backend backend);
