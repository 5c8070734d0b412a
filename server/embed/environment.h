// The state of a thread that could change a result: its locale, through which C and Lua print and
// read numbers, and its float mode, which is rounding, traps and the flushing of subnormals.
#pragma once

#include <fenv.h>
#include <locale.h>
#include <stdbool.h>

typedef struct Environment {
    locale_t c_locale, host_locale;
    fenv_t host_float_mode;
} Environment;

// False if memory runs out.
bool environment_init(Environment *environment);
void environment_free(Environment *environment);

// Gives this thread the defaults, until environment_leave puts the host's own back.
void environment_enter(Environment *environment);
void environment_leave(const Environment *environment);
