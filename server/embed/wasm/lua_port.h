// Included ahead of each of Lua's own files, to stand in for what WebAssembly lacks.
#pragma once

#include "imports.h"

// There is no setjmp, so an error is an exception of JavaScript's. Lua has one LUAI_TRY, whose
// action is `f(L, ud)`. Its function restores the stack pointer as it returns.
#define LUAI_TRY(L, jump, action) host_try((ProtectedFunction *)f, L, ud)
#define LUAI_THROW(L, jump) host_throw()
#define luai_jmpbuf int

// There are no signals and no clock. No result depends on the seed of Lua's string hashes.
#define l_signalT int
#define luai_makeseed(L) 0
