// What the module needs of JavaScript. client-examples/typescript/src/wasm_engine.ts provides it.
#pragma once

#define IMPORT(name) __attribute__((import_module("ledge"), import_name(name)))

typedef void ProtectedFunction(void *state, void *argument);

// Calls run_protected with the same arguments, and returns early if that reaches host_throw.
IMPORT("try") void host_try(ProtectedFunction *function, void *state, void *argument);
IMPORT("throw") _Noreturn void host_throw(void);
// Throws an error that says which assertion failed.
IMPORT("fail") _Noreturn void host_fail(const char *condition, const char *file, int line);

__attribute__((export_name("run_protected"))) void run_protected(ProtectedFunction *function,
                                                                 void *state, void *argument);
