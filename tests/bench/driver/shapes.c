// Large shapes: what they cost to load, and what they add to a tick.
#include "bench.h"
#include "engines/ledge.h"
#include "support/random.h"
#include "world/tile_edit.h"

#include <stdlib.h>

#define TILE_PIXELS 16.0
#define SOLID_PERCENT 30
// Further than a drifter gets in the ticks that are timed.
#define EDGE_PIXELS 64.0

enum {
    SHAPE_ID = 1,
    DRIFTERS = 1000,
    TICKS = 120,
    EDITS = 1000,
};

// Loading includes a tick, so that nothing can be put off until then.
static Ledge *measure_loading(const ShapeDef *def) {
    Ledge *ledge = ledge_create(&(Scene){0});
    Sprite sprite = sprite_default(SHAPE_ID);
    sprite.traits.type = SPRITE_STATIC;
    double bytes_before = bench_allocated_bytes();
    double start_ms = bench_now_ms();
    ledge_add(ledge, sprite, def);
    ledge_tick(ledge);
    bench_print("load_ms", bench_now_ms() - start_ms);
    bench_print("bytes", bench_allocated_bytes() - bytes_before);
    return ledge;
}

// They are spread over the whole map, and meet it alone: on a small one they would meet each other
// more often.
static void add_drifters(Ledge *ledge, double side_pixels, Random *random) {
    const ShapeDef shapes[] = {{.kind = SHAPE_BOX, .size = {12, 20}},
                               {.kind = SHAPE_CIRCLE, .radius = 7}};
    for (uint32_t i = 0; i < DRIFTERS; i++) {
        Sprite sprite = sprite_default(SHAPE_ID + 1 + i);
        sprite.traits.layer = 2;
        sprite.traits.mask = 1;
        sprite.pos.x = random_between(random, EDGE_PIXELS, side_pixels - EDGE_PIXELS);
        sprite.pos.y = random_between(random, EDGE_PIXELS, side_pixels - EDGE_PIXELS);
        sprite.vel.x = random_between(random, -25, 25);
        sprite.vel.y = random_between(random, -25, 25);
        ledge_add(ledge, sprite, &shapes[i % 2]);
    }
}

// Fills or clears one cell at a time, as tiles.set does. The first edit is shown apart, because it
// changes the map's form.
static void measure_edits(Ledge *ledge, uint32_t side, Random *random) {
    Slot slot = world_find(ledge->world, SHAPE_ID);
    double start_ms = bench_now_ms();
    for (int i = 0; i <= EDITS; i++) {
        Shape *map = world_traits(ledge->world, slot).shape;
        TileCell cell = {.column = random_below(random, side)};
        cell.row = random_below(random, side);
        cell.tile =
            tile_chunks_get(shape_tile_chunks(map), cell.column, cell.row) == '#' ? '.' : '#';
        Error error;
        Shape *edited = shape_with_cells(&ledge->heap, map, &cell, 1, &error);
        if (!edited || !world_put_tiles(ledge->world, slot, edited, &error))
            bench_fail("%s", error.message);
        shape_release(edited);
        world_commit(ledge->world);
        if (i == 0) {
            bench_print("first_edit_us", 1e3 * (bench_now_ms() - start_ms));
            start_ms = bench_now_ms();
        }
    }
    bench_print("edit_us", 1e3 * (bench_now_ms() - start_ms) / EDITS);
}

// The tiles are noise, which has far more edges than a real level.
void measure_tiles(char **arguments) {
    size_t side = strtoul(arguments[0], NULL, 10);
    if (side < 16 || side > 1024)
        bench_fail("SIDE must be from 16 to 1024");
    Random random = {.seed = 1};
    char *tiles = bench_alloc(side, side);
    for (size_t i = 0; i < side * side; i++)
        tiles[i] = random_below(&random, 100) < SOLID_PERCENT ? '#' : '.';
    ShapeDef def = {.kind = SHAPE_TILES,
                    .tiles = tiles,
                    .count = (uint32_t)side,
                    .columns = (uint32_t)side,
                    .size = {TILE_PIXELS, TILE_PIXELS}};
    Ledge *ledge = measure_loading(&def);

    add_drifters(ledge, (double)side * TILE_PIXELS, &random);
    ledge_tick(ledge);
    bench_print("tick_ms", ledge_time_ticks_ms(ledge, TICKS));
    bench_print("overlaps", (double)LEDGE_ENGINE.count_overlaps(ledge));
    measure_edits(ledge, (uint32_t)side, &random);
    ledge_tick(ledge);
    bench_print("edited_tick_ms", ledge_time_ticks_ms(ledge, TICKS));
    ledge_destroy(ledge);
    free(tiles);
}

void measure_outline(char **arguments) {
    ShapeDef def = {.kind = SHAPE_POLYGON};
    Vec2 *points = scene_read_points(arguments[0], &def.count);
    def.points = points;
    ledge_destroy(measure_loading(&def));
    free(points);
}
