// The lane type that vector kernels are written in. A file in a kernels/ folder is compiled once
// for each back end, with Lanes as 8, 4 or 1 floats. + - * / work on it directly. No lane ever
// looks at another, so the width cannot change a bit.
#pragma once

#include "world/kernel.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(LANES_AVX2)
#include <immintrin.h>
#define KERNEL(name) name##_avx2
#define X86(operation) _mm256_##operation##_ps
#define LANES 8
typedef __m256 Lanes;
#elif defined(LANES_SSE2)
#include <emmintrin.h>
#define KERNEL(name) name##_sse2
#define X86(operation) _mm_##operation##_ps
#define LANES 4
typedef __m128 Lanes;
#elif defined(LANES_NEON)
#include <arm_neon.h>
#define KERNEL(name) name##_neon
#define LANES 4
typedef float32x4_t Lanes;
#elif defined(LANES_WASM)
#include <wasm_simd128.h>
#define KERNEL(name) name##_wasm
#define LANES 4
typedef float Lanes __attribute__((vector_size(16)));
#else
#define KERNEL(name) name##_plain
#define LANES 1
typedef float Lanes;
#endif

#define LANES_INLINE static inline __attribute__((always_inline))

// What comparing two Lanes gives.
typedef __typeof__((Lanes){0} < (Lanes){0}) Mask;

// Four neighbouring floats from each of LANES records.
typedef struct Quad {
    Lanes x, y, z, w;
} Quad;

LANES_INLINE Lanes lanes_of(float value) {
    return value - (Lanes){0};
}

