#include "geometry/shapes/tiles/tile_grid.h"

#include <assert.h>

// In cells: covers the rounding of a division, so that tiles which only touch a box are found.
#define CELL_SLACK 0x1p-24

enum {
    // The work that a row costs, and that starting a cast costs, in steps of a tree's search.
    ROW_STEPS = 3,
    START_STEPS = 4,
    RUNS_PER_STEP = 2,
    JOINED_ROWS_PER_STEP = 8,
};

#define BLOCK_CELLS (UINT8_MAX + 1)

typedef struct Span {
    uint32_t first, end;
} Span;

static uint32_t count_runs(const ShapeDef *def) {
    uint32_t count = 0;
    const char *tile = def->tiles;
    for (uint32_t row = 0; row < def->count; row++)
        for (uint32_t column = 0; column < def->columns; column++, tile++)
            count += tile_is_solid(*tile) && (column == 0 || !tile_is_solid(tile[-1]));
    return count;
}

static uint32_t next_run(const TileGrid *grid, uint32_t row, uint32_t column) {
    size_t cell = (size_t)row * grid->columns + column;
    return grid->block_runs[cell / BLOCK_CELLS] + grid->run_offsets[cell];
}

static void index_cell(TileGrid *grid, size_t cell) {
    uint32_t *block_run = &grid->block_runs[cell / BLOCK_CELLS];
    if (cell % BLOCK_CELLS == 0)
        *block_run = grid->run_count;
    grid->run_offsets[cell] = (uint8_t)(grid->run_count - *block_run);
}

static void add_run(TileGrid *grid, uint32_t row, uint32_t left, uint32_t right) {
    CellBox run = {left, right, row, row + 1};
    if (row > 0 && next_run(grid, row - 1, left) < next_run(grid, row, 0)) {
        const CellBox *above = &grid->runs[next_run(grid, row - 1, left)];
        if (above->left == left && above->right == right)
            run.top = above->top;
    }
    grid->runs[grid->run_count++] = run;
}

static void add_row(TileGrid *grid, uint32_t row, const char *tiles) {
    uint32_t left = 0;
    for (uint32_t column = 0; column < grid->columns; column++) {
        index_cell(grid, (size_t)row * grid->columns + column);
        if (!tile_is_solid(tiles[column]))
            left = column + 1;
        else if (column + 1 == grid->columns || !tile_is_solid(tiles[column + 1]))
            add_run(grid, row, left, column + 1);
    }
}

bool tile_grid_init(Heap *heap, TileGrid *grid, const ShapeDef *def, Pose pose) {
    size_t cells = (size_t)def->count * def->columns;
    *grid = (TileGrid){pose, def->size, def->count, .columns = def->columns};
    if (!def->tiles)
        return true;
    grid->runs = heap_alloc(heap, count_runs(def), sizeof(CellBox));
    grid->block_runs = heap_alloc(heap, cells / BLOCK_CELLS + 1, sizeof *grid->block_runs);
    grid->run_offsets = heap_alloc(heap, cells + 1, sizeof *grid->run_offsets);
    if (!grid->runs || !grid->block_runs || !grid->run_offsets)
        return false;
    for (uint32_t row = 0; row < grid->rows; row++)
        add_row(grid, row, def->tiles + (size_t)row * grid->columns);
    index_cell(grid, cells);

    for (uint32_t row = grid->rows - 1; row > 0; row--)
        for (uint32_t i = next_run(grid, row, 0); i < next_run(grid, row + 1, 0); i++)
            if (grid->runs[i].top < row)
                grid->runs[next_run(grid, row - 1, grid->runs[i].left)].bottom =
                    grid->runs[i].bottom;
    return true;
}

void tile_grid_free(TileGrid *grid) {
    heap_free(grid->runs);
    heap_free(grid->block_runs);
    heap_free(grid->run_offsets);
    tile_chunks_destroy(grid->chunks);
}

static Box run_box(const TileGrid *grid, const CellBox *run) {
    return (Box){{run->left * grid->size.x, run->top * grid->size.y},
                 {run->right * grid->size.x, run->bottom * grid->size.y}};
}

Box tile_grid_bounds(const TileGrid *grid) {
    return box_placed(run_box(grid, &(CellBox){0, grid->columns, 0, grid->rows}), grid->pose);
}

// A rectangle's part number is that of its top run.
static uint32_t run_number(const TileGrid *grid, const CellBox *run) {
    return grid->first_number + next_run(grid, run->top, run->left);
}

static uint32_t edited_number(const TileGrid *grid, const CellBox *rectangle) {
    return rectangle->top * grid->columns + rectangle->left;
}

static const Part *edited_part(const TileGrid *grid, uint32_t number, PartStore *store) {
    uint32_t row = number / grid->columns;
    uint32_t column = number % grid->columns;
    CellBox rectangle;
    if (row >= grid->rows ||
        !tile_chunks_find(grid->chunks, row, column, column + 1, false, &rectangle) ||
        edited_number(grid, &rectangle) != number)
        return NULL;
    return part_of_box(run_box(grid, &rectangle), grid->pose, store);
}

