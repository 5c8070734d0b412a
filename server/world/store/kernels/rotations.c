// rot_of, for as many angles at once as a vector holds doubles.
#include "geometry/trig.h"
#include "world/lanes.h"
#include "world/store/moves.h"

#if LANES > 1
typedef double Reals __attribute__((vector_size(sizeof(Lanes))));
typedef uint64_t Words __attribute__((vector_size(sizeof(Lanes))));

void KERNEL(rotations_of)(Rotations *rotations, size_t count) {
    for (size_t i = 0; i < count; i += LANES / 2) {
        Reals angle;
        Reals sin;
        Reals cos;
        memcpy(&angle, rotations->angle + i, sizeof angle);
        // The number of quarter turns is in the lowest bits of the rounded sum.
        Reals rounded = angle * (2 / PI) + TRIG_ROUNDER;
        TRIG_SERIES(angle, rounded - TRIG_ROUNDER, sin, cos);
        Words quarter = (Words)rounded;
        Words swapped = ((Words)sin ^ (Words)cos) & -(quarter & 1);
        Words sine = (Words)sin ^ swapped ^ (quarter & 2) << 62;
        Words cosine = (Words)cos ^ swapped ^ ((quarter + 1) & 2) << 62;
        memcpy(rotations->sin + i, &sine, sizeof sine);
        memcpy(rotations->cos + i, &cosine, sizeof cosine);
    }
}
#else
void KERNEL(rotations_of)(Rotations *rotations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Rot rot = rot_of(rotations->angle[i]);
        rotations->sin[i] = rot.sin;
        rotations->cos[i] = rot.cos;
    }
}
#endif
