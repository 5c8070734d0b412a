// cmocka, with the headers that it needs first, and a comparison of real numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)

void check_near(double got, double want, double tolerance, const char *text, const char *file,
                int line);
