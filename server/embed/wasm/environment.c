// A module has one locale and one float mode, and its host can change neither.
#include "embed/environment.h"

bool environment_init(Environment *environment __attribute__((unused))) {
    return true;
}

void environment_free(Environment *environment __attribute__((unused))) {
}

void environment_enter(Environment *environment __attribute__((unused))) {
}

void environment_leave(const Environment *environment __attribute__((unused))) {
}
