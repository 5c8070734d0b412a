// Runs something in a process of its own, so that however it fails the caller can say which it was.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// False if it fails a check, crashes, or spins for a minute.
bool subprocess_passes(void (*run)(void *context), void *context);
// Zeroed memory, in which the caller sees what trials write. It is never freed.
void *subprocess_shared_memory(size_t size);

_Noreturn void subprocess_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define require(condition, ...)                                                                    \
    ((condition) ? (void)0 : subprocess_fail(__FILE__, __LINE__, __VA_ARGS__))
