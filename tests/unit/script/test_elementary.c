#include "script/library/elementary.h"

#include "base/array.h"
#include "support/check.h"
#include "support/random.h"

#include <float.h>
#include <math.h>

static void assert_within_ulps(double got, double want, double ulps) {
    if (isnan(want) || isinf(want) || want == 0)
        assert_true(isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want));
    else
        assert_near(got, want, ulps * fmax(fabs(want) * DBL_EPSILON, DBL_TRUE_MIN));
}

static void compare_with_libm(double x, double y) {
    assert_within_ulps(elementary_pow(x, y), pow(x, y), 1);
    assert_within_ulps(elementary_exp(y), exp(y), 1);
    assert_within_ulps(elementary_log(x), log(x), 1);
    assert_within_ulps(elementary_atan2(y, x), atan2(y, x), 3);
}

TEST(results_are_within_rounding_of_the_c_librarys) {
    Random random = {.seed = 1};
    for (int i = 0; i < 50000; i++) {
        double x = exp(random_between(&random, -1, 1) * (i % 2 ? 700 : 1));
        double y = random_between(&random, -750, 750) / (i % 3 ? log(x) : 1);
        compare_with_libm(x, y);
        compare_with_libm(-x, floor(y));
    }
}

TEST(special_cases_are_as_in_c) {
    const double sizes[] = {0, DBL_TRUE_MIN, 0.5, 1, 2, 3, 2.5, 1e20, DBL_MAX, INFINITY, NAN};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
        for (size_t k = 0; k < 2 * COUNT_OF(sizes); k++)
            compare_with_libm(i % 2 ? -sizes[i / 2] : sizes[i / 2],
                              k % 2 ? -sizes[k / 2] : sizes[k / 2]);
}

TEST(whole_powers_and_their_logarithms_are_exact) {
    for (int base = 2; base < 100; base++) {
        int64_t power = 1;
        for (int exponent = 0; power < (int64_t)1 << 53; exponent++, power *= base) {
            assert_true(elementary_pow(base, exponent) == (double)power);
            assert_true(elementary_log_in_base((double)power, base) == exponent);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_within_rounding_of_the_c_librarys),
        cmocka_unit_test(special_cases_are_as_in_c),
        cmocka_unit_test(whole_powers_and_their_logarithms_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
