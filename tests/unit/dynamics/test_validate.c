// world_find_corruption accepts a live world, and names each kind of damage done to it.
#include "lab.h"
#include "world/state.h"
#include "world/store/read.h"
#include "world/validate.h"

#include <string.h>

static void expect_fault(const World *world, const char *word) {
    const char *fault = world_find_corruption(world);
    assert_non_null(fault);
    if (!strstr(fault, word))
        fail_msg("expected \"%s\" in \"%s\"", word, fault);
}

// Damages one field, and mends it again.
#define EXPECT_CAUGHT(field, wrong, word)                                                          \
    do {                                                                                           \
        __typeof__(field) right = (field);                                                         \
        (field) = (wrong);                                                                         \
        expect_fault(world, word);                                                                 \
        (field) = right;                                                                           \
        assert_null(world_find_corruption(world));                                                 \
    } while (0)

TEST(each_kind_of_corruption_is_caught) {
    Lab *lab = lab_open((Setting){.rate = 60, .unit = 1}, false);
    lab_gravity(lab, GRAVITY);
    lab_floor(lab, 1, 0.5);
    lab_dynamic(lab, 2, box(1, 1), .pos = {0, 0.5});
    lab_dynamic(lab, 3, box(1, 1), .pos = {3, 0.5});
    lab_join(lab, .kind = JOINT_DISTANCE, .a = 2, .b = 3, .length = 3);
    lab_run(lab, 0.1);
    World *world = lab->world;
    Sprites *sprites = &world->sprites;
    Slot slot = world_find(world, 2);
    Contact *contact = world->contacts.list.items;
    Manifold *manifold = &world->contacts.manifolds.items[contact->manifolds];

    EXPECT_CAUGHT(sprites->dynamic_count, 1, "dynamic_count");
    EXPECT_CAUGHT(sprites->header[slot].flags, right | IS_EDITED, "IS_EDITED");
    EXPECT_CAUGHT(sprites->header[slot].id, 9, "world_find");
    EXPECT_CAUGHT(sprites->motion[slot].vel.x, NAN, "isfinite");
    EXPECT_CAUGHT(sprites->motion[slot].angle, 1, "rot.cos");
    EXPECT_CAUGHT(sprites->pose[slot].pos.x, 0.01, "sprites_hash_of");
    EXPECT_CAUGHT(sprites->movable[0], 0, "movable");
    EXPECT_CAUGHT(sprites->hash, right + 1, "sum_of_sprite_hashes");
    EXPECT_CAUGHT(sprites->fat_bounds[slot].max_x, 100, "tree_holds");
    EXPECT_CAUGHT(world->joints.records.items[0].joint.length, 2, "sum_of_joint_hashes");
    EXPECT_CAUGHT(world->joints.records.items[0].slots[1], slot, "joint.b");
    EXPECT_CAUGHT(world->broad_phase.pairs.items[1].b, slot, "last_pair_key");
    EXPECT_CAUGHT(contact[1].key, contact->key, "key");
    EXPECT_CAUGHT(manifold->normal_impulses[0], 7, "contact_hash");
    EXPECT_CAUGHT(manifold->next, contact->manifolds, "manifold_pool_count");
    lab_close(lab);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_of_corruption_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
