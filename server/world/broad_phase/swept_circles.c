#include "world/broad_phase/swept_circles.h"

#include "world/broad_phase/broad_phase.h"
#include "world/store/moves.h"
#include "world/store/read.h"

enum {
    // With fewer fast bodies than one among this many sprites, the test costs more than it saves.
    MOST_PROXIES_PER_CIRCLE = 8,
};

static bool has_circle(const World *world, Slot slot) {
    const Move *move = world_move(world, slot);
    return move && move->bounces == 0 && body_outruns_proxy(world, slot);
}

static void set_circle(const World *world, Slot slot, SweptCircles *leaf, uint32_t lane) {
    const Move *move = world_move(world, slot);
    Vec2 start = move->pose.pos;
    Vec2 shift = vec_sub(world->sprites.pose[slot].pos, start);
    double radius = moving_circle_radius(world, move);
    double span = fabs(start.x) + fabs(start.y) + fabs(shift.x) + fabs(shift.y) + radius;
    leaf->x[lane] = (float)start.x;
    leaf->y[lane] = (float)start.y;
    leaf->shift_x[lane] = (float)shift.x;
    leaf->shift_y[lane] = (float)shift.y;
    leaf->radius[lane] = (float)(radius + 8 * FLOAT_ERROR * span);
}

const SweptCircles *swept_circles_create(World *world) {
    Sprites *sprites = &world->sprites;
    const SlotList *moved = &sprites->moved_proxies;
    const Tree *tree = &world->broad_phase.moving_tree;
    size_t fast_count = 0;
    for (uint32_t i = 0; world->moves.any_swept && i < moved->count; i++)
        fast_count += has_circle(world, moved->slots[i]);
    SweptCircles *leaves;
    if (fast_count * MOST_PROXIES_PER_CIRCLE <= tree->used || world->moves.hidden_share != 0 ||
        !arena_array(world->heap, &world->arena, leaves, tree_leaf_count(tree)))
        return NULL;
    memset(leaves, 0, tree_leaf_count(tree) * sizeof *leaves);
    for (size_t place = 0; place < GROUP * tree_leaf_count(tree); place++)
        leaves[place / GROUP].radius[place % GROUP] = INFINITY;
    for (uint32_t i = 0; i < moved->count; i++) {
        Slot slot = moved->slots[i];
        if (!has_circle(world, slot))
            continue;
        set_circle(world, slot, &leaves[sprites->proxy[slot] / GROUP],
                   sprites->proxy[slot] % GROUP);
        sprites->header[slot].flags |= PAIRS_FOR_PATH;
    }
    return leaves;
}
