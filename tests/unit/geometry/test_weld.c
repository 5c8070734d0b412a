// Outlines that touch themselves, or whose points repeat with rounding noise.
#include "base/array.h"
#include "geometry/figures.h"
#include "geometry/overlap/point.h"
#include "geometry/shapes/polygon/outline.h"
#include "support/check.h"

#include <string.h>

enum {
    SIDE = 7, // in cells
    CORNERS = (SIDE + 1) * (SIDE + 1),
};

// Random cells, and one closed walk on the grid's lines that encloses exactly those.
typedef struct Drawing {
    Random *random;
    bool solid[SIDE][SIDE];
    uint8_t steps[CORNERS][4]; // still to be taken from each corner: +x, +y, -x, -y
    int component[CORNERS];
    Vec2 points[16 * CORNERS];
    uint32_t count;
} Drawing;

static const int STEP[4] = {1, SIDE + 1, -1, -SIDE - 1};

static bool is_solid(const Drawing *drawing, int x, int y) {
    return x >= 0 && y >= 0 && x < SIDE && y < SIDE && drawing->solid[y][x];
}

static void connect(Drawing *drawing, int corner, int way, bool forwards, bool backwards) {
    int other = corner + STEP[way];
    drawing->steps[corner][way] += forwards;
    drawing->steps[other][way + 2] += backwards;
    int old = drawing->component[other];
    for (int i = 0; (forwards || backwards) && i < CORNERS; i++)
        if (drawing->component[i] == old)
            drawing->component[i] = drawing->component[corner];
}

// The cells' outlines, joined up by slits, bridges and spikes that go there and back.
static void lay_steps(Drawing *drawing) {
    for (int corner = 0; corner < CORNERS; corner++)
        drawing->component[corner] = corner;
    for (int i = 0; i < 4 * CORNERS; i++) {
        int corner = i * 37 % (2 * CORNERS) / 2;
        int way = i % 2;
        int x = corner % (SIDE + 1);
        int y = corner / (SIDE + 1);
        if ((way ? y : x) == SIDE)
            continue;
        bool left = is_solid(drawing, x - way, y);
        bool right = is_solid(drawing, x, y - 1 + way);
        bool apart = drawing->component[corner] != drawing->component[corner + STEP[way]];
        if (i < 2 * CORNERS)
            connect(drawing, corner, way, left && !right, right && !left);
        else
            connect(drawing, corner, way, apart, apart);
    }
}

// Hierholzer's method, which lists the corners backwards. Most that are passed straight through are
// left out, so that other corners come to lie in the middle of edges.
static void walk_from(Drawing *drawing, int corner) {
    for (uint32_t i = 0, first = random_below(drawing->random, 4); i < 4; i++)
        for (uint32_t way = (first + i) % 4; drawing->steps[corner][way] > 0;) {
            drawing->steps[corner][way]--;
            walk_from(drawing, corner + STEP[way]);
        }
    int row = corner / (SIDE + 1);
    Vec2 point = {corner % (SIDE + 1), row};
    Vec2 *end = drawing->points + drawing->count;
    if (drawing->count > 1 && random_below(drawing->random, 4) &&
        vec_equal(vec_unit(vec_sub(point, end[-1])), vec_unit(vec_sub(end[-1], end[-2]))))
        drawing->count--;
    drawing->points[drawing->count++] = point;
}

static bool check_part(void *context, uint32_t number, const Part *part) {
    (void)context, (void)number;
    assert_true(outline_is_convex(part->points, part->count));
    return true;
}

static void check_drawing(Random *random, double noise, bool mirrored) {
    Drawing drawing = {.random = random};
    uint32_t odds = 2 + random_below(random, 6);
    double area = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            drawing.solid[y][x] = random_below(random, odds) > 0;
            area += drawing.solid[y][x];
        }
    lay_steps(&drawing);
    walk_from(&drawing, 0);
    Pose pose = random_pose(random, 50);
    double flip = mirrored ? -1 : 1;
    for (Vec2 *point = drawing.points; point < drawing.points + drawing.count; point++)
        *point = vec_add(pose_apply(pose, (Vec2){flip * point->x, point->y}),
                         random_point(random, noise));
    Shape *shape =
        make_shape((ShapeDef){SHAPE_POLYGON, .count = drawing.count, .points = drawing.points});
    assert_near(shape->area, area, 1e-9 + 200 * noise);
    shape_visit_parts(shape, shape->bounds, check_part, NULL);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            assert_int_equal(shape_contains(shape, POSE_ORIGIN,
                                            pose_apply(pose, (Vec2){flip * (x + 0.37), y + 0.58})),
                             drawing.solid[y][x]);
    shape_release(shape);
}

