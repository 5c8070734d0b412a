// Powers and logarithms are worked out in double-double arithmetic, to about 70 bits, and rounded
// once. So a result that a double can hold, such as 10^3 or the logarithm of 8 in base 2, is exact.
#include "script/library/elementary.h"

#include "geometry/trig.h"

// The unevaluated sum of two doubles, the second far smaller.
typedef struct Wide {
    double high, low;
} Wide;

static const Wide LN_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

static Wide wide_of(double x) {
    return (Wide){x, 0};
}

static Wide exact_sum(double a, double b) {
    double sum = a + b;
    double from_b = sum - a;
    return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

static double upper_half(double x) {
    double scaled = x * (0x1p27 + 1);
    return scaled - (scaled - x);
}

// Dekker's product, which needs no fused multiply-add.
static Wide exact_product(double a, double b) {
    double product = a * b;
    double a1 = upper_half(a);
    double b1 = upper_half(b);
    double a2 = a - a1;
    double b2 = b - b1;
    return (Wide){product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2};
}

static Wide wide_add(Wide a, Wide b) {
    Wide sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static Wide wide_multiply(Wide a, Wide b) {
    Wide product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static Wide wide_divide(Wide a, Wide b) {
    double quotient = a.high / b.high;
    Wide rest = wide_add(a, wide_multiply(b, wide_of(-quotient)));
    return exact_sum(quotient, rest.high / b.high);
}

static bool is_positive_and_finite(double x) {
    return x > 0 && x < INFINITY;
}

// With x = m 2^k and m near 1, it is k ln 2 + 2 atanh((m - 1) / (m + 1)).
static Wide wide_log(double x) {
    int twos;
    double m = frexp(x, &twos);
    if (m < 0.7) {
        m *= 2;
        twos--;
    }
    Wide s = wide_divide(wide_of(m - 1), exact_sum(m, 1));
    Wide square = wide_multiply(s, s);
    Wide series = {0, 0};
    for (int n = 29; n > 5; n -= 2)
        series.high = 2.0 / n + square.high * series.high;
    for (int n = 5; n > 0; n -= 2)
        series = wide_add(wide_divide(wide_of(2), wide_of(n)), wide_multiply(square, series));
    return wide_add(wide_multiply(wide_of(twos), LN_2), wide_multiply(s, series));
}

// With x = k ln 2 + r and r small, it is 2^k times Taylor's series at r.
static double wide_exp(Wide x) {
    if (!(fabs(x.high) < 800))
        return x.high < 0 ? 0 : x.high + INFINITY;
    double twos = (x.high / LN_2.high + TRIG_ROUNDER) - TRIG_ROUNDER;
    Wide r = wide_add(x, wide_multiply(wide_of(-twos), LN_2));
    Wide series = {1, 0};
    for (int n = 18; n > 4; n--)
        series.high = 1 + r.high * series.high / n;
    for (int n = 4; n > 0; n--)
        series = wide_add(wide_of(1), wide_divide(wide_multiply(r, series), wide_of(n)));
    return ldexp(series.high, (int)twos);
}

double elementary_exp(double x) {
    return wide_exp(wide_of(x));
}

double elementary_log(double x) {
    if (is_positive_and_finite(x))
        return wide_log(x).high;
    if (x == 0)
        return -INFINITY;
    return x > 0 ? x : NAN;
}

double elementary_log_in_base(double x, double base) {
    if (is_positive_and_finite(x) && is_positive_and_finite(base) && base != 1)
        return wide_divide(wide_log(x), wide_log(base)).high;
    return elementary_log(x) / elementary_log(base);
}

// For a base of 0 or more, but not 1.
static double unsigned_pow(double base, double exponent) {
    if (!is_positive_and_finite(base) || fabs(exponent) > 0x1p64)
        return (base > 1) == (exponent > 0) ? INFINITY : 0;
    if (exponent == 0.5)
        return sqrt(base);
    return wide_exp(wide_multiply(wide_of(exponent), wide_log(base)));
}

double elementary_pow(double base, double exponent) {
    if (exponent == 2)
        return base * base;
    if (exponent == 0 || base == 1)
        return 1;
    if (isnan(base) || isnan(exponent))
        return NAN;
    if (is_positive_and_finite(-base) && floor(exponent) != exponent)
        return NAN;
    double size = base == -1 ? 1 : unsigned_pow(fabs(base), exponent);
    bool is_odd = isfinite(exponent) && fabs(fmod(exponent, 2)) == 1;
    return is_odd ? copysign(size, base) : size;
}

double elementary_atan2(double y, double x) {
    if (isnan(x) || isnan(y))
        return NAN;
    bool is_steep = fabs(y) > fabs(x);
    double small = fabs(is_steep ? x : y);
    double large = fabs(is_steep ? y : x);
    double angle = small == 0 ? 0 : PI / 4;
    if (small != large) {
        double slope = small / large;
        double length = sqrt(1 + slope * slope);
        angle = rot_angle((Rot){1 / length, slope / length});
    }
    angle = is_steep ? PI / 2 - angle : angle;
    return copysign(signbit(x) ? PI - angle : angle, y);
}
