// Takes one measurement, once. run.py repeats them and compares.
#include "bench.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int argument_count;
    const char *usage;
    void (*run)(char **arguments);
} MEASURES[] = {
#define X(name, count, usage) {#name, count, usage, measure_##name},
    MEASUREMENTS(X)
#undef X
};

int main(int argc, char **argv) {
    size_t count = sizeof MEASURES / sizeof *MEASURES;
    for (size_t i = 0; i < count; i++) {
        if (argc == 2 + MEASURES[i].argument_count && strcmp(argv[1], MEASURES[i].name) == 0) {
            MEASURES[i].run(argv + 2);
            return 0;
        }
    }
    fputs("usage, where SCENE is a file from scenes.py:\n", stderr);
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "  ledge-bench %s %s\n", MEASURES[i].name, MEASURES[i].usage);
    return 2;
}
