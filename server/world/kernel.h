// Declaring a vector kernel, and choosing its back end at run time.
#pragma once

#include "world/backend.h"

enum {
    // Kernels take their data in groups of this many, which every lane width divides.
    GROUP = 8,
};

#define KERNEL_DECLARE(Result, name, ...)                                                          \
    Result name##_plain(__VA_ARGS__);                                                              \
    Result name##_sse2(__VA_ARGS__);                                                               \
    Result name##_avx2(__VA_ARGS__);                                                               \
    Result name##_neon(__VA_ARGS__);                                                               \
    Result name##_wasm(__VA_ARGS__)

#if defined(__x86_64__)
#define KERNEL_FOR(backend, name)                                                                  \
    ((backend) == BACKEND_AVX2   ? name##_avx2                                                     \
     : (backend) == BACKEND_SSE2 ? name##_sse2                                                     \
                                 : name##_plain)
#elif defined(__aarch64__)
#define KERNEL_FOR(backend, name) ((backend) == BACKEND_NEON ? name##_neon : name##_plain)
#elif defined(__wasm__)
#define KERNEL_FOR(backend, name) ((void)(backend), name##_wasm)
#else
#define KERNEL_FOR(backend, name) ((void)(backend), name##_plain)
#endif
