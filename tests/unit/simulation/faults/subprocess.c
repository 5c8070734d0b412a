#include "simulation/faults/subprocess.h"

#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIMEOUT_CPU_S = 60,
};

// Noting where each block was made and freed doubles the cost of a child. To have that in a report,
// repeat the run with ASAN_OPTIONS=malloc_context_size=30.
const char *asan_default_options(void) __asm__("__asan_default_options");
const char *asan_default_options(void) {
    return "malloc_context_size=0";
}

bool subprocess_passes(void (*run)(void *context), void *context) {
    // Otherwise a failed assertion would have the child go on with the next test.
    setenv("CMOCKA_TEST_ABORT", "1", false);
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){TIMEOUT_CPU_S, TIMEOUT_CPU_S});
        run(context);
        _exit(EXIT_SUCCESS);
    }
    unsetenv("CMOCKA_TEST_ABORT");
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        fprintf(stderr, "\nended by signal %d\n", WTERMSIG(status));
    return status == 0;
}

void *subprocess_shared_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

void subprocess_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}
