// Traits and shapes that a client has made to hash alike are still told apart.
#include "base/hash.h"
#include "support/check.h"
#include "world/internal.h"

static Heap heap;

static Shape *circle(double radius) {
    return shape_create(&heap, &(ShapeDef){.kind = SHAPE_CIRCLE, .radius = radius}, &(Error){0});
}

// XXH3 multiplies the word that holds `type` by zero if `layer` and `mask` match a word of its key.
static Traits colliding_traits(Shape *shape, SpriteType type, bool sensor) {
    uint64_t key;
    memcpy(&key, XXH3_kSecret + sizeof key, sizeof key);
    Traits traits = sprite_default(1).traits;
    traits.shape = shape;
    traits.type = type;
    traits.sensor = sensor;
    traits.layer = (uint32_t)(key >> 32);
    traits.mask = (uint32_t)key;
    return traits;
}

TEST(traits_with_one_hash_get_profiles_of_their_own) {
    Shape *shape = circle(1);
    const Traits traits[] = {colliding_traits(shape, SPRITE_STATIC, false),
                             colliding_traits(shape, SPRITE_DYNAMIC, false),
                             colliding_traits(shape, SPRITE_DYNAMIC, true),
                             colliding_traits(shape, SPRITE_STATIC, false)};
    Profiles profiles = {0};
    TraitsRef refs[COUNT_OF(traits)];
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        assert_true(traits_ref_acquire(&heap, &profiles, &traits[i], &refs[i]));
    assert_int_equal(refs[0].hash, refs[1].hash);
    assert_false(traits_refs_equal(&refs[0], &refs[1]));
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        const Traits *held = &profiles.all.items[refs[i].profile].traits;
        assert_true(held->type == traits[i].type && held->sensor == traits[i].sensor);
        traits_ref_release(&profiles, &refs[i]);
    }
    assert_int_equal(profiles.by_hash.count, 0);
    profiles_free(&profiles);
    shape_release(shape);
    assert_int_equal(heap.used_bytes, 0);
}

TEST(shapes_with_one_hash_are_equal_only_if_described_alike) {
    Shape *shapes[] = {circle(1), circle(1), circle(2)};
    shapes[2]->hash = shapes[0]->hash;
    assert_true(shapes_equal(shapes[0], shapes[1]));
    assert_false(shapes_equal(shapes[0], shapes[2]));
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        shape_release(shapes[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traits_with_one_hash_get_profiles_of_their_own),
        cmocka_unit_test(shapes_with_one_hash_are_equal_only_if_described_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
