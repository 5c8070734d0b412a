#include "support/fake_team.h"
#include "support/random.h"
#include "support/tested_rules.h"
#include "world/internal.h"

enum {
    SPRITES = 16000,
    SIDE = 600,
};

// Sprites that arrive in no order make a tree in which every search visits most nodes.
static void search_scattered_sprites(JobTeam *team) {
    Heap heap = {0};
    Error error;
    Random random = {.seed = 1};
    World *world = world_create(&heap, (WorldSettings){.rules = tested_rules(), .rate = 60},
                                backend_fastest());
    Shape *circle = shape_create(&heap, &(ShapeDef){.kind = SHAPE_CIRCLE, .radius = 1}, &error);
    for (uint32_t id = 1; id <= SPRITES; id++) {
        Sprite sprite = sprite_default(id);
        sprite.traits.shape = circle;
        sprite.traits.type = id % 2 ? SPRITE_STATIC : SPRITE_KINEMATIC;
        sprite.pos.x = random_between(&random, 0, SIDE);
        sprite.pos.y = random_between(&random, 0, SIDE);
        assert_true(world_put(world, &sprite, &error));
    }
    world_commit(world);
    world->team = team;
    assert_true(pairs_update(world, &error));
    assert_true(world->broad_phase.pairs.count > 0);
    assert_false(tree_is_due_for_rebuild(&world->broad_phase.moving_tree));
    assert_false(tree_is_due_for_rebuild(&world->broad_phase.static_tree));
    shape_release(circle);
    world_destroy(world);
}

TEST(both_trees_are_rebuilt_before_a_search_turns_quadratic) {
    search_scattered_sprites(NULL);
    FakeLender threads = fake_lender();
    search_scattered_sprites(fake_lender_borrow(&threads.lender, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_trees_are_rebuilt_before_a_search_turns_quadratic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