const Part *tile_grid_part(const TileGrid *grid, uint32_t number, PartStore *store) {
    if (!grid->runs)
        return edited_part(grid, number, store);
    uint32_t run = number - grid->first_number;
    if (run >= grid->run_count || run_number(grid, &grid->runs[run]) != number)
        return NULL;
    return part_of_box(run_box(grid, &grid->runs[run]), grid->pose, store);
}

static Mass row_mass(const TileGrid *grid, uint32_t row) {
    // The integrals of 1, x and x squared along the row, in cells.
    double count = 0;
    double first = 0;
    double second = 0;
    for (uint32_t i = next_run(grid, row, 0); i < next_run(grid, row + 1, 0); i++) {
        double width = grid->runs[i].right - grid->runs[i].left;
        double middle = grid->runs[i].left + width / 2;
        count += width;
        first += width * middle;
        second += width * (middle * middle + width * width / 12);
    }
    Vec2 size = grid->size;
    double middle = first / count;
    double spread = (second - first * middle) * size.x * size.x + count * size.y * size.y / 12;
    Vec2 centre = {middle * size.x, (row + 0.5) * size.y};
    return (Mass){count * size.x * size.y, pose_apply(grid->pose, centre),
                  spread * size.x * size.y};
}

static void measure_edited(const TileGrid *grid, Measures *measures) {
    const CellSums *sums = tile_chunks_sums(grid->chunks);
    PartStore store;
    measures_widen(measures, part_of_box(run_box(grid, &sums->bounds), grid->pose, &store));
    Vec2 size = grid->size;
    double count = (double)sums->count;
    Vec2 mean = {(double)sums->columns / count, (double)sums->rows / count};
    Vec2 spread = {(double)sums->columns_squared - (double)sums->columns * mean.x + count / 12,
                   (double)sums->rows_squared - (double)sums->rows * mean.y + count / 12};
    measures->mass =
        (Mass){count * size.x * size.y,
               {(mean.x + 0.5) * size.x, (mean.y + 0.5) * size.y},
               (spread.x * size.x * size.x + spread.y * size.y * size.y) * size.x * size.y};
}

void tile_grid_measure(const TileGrid *grid, Measures *measures) {
    PartStore store;
    measures->thickness = real_min(measures->thickness, real_min(grid->size.x, grid->size.y));
    // An empty map still needs bounds, and takes its first tile's.
    if (grid->runs ? grid->run_count == 0 : tile_chunks_sums(grid->chunks)->count == 0)
        measures_widen(measures, part_of_box((Box){.max = grid->size}, grid->pose, &store));
    else if (!grid->runs)
        measure_edited(grid, measures);
    for (uint32_t row = 0; grid->runs && row < grid->rows; row++) {
        Span runs = {next_run(grid, row, 0), next_run(grid, row + 1, 0)};
        if (runs.first == runs.end)
            continue;
        CellBox hull = {grid->runs[runs.first].left, grid->runs[runs.end - 1].right, row, row + 1};
        measures_widen(measures, part_of_box(run_box(grid, &hull), grid->pose, &store));
        measures->mass = mass_add(measures->mass, row_mass(grid, row));
    }
}

// The cells, of `count` in a line, that the stretch from `low` to `high` meets.
static Span cells_met(double low, double high, double size, uint32_t count) {
    return (Span){(uint32_t)real_clamp(low / size - CELL_SLACK, 0, count),
                  (uint32_t)real_clamp(high / size + CELL_SLACK + 1, 0, count)};
}

CellBox tile_cells_met(const ShapeDef *map, Box box) {
    Span columns = cells_met(box.min.x, box.max.x, map->size.x, map->columns);
    Span rows = cells_met(box.min.y, box.max.y, map->size.y, map->count);
    return (CellBox){columns.first, columns.end, rows.first, rows.end};
}

static Span rows_met(const TileGrid *grid, const BoxCast *cast) {
    Box bounds = box_cast_bounds(cast);
    return cells_met(bounds.min.y, bounds.max.y, grid->size.y, grid->rows);
}

// The columns that the cast passes while it is in a row.
static Span columns_met(const TileGrid *grid, const BoxCast *cast, uint32_t row) {
    double enter = 0;
    double leave = *cast->fraction;
    if (cast->shift.y != 0) {
        double top = ((row - CELL_SLACK) * grid->size.y - cast->box.max.y) / cast->shift.y;
        double bottom = ((row + 1 + CELL_SLACK) * grid->size.y - cast->box.min.y) / cast->shift.y;
        enter = real_max(enter, real_min(top, bottom));
        leave = real_min(leave, real_max(top, bottom));
    }
    double low = cast->box.min.x + real_min(enter * cast->shift.x, leave * cast->shift.x);
    double high = cast->box.max.x + real_max(enter * cast->shift.x, leave * cast->shift.x);
    for (uint32_t i = 0; i < cast->plane_count; i++) {
        Vec2 normal = cast->planes[i].normal;
        double nearest_y = (normal.y > 0 ? row : row + 1) * grid->size.y;
        double room = box_cast_reach(cast, &cast->planes[i]) - normal.y * nearest_y;
        if (normal.x > 0)
            high = real_min(high, room / normal.x);
        else if (normal.x < 0)
            low = real_max(low, room / normal.x);
    }
    return low <= high ? cells_met(low, high, grid->size.x, grid->columns) : (Span){0, 0};
}

