// An edited tile map covers the same ground as one that was described with its cells.
#include "base/array.h"
#include "geometry/casts/ray_cast.h"
#include "geometry/figures.h"
#include "support/check.h"

#include <string.h>

enum {
    COLUMNS = 2 * CHUNK_SIDE + 5,
    ROWS = CHUNK_SIDE + 3,
};

static char tiles[ROWS * COLUMNS + 1];

typedef struct Cover {
    const Shape *shape;
    uint8_t counts[ROWS * COLUMNS];
} Cover;

static bool cover_cells(void *context, uint32_t number, const Part *part) {
    Cover *cover = context;
    PartStore store;
    assert_memory_equal(shape_part(cover->shape, number, &store)->points, part->points,
                        4 * sizeof(Vec2));
    for (int row = (int)part->points[0].y; row < part->points[2].y; row++)
        for (int column = (int)part->points[0].x; column < part->points[2].x; column++)
            cover->counts[row * COLUMNS + column]++;
    return true;
}

static void assert_alike(const Shape *edited, const Shape *fresh, Random *random) {
    Cover cover = {.shape = edited};
    shape_visit_parts(edited, edited->bounds, cover_cells, &cover);
    for (size_t i = 0; i < COUNT_OF(cover.counts); i++)
        assert_int_equal(cover.counts[i], tiles[i] == '#');
    assert_memory_equal(&edited->bounds, &fresh->bounds, sizeof(Box));
    assert_near(edited->area, fresh->area, 0);
    assert_vec_near(edited->centre, fresh->centre.x, fresh->centre.y, 1e-9);
    assert_near(edited->gyration, fresh->gyration, 1e-7);
    for (int i = 0; i < 100; i++) {
        Ray ray =
            ray_of(vec_add(random_point(random, 70), (Vec2){66, 33}), random_point(random, 150));
        Hit hits[2] = {{.fraction = -1}, {.fraction = -1}};
        if (shape_contains(fresh, POSE_ORIGIN, ray.from))
            continue;
        shape_ray(edited, POSE_ORIGIN, &ray, &hits[0]);
        shape_ray(fresh, POSE_ORIGIN, &ray, &hits[1]);
        assert_near(hits[0].fraction, hits[1].fraction, 1e-12);
        assert_vec_near(hits[0].normal, hits[1].normal.x, hits[1].normal.y, 0);
    }
}

TEST(random_edits_agree_with_a_fresh_map) {
    Random random = {.seed = 31};
    static TileCell cells[40 * 40];
    memset(tiles, '.', sizeof tiles - 1);
    Shape *map = make_tiles(tiles, COLUMNS, 1);
    for (int step = 0; step < 150; step++) {
        uint32_t left = random_below(&random, COLUMNS);
        uint32_t top = random_below(&random, ROWS);
        uint32_t side = 1 + random_below(&random, step % 3 ? 3 : 40);
        char tile = step == 0 || random_below(&random, 2) ? '#' : '.';
        size_t count = 0;
        for (uint32_t row = top; row < top + side && row < ROWS; row++)
            for (uint32_t column = left; column < left + side && column < COLUMNS; column++)
                cells[count++] = (TileCell){column, row, tiles[row * COLUMNS + column] = tile};
        Error error;
        Shape *edited = shape_with_cells(figure_heap(), map, cells, count, &error);
        Shape *fresh = make_tiles(tiles, COLUMNS, 1);
        Shape *converted = shape_with_cells(figure_heap(), fresh, NULL, 0, &error);
        assert_alike(edited, fresh, &random);
        assert_true(shapes_equal(edited, converted) && !shapes_equal(edited, fresh));
        shape_release(converted);
        shape_release(fresh);
        shape_release(map);
        map = edited;
    }
    shape_release(map);
    assert_int_equal(figure_heap()->used_bytes, 0);
}

TEST(an_edit_copies_one_chunk_and_any_allocation_may_fail) {
    memset(tiles, '#', sizeof tiles - 1);
    Shape *map = make_tiles(tiles, COLUMNS, 1);
    Shape *edited = NULL;
    for (size_t failing = 1; !edited; failing++) {
        Heap heap = {.failing_allocation = failing};
        Error error;
        edited = shape_with_cells(&heap, map, &(TileCell){70, 3, '.'}, 1, &error);
        assert_true(edited ? heap.used_bytes < 6000 : error_is_out_of_memory(&error));
        shape_release(edited);
        assert_int_equal(heap.used_bytes, 0);
    }
    assert_int_equal(tile_chunks_get(shape_tile_chunks(map), 70, 3), '#');
    shape_release(map);
}

TEST(a_first_edit_frees_nothing_and_the_last_version_frees_all) {
    memset(tiles, '#', sizeof tiles - 1);
    Shape *map = make_tiles(tiles, COLUMNS, 1);
    Shape *edited = shape_with_cells(figure_heap(), map, &(TileCell){70, 3, '.'}, 1, &(Error){0});
    size_t used_bytes = figure_heap()->used_bytes;
    shape_release(map);
    assert_int_equal(figure_heap()->used_bytes, used_bytes);
    shape_release(edited);
    assert_int_equal(figure_heap()->used_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits_agree_with_a_fresh_map),
        cmocka_unit_test(an_edit_copies_one_chunk_and_any_allocation_may_fail),
        cmocka_unit_test(a_first_edit_frees_nothing_and_the_last_version_frees_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
