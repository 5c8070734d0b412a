#include "support/check.h"

#include <math.h>

void check_near(double got, double want, double tolerance, const char *text, const char *file,
                int line) {
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%s is %.17g, not %.17g within %g\n", text, got, want, tolerance);
    _fail(file, line);
}
