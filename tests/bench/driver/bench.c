#include "bench.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void bench_print(const char *name, double value) {
    printf("%s %.9g\n", name, value);
}

static double read_clock_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

double bench_now_ms(void) {
    return read_clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

double bench_wall_ms(void) {
    return read_clock_ms(CLOCK_MONOTONIC);
}

double bench_allocated_bytes(void) {
    struct mallinfo2 info = mallinfo2();
    return (double)(info.uordblks + info.hblkhd);
}

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ledge-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

void *bench_alloc(size_t count, size_t item_bytes) {
    void *block = calloc(count, item_bytes);
    if (!block)
        bench_fail("out of memory");
    return block;
}

void *bench_resize(void *block, size_t count, size_t item_bytes) {
    void *resized = reallocarray(block, count, item_bytes);
    if (!resized)
        bench_fail("out of memory");
    return resized;
}