static Span runs_met(const TileGrid *grid, uint32_t row, Span columns) {
    if (columns.first >= columns.end)
        return (Span){0, 0};
    uint32_t last = next_run(grid, row, columns.end - 1);
    bool last_is_met = last < next_run(grid, row + 1, 0) && grid->runs[last].left < columns.end;
    return (Span){next_run(grid, row, columns.first), last + last_is_met};
}

// A cast that goes through the rows one by one, in its own direction.
typedef struct RowScan {
    const TileGrid *grid;
    BoxCast cast; // in the grid's frame
    PartVisitor *visit;
    void *context;
    uint32_t last_row;
    Span last_columns;
} RowScan;

static bool was_visited(const RowScan *scan, const CellBox *run) {
    return run->top <= scan->last_row && scan->last_row < run->bottom &&
           run->left < scan->last_columns.end && scan->last_columns.first < run->right;
}

// Whether a hit since the row was begun, at `fraction`, has ended the cast before this rectangle.
static inline bool is_out_of_reach(const RowScan *scan, const CellBox *run, double fraction) {
    return *scan->cast.fraction < fraction &&
           !box_cast_meets(&scan->cast, run_box(scan->grid, run));
}

static inline bool visit_run(const RowScan *scan, const CellBox *run, uint32_t number) {
    PartStore store;
    return scan->visit(scan->context, number,
                       part_of_box(run_box(scan->grid, run), scan->grid->pose, &store));
}

static bool scan_runs(const RowScan *scan, uint32_t row, Span columns) {
    const TileGrid *grid = scan->grid;
    Span runs = runs_met(grid, row, columns);
    double fraction = *scan->cast.fraction;
    box_cast_charge(&scan->cast, ROW_STEPS + (runs.end - runs.first) / RUNS_PER_STEP);
    for (uint32_t i = 0; i < runs.end - runs.first; i++) {
        const CellBox *run =
            &grid->runs[scan->cast.shift.x < 0 ? runs.end - 1 - i : runs.first + i];
        if (is_out_of_reach(scan, run, fraction))
            break;
        if (!was_visited(scan, run) && !visit_run(scan, run, run_number(grid, run)))
            return false;
    }
    return true;
}

static bool scan_chunks(const RowScan *scan, uint32_t row, Span columns) {
    const TileGrid *grid = scan->grid;
    bool backwards = scan->cast.shift.x < 0;
    double fraction = *scan->cast.fraction;
    box_cast_charge(&scan->cast, ROW_STEPS + (columns.end - columns.first) / CHUNK_SIDE);
    for (CellBox run;
         tile_chunks_find(grid->chunks, row, columns.first, columns.end, backwards, &run);) {
        box_cast_charge(&scan->cast, 1 + (run.bottom - run.top) / JOINED_ROWS_PER_STEP);
        if (is_out_of_reach(scan, &run, fraction))
            break;
        if (!was_visited(scan, &run) && !visit_run(scan, &run, edited_number(grid, &run)))
            return false;
        columns = backwards ? (Span){columns.first, run.left} : (Span){run.right, columns.end};
    }
    return true;
}

static bool scan_row(RowScan *scan, uint32_t row) {
    Span columns = columns_met(scan->grid, &scan->cast, row);
    if (!(scan->grid->runs ? scan_runs(scan, row, columns) : scan_chunks(scan, row, columns)))
        return false;
    scan->last_row = row;
    scan->last_columns = columns;
    return true;
}

bool tile_grid_cast(const TileGrid *grid, const BoxCast *cast, PartVisitor *visit, void *context) {
    assert(cast->plane_count <= MAX_CLIP_PLANES);
    RowScan scan = {.grid = grid, .cast = *cast, .visit = visit, .context = context};
    scan.cast.box = box_placed(cast->box, pose_relative(grid->pose, POSE_ORIGIN));
    scan.cast.shift = rot_undo(grid->pose.rot, cast->shift);
    ClipPlane planes[MAX_CLIP_PLANES];
    for (uint32_t i = 0; i < scan.cast.plane_count; i++) {
        ClipPlane plane = cast->planes[i];
        planes[i] = (ClipPlane){rot_undo(grid->pose.rot, plane.normal),
                                plane.reach - vec_dot(plane.normal, grid->pose.pos)};
    }
    scan.cast.planes = planes;
    box_cast_charge(cast, START_STEPS);
    Span rows = rows_met(grid, &scan.cast);
    while (rows.first < rows.end) {
        double fraction = *cast->fraction;
        if (!scan_row(&scan, scan.cast.shift.y < 0 ? --rows.end : rows.first++))
            return false;
        if (*cast->fraction < fraction) {
            Span wanted = rows_met(grid, &scan.cast);
            rows.first = wanted.first > rows.first ? wanted.first : rows.first;
            rows.end = wanted.end < rows.end ? wanted.end : rows.end;
        }
    }
    return true;
}
