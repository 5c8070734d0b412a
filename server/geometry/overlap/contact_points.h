// Where one convex part, the incident, touches another, the reference: one or two points with a
// common normal. Everything is in the reference's frame.
#pragma once

#include "geometry/shapes/shape.h"

typedef struct ContactPoints {
    Vec2 normal; // from the reference towards the incident
    Vec2 points[2];
    double separations[2]; // along the normal; negative in an overlap
    uint32_t count;
    double distance;         // if no point was found: a lower bound on the parts' distance
    bool normal_on_incident; // it is one of the incident's faces, and turns with it
} ContactPoints;

// False if the parts are further apart than `margin`. With `by_cores`, rounded parts take a quicker
// test, whose answer differs in rounding and in ties.
bool contact_points_find(const Part *reference, const Part *incident, Pose pose, double margin,
                         bool by_cores, ContactPoints *contact);

// The same for a given normal. Neither part may be a circle.
bool contact_points_find_along(const Part *reference, const Part *incident, Pose pose, Vec2 normal,
                               double margin, ContactPoints *contact);

static inline double contact_points_separation(const ContactPoints *contact) {
    return real_min(contact->separations[0], contact->separations[contact->count - 1]);
}
