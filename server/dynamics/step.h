// One tick of a world: solve and move, sweep the fast, collide at the final poses, hash.
#pragma once

#include "base/jobs.h"
#include "world/world.h"

// On success it commits all earlier edits, and world/query/report.h tells what happened. It fails
// with ERROR_LIMIT, leaving the world as it was, those edits included and still open to a rollback.
bool world_step(World *world, Error *error);

// Is called once the tick's events are known, and fails the tick if it returns false.
typedef bool StepGuard(void *context, Error *error);
// `lender` and `guard` may be NULL.
bool world_step_guarded(World *world, JobLender *lender, StepGuard *guard, void *context,
                        Error *error);
