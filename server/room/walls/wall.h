// A token's `view` claim: the only sprites that its holder may be told of. A wall never changes,
// and threads may share it.
#pragma once

#include "room/views/view_spec.h"

#include <stdatomic.h>

typedef struct Wall {
    atomic_size_t references;
    ViewSpec filters; // only its place and ids
    bool has_mask;
    uint32_t mask;
} Wall;

// NULL on failure, with an error that has no path yet.
Wall *wall_read(const Value *value, Heap *heap, Error *error);

// Below, NULL stands for no wall.

Wall *wall_retain(Wall *wall);
void wall_release(Wall *wall);
bool wall_equal(const Wall *a, const Wall *b);
uint64_t wall_hash(const Wall *wall);

// Fails with ERROR_DENIED for a topic that has not been taught to respect walls.
bool wall_admits_topic(const Wall *wall, Topic topic, Error *error);
// The spec, with the wall's place or ids where it has none, so that its view need not look at the
// whole room. The result borrows their ids.
ViewSpec wall_narrow(const Wall *wall, const ViewSpec *spec);