LANES_INLINE Lanes lanes_load(const float *from) {
    Lanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

LANES_INLINE void lanes_store(float *to, Lanes lanes) {
    memcpy(to, &lanes, sizeof lanes);
}

LANES_INLINE Lanes lanes_select(Mask mask, Lanes if_set, Lanes if_clear) {
#if defined(LANES_AVX2)
    return X86(blendv)(if_clear, if_set, (Lanes)mask);
#elif LANES > 1
    return (Lanes)((mask & (Mask)if_set) | (~mask & (Mask)if_clear));
#else
    return mask ? if_set : if_clear;
#endif
}

// x86's minimum and maximum are exactly these selections, and so are WebAssembly's pseudo ones with
// their operands swapped. NEON's treat -0 and NaN otherwise.
LANES_INLINE Lanes lanes_min(Lanes a, Lanes b) {
#if defined(X86)
    return X86(min)(a, b);
#elif defined(LANES_WASM)
    return (Lanes)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
#else
    return lanes_select(a < b, a, b);
#endif
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b) {
#if defined(X86)
    return X86(max)(a, b);
#elif defined(LANES_WASM)
    return (Lanes)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
#else
    return lanes_select(a > b, a, b);
#endif
}

LANES_INLINE Lanes lanes_sqrt(Lanes lanes) {
#if defined(X86)
    return X86(sqrt)(lanes);
#elif defined(LANES_NEON)
    return vsqrtq_f32(lanes);
#elif defined(LANES_WASM)
    return (Lanes)wasm_f32x4_sqrt((v128_t)lanes);
#else
    return sqrtf(lanes);
#endif
}

LANES_INLINE Lanes lanes_clamp(Lanes value, Lanes low, Lanes high) {
    return lanes_min(lanes_max(value, low), high);
}

LANES_INLINE Lanes lanes_abs(Lanes lanes) {
    return lanes_max(lanes, -lanes);
}

// The value where the mask is set, and 0 elsewhere.
LANES_INLINE Lanes lanes_keep(Mask mask, Lanes value) {
#if LANES > 1
    return (Lanes)(mask & (Mask)value);
#else
    return mask ? value : 0;
#endif
}

// 0 for what is not positive.
LANES_INLINE Lanes lanes_inverse(Lanes lanes) {
    return lanes_keep(lanes > 0, 1 / lanes);
}

// The length of a vector whose square may lie outside the range of floats.
LANES_INLINE Lanes lanes_hypot(Lanes x, Lanes y) {
    Lanes longer = lanes_max(lanes_abs(x), lanes_abs(y));
    Lanes ratio = lanes_keep(longer > 0, lanes_min(lanes_abs(x), lanes_abs(y)) / longer);
    return longer * lanes_sqrt(1 + ratio * ratio);
}

LANES_INLINE Mask lanes_have_flag(const uint32_t *flags, uint32_t flag) {
    Mask words;
    memcpy(&words, flags, sizeof words);
    return (words & (int)flag) == (int)flag;
}

LANES_INLINE Mask lanes_have_any_flag(const uint32_t *flags, uint32_t wanted) {
    Mask words;
    memcpy(&words, flags, sizeof words);
    return (words & (int)wanted) != 0;
}

// One bit for each lane.
LANES_INLINE unsigned mask_bits(Mask mask) {
#if defined(X86)
    return (unsigned)X86(movemask)((Lanes)mask);
#elif defined(LANES_NEON)
    return vaddvq_u32((uint32x4_t)mask & (uint32x4_t){1, 2, 4, 8});
#elif defined(LANES_WASM)
    return wasm_i32x4_bitmask((v128_t)mask);
#else
    return (unsigned)mask;
#endif
}

#if LANES > 1
// With eight lanes, each half is transposed by itself.
LANES_INLINE Quad quad_transpose(Quad rows) {
#if defined(X86)
    Lanes low_xy = X86(unpacklo)(rows.x, rows.y);
    Lanes low_zw = X86(unpacklo)(rows.z, rows.w);
    Lanes high_xy = X86(unpackhi)(rows.x, rows.y);
    Lanes high_zw = X86(unpackhi)(rows.z, rows.w);
    return (Quad){X86(shuffle)(low_xy, low_zw, 0x44), X86(shuffle)(low_xy, low_zw, 0xee),
                  X86(shuffle)(high_xy, high_zw, 0x44), X86(shuffle)(high_xy, high_zw, 0xee)};
#elif defined(LANES_WASM)
    Lanes low_xy = __builtin_shufflevector(rows.x, rows.y, 0, 4, 1, 5);
    Lanes low_zw = __builtin_shufflevector(rows.z, rows.w, 0, 4, 1, 5);
    Lanes high_xy = __builtin_shufflevector(rows.x, rows.y, 2, 6, 3, 7);
    Lanes high_zw = __builtin_shufflevector(rows.z, rows.w, 2, 6, 3, 7);
    return (Quad){__builtin_shufflevector(low_xy, low_zw, 0, 1, 4, 5),
                  __builtin_shufflevector(low_xy, low_zw, 2, 3, 6, 7),
                  __builtin_shufflevector(high_xy, high_zw, 0, 1, 4, 5),
                  __builtin_shufflevector(high_xy, high_zw, 2, 3, 6, 7)};
#else
    float32x4x2_t xz = vzipq_f32(rows.x, rows.z);
    float32x4x2_t yw = vzipq_f32(rows.y, rows.w);
    float32x4x2_t low = vzipq_f32(xz.val[0], yw.val[0]);
    float32x4x2_t high = vzipq_f32(xz.val[1], yw.val[1]);
    return (Quad){low.val[0], low.val[1], high.val[0], high.val[1]};
#endif
}

LANES_INLINE Lanes row_load(const char *first, size_t stride_bytes, const uint32_t *index) {
    const float *row = (const float *)(first + index[0] * stride_bytes);
#if LANES == 8
    return _mm256_loadu2_m128((const float *)(first + index[4] * stride_bytes), row);
#else
    return lanes_load(row);
#endif
}

LANES_INLINE void row_store(char *first, size_t stride_bytes, const uint32_t *index, Lanes lanes) {
    float *row = (float *)(first + index[0] * stride_bytes);
#if LANES == 8
    _mm256_storeu2_m128((float *)(first + index[4] * stride_bytes), row, lanes);
#else
    lanes_store(row, lanes);
#endif
}
#endif

// Moves the four floats at an offset in some records. `index` has one record's number for each
// lane.
LANES_INLINE Quad quad_gather(const void *records, size_t stride_bytes, size_t offset_bytes,
                              const uint32_t *index) {
#if LANES > 1
    const char *first = (const char *)records + offset_bytes;
    return quad_transpose(
        (Quad){row_load(first, stride_bytes, index), row_load(first, stride_bytes, index + 1),
               row_load(first, stride_bytes, index + 2), row_load(first, stride_bytes, index + 3)});
#else
    Quad quad;
    memcpy(&quad, (const char *)records + *index * stride_bytes + offset_bytes, sizeof quad);
    return quad;
#endif
}

LANES_INLINE void quad_scatter(void *records, size_t stride_bytes, size_t offset_bytes,
                               const uint32_t *index, Quad quad) {
#if LANES > 1
    char *first = (char *)records + offset_bytes;
    Quad rows = quad_transpose(quad);
    row_store(first, stride_bytes, index, rows.x);
    row_store(first, stride_bytes, index + 1, rows.y);
    row_store(first, stride_bytes, index + 2, rows.z);
    row_store(first, stride_bytes, index + 3, rows.w);
#else
    memcpy((char *)records + *index * stride_bytes + offset_bytes, &quad, sizeof quad);
#endif
}

#define GATHER(records, field, index)                                                              \
    quad_gather(records, sizeof *(records), offsetof(__typeof__(*(records)), field), index)
#define SCATTER(records, field, index, ...)                                                        \
    quad_scatter(records, sizeof *(records), offsetof(__typeof__(*(records)), field), index,       \
                 __VA_ARGS__)
