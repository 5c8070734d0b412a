#include "dynamics/continuous/toi_impacts.h"

#include "dynamics/continuous/toi_manifold.h"
#include "dynamics/impacts/impact_solver.h"

#include <string.h>

// An impact with what is not dynamic, as it was before it was solved.
typedef struct WallImpact {
    TimeOfImpact toi;
    Impact impact;
} WallImpact;

// NULL if memory runs out.
static WallImpact *last_wall_impact(World *world, ToiImpacts *state, Slot body) {
    if (!state->walls) {
        size_t count = world->moves.all.count + world->sprites.asleep_count;
        state->walls = arena_take(world->heap, &world->arena, count, sizeof(WallImpact *));
        if (!state->walls)
            return NULL;
        memset(state->walls, 0, count * sizeof(WallImpact *));
    }
    WallImpact **wall = &state->walls[world->sprites.move[body]];
    if (!*wall && arena_array(world->heap, &world->arena, *wall, 1))
        (*wall)->toi.hit.fraction = -1;
    return *wall;
}

bool toi_impacts_apply(World *world, ToiImpacts *state, const TimeOfImpact *tois, size_t count) {
    double now = tois[0].hit.fraction;
    TimeOfImpact all[2] = {tois[0], tois[count - 1]};
    Impact impacts[2] = {toi_impact(world, &all[0])};
    if (count == 2) {
        impacts[1] = toi_impact(world, &all[1]);
    } else if (!(world_flags(world, all[0].b) & IS_DYNAMIC)) {
        // A wall that the body has just left is solved again with this one. In turns, the two would
        // take more bounces than it has to stop it in a wedge.
        WallImpact *last = last_wall_impact(world, state, all[0].a);
        if (!last)
            return false;
        if (last->toi.hit.fraction == now) {
            all[1] = last->toi;
            impacts[count++] = last->impact;
        }
        *last = (WallImpact){all[0], impacts[0]};
    }
    for (size_t i = 0; i < count; i++)
        impact_aim(world, &impacts[i], (1 - now) / world->settings.rate, 0);
    impacts_solve(world, impacts, count);
    return toi_add_touch(world, &all[0], &impacts[0]) &&
           (count == 1 || impact_impulse(&impacts[1]) == 0 ||
            toi_add_touch(world, &all[1], &impacts[1]));
}
