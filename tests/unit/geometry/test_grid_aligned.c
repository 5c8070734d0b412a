// Whole numbers on a tile map, where everything touches, ties and fits exactly. The shortest way
// out and the first hit are then whole too, so trying every whole move gives the exact answers.
#include "geometry/casts/ray_cast.h"
#include "geometry/figures.h"
#include "geometry/overlap/convex.h"
#include "geometry/overlap/overlap.h"
#include "support/check.h"

enum {
    SIDE = 6, // in tiles
    TILE = 3,
    FAR = SIDE * TILE + 8,
};

typedef struct Cells {
    int x, y, width, height;
} Cells;

static char tiles[SIDE * SIDE + 1];

static bool is_solid(int x, int y) {
    return x >= 0 && y >= 0 && x < SIDE * TILE && y < SIDE * TILE &&
           tiles[y / TILE * SIDE + x / TILE] == '#';
}

static bool overlaps(Cells box, int right, int down) {
    for (int x = 0; x < box.width; x++)
        for (int y = 0; y < box.height; y++)
            if (is_solid(box.x + right + x, box.y + down + y))
                return true;
    return false;
}

// The same ground, as a tile map or as a compound of single boxes.
static Shape *random_map(Random *random, bool compound) {
    ShapeChild children[SIDE * SIDE];
    uint32_t count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        tiles[i] = i == 0 || random_below(random, 5) < 3 ? '#' : '.';
        if (tiles[i] == '#')
            children[count++] = (ShapeChild){{SHAPE_BOX, .size = {TILE, TILE}},
                                             {(i % SIDE + 0.5) * TILE, (row + 0.5) * TILE},
                                             .angle = i * PI / 2};
    }
    return compound ? make_shape((ShapeDef){SHAPE_COMPOUND, .count = count, .children = children})
                    : make_tiles(tiles, SIDE, TILE);
}

static Cells random_cells(Random *random) {
    int values[4];
    for (int i = 0; i < 4; i++)
        values[i] = (int)random_below(random, i < 2 ? SIDE * TILE + 4 : TILE + 1);
    return (Cells){values[0] - 3, values[1] - 3, values[2] + 1, values[3] + 1};
}

static Vec2 shortest_way_out(Cells box) {
    Vec2 best = {FAR, FAR};
    for (int right = -FAR; right <= FAR; right++) {
        for (int down = -FAR; down <= FAR; down++) {
            Vec2 move = {right, down};
            double longer = vec_dot(move, move) - vec_dot(best, best);
            bool preferred = vec_dot(vec_sub(move, best), TIE_DIRECTION) > 0;
            if ((longer < 0 || (longer == 0 && preferred)) && !overlaps(box, right, down))
                best = move;
        }
    }
    return best;
}

TEST(a_box_takes_the_shortest_way_out_and_ties_follow_the_rule) {
    Random random = {.seed = 12};
    for (int i = 0; i < 3000; i++) {
        Shape *map = random_map(&random, i % 2);
        Cells cells = random_cells(&random);
        Shape *box = make_rect(0, 0, cells.width, cells.height);
        Overlap overlap = {0};
        shapes_mtv(box, pose_at(cells.x, cells.y), map, POSE_ORIGIN, &overlap);
        Vec2 want = shortest_way_out(cells);
        assert_false(overlap.approx);
        assert_vec_near(vec_scale(overlap.normal, overlap.depth), want.x, want.y, 1e-9);
        shape_release(box);
        shape_release(map);
    }
}

TEST(a_box_sweeps_along_the_grid_until_it_is_blocked) {
    Random random = {.seed = 13};
    for (int i = 0; i < 6000; i++) {
        Shape *map = random_map(&random, i % 2);
        Cells cells = random_cells(&random);
        Shape *box = make_rect(0, 0, cells.width, cells.height);
        int right = (int)random_below(&random, 3) - 1;
        int down = right ? 0 : 2 * (int)random_below(&random, 2) - 1;
        int blocked = 0;
        while (blocked <= 8 && !overlaps(cells, right * blocked, down * blocked))
            blocked++;
        Path path = path_straight((Vec2){cells.x, cells.y}, 0, (Vec2){8 * right, 8 * down});
        Hit hit;
        assert_int_equal(shapes_sweep(box, &path, map, &(Path){0}, &hit), blocked <= 8);
        if (blocked > 0 && blocked <= 8) {
            assert_near(hit.fraction * 8, blocked - 1, 1e-9);
            assert_vec_near(hit.normal, -right, -down, 1e-9);
        }
        shape_release(box);
        shape_release(map);
    }
}

// How far a ray gets along a row's line before it has solid on both sides, or -1 if it never has.
static int pinched_after(int x, int y, int length) {
    for (int step = 0; step < length; step++) {
        bool above = is_solid(x + step, y - 1);
        bool below = is_solid(x + step, y);
        if ((above || (step > 0 && is_solid(x + step - 1, y - 1))) &&
            (below || (step > 0 && is_solid(x + step - 1, y))))
            return step;
    }
    return -1;
}

TEST(a_ray_and_a_segment_along_the_grid_agree) {
    Random random = {.seed = 14};
    Shape *segment = make_segment((Vec2){0, 0}, (Vec2){8, 0});
    for (int i = 0; i < 6000; i++) {
        Shape *map = random_map(&random, i % 2);
        Cells cells = random_cells(&random);
        Pose pose = pose_at(cells.x, cells.y);
        int want = pinched_after(cells.x, cells.y, 8);
        Ray ray = ray_of(pose.pos, (Vec2){8, 0});
        Hit hit;
        Overlap overlap;
        assert_int_equal(shape_ray(map, POSE_ORIGIN, &ray, &hit), want >= 0);
        assert_int_equal(shapes_mtv(segment, pose, map, POSE_ORIGIN, &overlap), want >= 0);
        if (want > 0) {
            assert_near(hit.fraction * 8, want, 1e-9);
            assert_vec_near(hit.normal, -1, 0, 1e-9);
        }
        if (want >= 0)
            assert_false(shapes_overlap(segment, pose_moved(pose, overlap.normal, overlap.depth),
                                        map, POSE_ORIGIN));
        shape_release(map);
    }
    shape_release(segment);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_takes_the_shortest_way_out_and_ties_follow_the_rule),
        cmocka_unit_test(a_box_sweeps_along_the_grid_until_it_is_blocked),
        cmocka_unit_test(a_ray_and_a_segment_along_the_grid_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
