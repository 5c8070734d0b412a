// A list of the only calls that are permitted, for tokens and for verifying recordings. Each entry
// is a method's name, or {method, ids, fields}; only a command takes `ids` and `fields`.
// A change is permitted if, for every id and field that it touches, some entry covers both.
#pragma once

#include "sim/sim.h"

typedef struct Allow Allow;

// NULL on failure, with an error that has no path yet.
Allow *allow_read(const Value *list, Heap *heap, Error *error);
// Takes NULL.
void allow_destroy(Allow *allow);

typedef bool MethodTest(Bytes name);
// Fails as allow_read does, at the first entry that names no method.
bool allow_check_names(const Allow *allow, MethodTest *is_method, Error *error);

// Below, a NULL list permits everything, and a failure is ERROR_DENIED. They only read the list,
// so threads may share it.

// Whether any entry names the method. A command must pass allow_command too.
bool allow_method(const Allow *allow, const char *method, Error *error);
// Covers the calls in a timer as well. `at` makes no difference.
bool allow_command(const Allow *allow, const Command *command, Error *error);
// Covers the timers and waiting calls that a loaded state came with.
bool allow_scheduled(const Allow *allow, const Sim *sim, Error *error);
