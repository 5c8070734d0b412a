#include "embed/wasm/imports.h"

#include <assert.h>

void run_protected(ProtectedFunction *function, void *state, void *argument) {
    function(state, argument);
}

// The C library's own would write to a file, and the module has none.
void __assert_fail(const char *condition, const char *file, int line,
                   const char *function __attribute__((unused))) {
    host_fail(condition, file, line);
}
