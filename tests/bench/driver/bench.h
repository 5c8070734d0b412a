// What every measurement shares. A measurement takes its arguments from the command line and
// prints figures, one "name value" to a line, for run.py or a person to read.
#pragma once

#include <stddef.h>

// To add one, write measure_NAME(arguments) in a file of its own and list it here, with how many
// arguments it takes.
#define MEASUREMENTS(X)                                                                            \
    X(engines, 1, "SCENE")                                                                         \
    X(ticks, 2, "ENGINE SCENE")                                                                    \
    X(call_ticks, 3, "ENGINE SCENE THREADS")                                                       \
    X(rays, 2, "ENGINE SCENE")                                                                     \
    X(bulk_rays, 2, "ENGINE SCENE")                                                                \
    X(writes, 1, "SCENE")                                                                          \
    X(sleep, 1, "SCENE")                                                                           \
    X(recording, 2, "SCENE DIRECTORY")                                                             \
    X(snapshot, 1, "SCENE")                                                                        \
    X(script, 2, "SCENE '{\"source\": LUA}'")                                                      \
    X(tiles, 1, "SIDE")                                                                            \
    X(outline, 1, "POINTS.json")

#define X(name, count, usage) void measure_##name(char **arguments);
MEASUREMENTS(X)
#undef X

void bench_print(const char *name, double value);

// This thread's processor time, which other work on the machine disturbs least.
double bench_now_ms(void);
double bench_wall_ms(void);
// What malloc has handed out and not had back, so that all engines are weighed alike.
double bench_allocated_bytes(void);

// Ends the program.
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
// These two end the program if memory runs out. The first zeroes the block.
void *bench_alloc(size_t count, size_t item_bytes);
void *bench_resize(void *block, size_t count, size_t item_bytes);
