// Sine and cosine from + - * alone: libm's differ from one machine to the next.
#pragma once

#include "geometry/vec.h"

#include <stdint.h>

// Adding and then subtracting this rounds to the nearest whole number.
#define TRIG_ROUNDER 0x1.8p52

// Sets the sine and cosine of what is left of the angle after these quarter turns. It is a macro
// so that the vector kernel shares every operation. The quarter turn comes in three pieces, the
// first two short enough to multiply exactly. The Taylor terms are paired to shorten the chain of
// dependent operations.
#define TRIG_SERIES(angle, quarters, sine, cosine)                                                 \
    do {                                                                                           \
        __typeof__(sine) x = (angle) - (quarters)*0x1.921fb4p0 - (quarters)*0x1.4442dp-24 -        \
                             (quarters)*0x1.8469898cc517p-48;                                      \
        __typeof__(sine) x2 = x * x;                                                               \
        __typeof__(sine) x4 = x2 * x2;                                                             \
        __typeof__(sine) x8 = x4 * x4;                                                             \
        __typeof__(sine) odd =                                                                     \
            (-1.0 / 6 + x2 * (1.0 / 120)) + x4 * (-1.0 / 5040 + x2 * (1.0 / 362880)) +             \
            x8 * ((-1.0 / 39916800 + x2 * (1.0 / 6227020800)) + x4 * (-1.0 / 1307674368000));      \
        __typeof__(sine) even =                                                                    \
            (1.0 / 24 + x2 * (-1.0 / 720)) + x4 * (1.0 / 40320 + x2 * (-1.0 / 3628800)) +          \
            x8 * ((1.0 / 479001600 + x2 * (-1.0 / 87178291200)) + x4 * (1.0 / 20922789888000));    \
        (sine) = x + x * x2 * odd;                                                                 \
        (cosine) = 1 + (x4 * even - 0.5 * x2);                                                     \
    } while (0)

// Good to about 2e-16 for angles up to 1e9 in size. Beyond 1e15 it is nonsense, but the same
// nonsense everywhere.
static inline Rot rot_of(double angle) {
    double quarters = (angle * (2 / PI) + TRIG_ROUNDER) - TRIG_ROUNDER;
    double sin;
    double cos;
    TRIG_SERIES(angle, quarters, sin, cos);
    const double sine_by_quarter[4] = {sin, cos, -sin, -cos};
    // A joint that blows up can ask for any angle, and processors differ on a cast that overflows.
    uint64_t quarter = fabs(quarters) < 0x1p63 ? (uint64_t)(int64_t)quarters : 0;
    return (Rot){sine_by_quarter[(quarter + 1) % 4], sine_by_quarter[quarter % 4]};
}

// The inverse of rot_of, from -3/4 to 5/4 of pi.
static inline double rot_angle(Rot rot) {
    double angle = fabs(rot.sin) > fabs(rot.cos) ? copysign(PI / 2, rot.sin) : rot.cos < 0 ? PI : 0;
    // Adding the sine of the error leaves a sixth of its cube.
    for (int i = 0; i < 4 && rot.sin != 0; i++) {
        Rot guess = rot_of(angle);
        angle += guess.cos * rot.sin - guess.sin * rot.cos;
    }
    return angle;
}

static inline Pose pose_of(Vec2 pos, double angle) {
    return (Pose){pos, rot_of(angle)};
}
