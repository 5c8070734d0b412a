#include "embed/environment.h"

bool environment_init(Environment *environment) {
    environment->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return environment->c_locale != (locale_t)0;
}

void environment_free(Environment *environment) {
    freelocale(environment->c_locale);
}

void environment_enter(Environment *environment) {
    environment->host_locale = uselocale(environment->c_locale);
    fegetenv(&environment->host_float_mode);
    fesetenv(FE_DFL_ENV);
}

void environment_leave(const Environment *environment) {
    fesetenv(&environment->host_float_mode);
    uselocale(environment->host_locale);
}
