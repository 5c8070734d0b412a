#include "world/contacts/pair_sweep.h"

#include "geometry/casts/ray_cast.h"
#include "world/state.h"
#include "world/store/moves.h"
#include "world/store/read.h"

static bool sweep_onto(const World *world, Slot slot, const Path *path, Slot ledge,
                       const Path *ledge_path, Hit *hit) {
    Vec2 facing = ledge_facing(world_profile(world, ledge)->one_way, rot_of(ledge_path->angle));
    return shapes_sweep_ledge(world_shape(world, slot), path, world_shape(world, ledge), ledge_path,
                              facing, hit);
}

bool ledges_sweep(const World *world, Slot a, const Path *path_a, Slot b, const Path *path_b,
                  Hit *hit) {
    if (!(world_flags(world, a) & IS_LEDGE))
        return sweep_onto(world, a, path_a, b, path_b, hit);
    if (((world_flags(world, b) & IS_LEDGE) && !sweep_onto(world, a, path_a, b, path_b, hit)) ||
        !sweep_onto(world, b, path_b, a, path_a, hit))
        return false;
    hit->normal = vec_neg(hit->normal);
    return true;
}

bool sprites_first_touch(const World *world, Slot a, Slot b, Hit *hit) {
    for (double from = 0; from < 1;) {
        double to = real_min(moves_next_bounce(world, a, from), moves_next_bounce(world, b, from));
        Path path_a = moves_path(world, a, from, to);
        Path path_b = moves_path(world, b, from, to);
        if (ledges_sweep(world, a, &path_a, b, &path_b, hit)) {
            hit->fraction = from + (to - from) * hit->fraction;
            return true;
        }
        from = to;
    }
    return false;
}