TEST(any_walk_around_cells_encloses_just_those) {
    Random random = {.seed = 21};
    for (int i = 0; i < 600; i++)
        check_drawing(&random, i % 3 ? 2e-6 : 0, i % 2);
}

#define RING                                                                                       \
    {0, 0}, {12, 0}, {12, 12}, {0, 12}, {0, 0}, {4, 4}, {4, 8}, {8, 8}, {8, 4}, {                  \
        4, 4                                                                                       \
    }

TEST(a_slit_leaves_no_crack_and_a_spike_no_trace) {
    Shape *ring = make_shape(POINTS_DEF(SHAPE_POLYGON, RING));
    assert_near(ring->area, 128, 1e-12);
    assert_true(ring->thickness > 2 && shape_contains(ring, POSE_ORIGIN, (Vec2){2, 2}));
    assert_false(shape_contains(ring, POSE_ORIGIN, (Vec2){6, 6}));
    Shape *spiked = make_shape(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {6, 0}, {4, 0}, {4, 4}));
    assert_near(spiked->area, 8, 0);
    assert_near(spiked->bounds.max.x, 4, 0);
    // Its third point is in line with the first two, but rounds to just outside their box.
    Shape *retraced = make_shape(
        POINTS_DEF(SHAPE_POLYGON, {0, 1 - 4e-16}, {2, 1 - 4e-16}, {1, 1}, {2, 1}, {1, 0}));
    assert_near(retraced->area, 1, 1e-12);
    shape_release(retraced);
    shape_release(ring);
    shape_release(spiked);
}

TEST(a_noisy_corner_that_is_sound_as_given_is_welded_only_on_request) {
    Shape *exact = make_shape(
        POINTS_DEF(SHAPE_POLYGON, {0, 0}, {9, 0}, {9 - 1e-6, 1e-6}, {9, 2e-6}, {9, 4}, {0, 4}));
    assert_true(exact->needs_welding && exact->features == 0 && !shape_is_convex(exact));
    Error error;
    Shape *welded = shape_welded(figure_heap(), exact, &error);
    assert_true(welded->convex.count == 4 && !welded->needs_welding && shapes_equal(exact, welded));
    shape_release(exact);
    shape_release(welded);
}

TEST(a_polygon_thinner_than_the_weld_distance_survives) {
    Shape *exact = make_shape(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {1e5, 0}, {1e5, 0.01}, {0, 0.01}));
    Error error;
    Shape *welded = shape_welded(figure_heap(), exact, &error);
    assert_near(welded->area, 1000, 1e-9);
    shape_release(exact);
    shape_release(welded);
}

static void assert_refused_with(ShapeDef def, const char *words) {
    Error error;
    assert_null(shape_create(figure_heap(), &def, &error));
    assert_int_equal(error.code, ERROR_INVALID);
    if (!strstr(error.message, words))
        fail_msg("no \"%s\" in \"%s\"", words, error.message);
}

TEST(crossing_is_still_refused) {
    assert_refused_with(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {1, 1}, {2, 2}, {2, 0}, {1, 1}, {0, 2}),
                        "crosses itself at a corner");
    assert_refused_with(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {4, 4},
                                   {8, 4}, {4, 8}, {4, 4}),
                        "a hole must wind the other way");
    assert_refused_with(POINTS_DEF(SHAPE_POLYGON, RING, {0, 0}, {6, 20}), "edges 2 and 10 cross");
    assert_refused_with(POINTS_DEF(SHAPE_POLYGON, {0, 0}, {4, 0}, {4, 4}, {4, 0}),
                        "encloses no area");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_walk_around_cells_encloses_just_those),
        cmocka_unit_test(a_slit_leaves_no_crack_and_a_spike_no_trace),
        cmocka_unit_test(a_noisy_corner_that_is_sound_as_given_is_welded_only_on_request),
        cmocka_unit_test(a_polygon_thinner_than_the_weld_distance_survives),
        cmocka_unit_test(crossing_is_still_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
