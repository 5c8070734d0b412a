#include "cli/import/cell_grid.h"

#include <assert.h>

enum {
    SQUARE_BLOCK_COLUMNS = 1024,
    EMPTY = '.',
};

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t greatest(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// How many of `count` cells one shape can span along an axis.
static uint32_t longest_span(uint32_t count, double cell_size) {
    return (uint32_t)real_min(greatest(count, 1), floor(LIMIT_EXTENT_MAX / cell_size));
}

CellGrid cell_grid_create(Heap *heap, Vec2 origin, Vec2 cell_size, uint32_t columns,
                          uint32_t rows) {
    uint32_t tallest = longest_span(rows, cell_size.y);
    uint32_t width = least(longest_span(columns, cell_size.x),
                           greatest(SQUARE_BLOCK_COLUMNS, LIMIT_SHAPE_TILES / tallest));
    return (CellGrid){
        .heap = heap,
        .origin = origin,
        .cell_size = cell_size,
        .columns = columns,
        .rows = rows,
        .block_columns = width,
        .block_rows = least(tallest, LIMIT_SHAPE_TILES / width),
    };
}

// NULL if memory runs out.
static CellBlock *block_of(CellGrid *grid, uint32_t column, uint32_t row) {
    CellBlock block = {.column = column - column % grid->block_columns,
                       .row = row - row % grid->block_rows,
                       .left = UINT32_MAX,
                       .top = UINT32_MAX};
    uint64_t key = ((uint64_t)block.row << 32 | block.column) + 1;
    uint32_t index = map_get(&grid->block_at, key);
    if (index != MAP_MISSING)
        return &grid->blocks.items[index];
    block.cells = heap_alloc(grid->heap, grid->block_rows, grid->block_columns);
    if (!block.cells || !map_reserve(grid->heap, &grid->block_at, grid->blocks.count + 1) ||
        !array_push(grid->heap, &grid->blocks, block)) {
        heap_free(block.cells);
        return NULL;
    }
    memset(block.cells, EMPTY, (size_t)grid->block_rows * grid->block_columns);
    map_put(&grid->block_at, key, (uint32_t)grid->blocks.count - 1);
    return &grid->blocks.items[grid->blocks.count - 1];
}

bool cell_grid_set(CellGrid *grid, uint32_t column, uint32_t row, char character, Error *error) {
    assert(column < grid->columns && row < grid->rows);
    CellBlock *block = block_of(grid, column, row);
    if (!block)
        return error_out_of_memory(error);
    column -= block->column;
    row -= block->row;
    block->cells[(size_t)row * grid->block_columns + column] = character;
    block->left = least(block->left, column);
    block->top = least(block->top, row);
    block->right = greatest(block->right, column + 1);
    block->bottom = greatest(block->bottom, row + 1);
    return true;
}

// The part of a block within its left, top, right and bottom.
static bool write_part(const CellGrid *grid, CellBlock part, Level *level, const ItemLabel *label,
                       Error *error) {
    ValuePool *pool = &level->scratch;
    Value rows = pool_list(pool, part.bottom - part.top);
    for (size_t row = part.top; row < part.bottom; row++)
        list_append(&rows, value_of_text((Bytes){part.cells + row * grid->block_columns + part.left,
                                                 part.right - part.left}));
    Value shape = pool_map(pool, 2);
    map_append(&shape, "size", pool_vec(pool, grid->cell_size));
    map_append(&shape, "tiles", rows);
    Vec2 corner = {(part.column + part.left) * grid->cell_size.x,
                   (part.row + part.top) * grid->cell_size.y};
    return level_add_sprite(level, label, vec_add(grid->origin, corner), shape, error);
}

static bool write_runs(const CellGrid *grid, const CellBlock *block, Level *level,
                       const ItemLabel *label, Error *error) {
    CellBlock run = *block;
    for (run.top = block->top; run.top < block->bottom; run.top++) {
        const char *cells = block->cells + (size_t)run.top * grid->block_columns;
        run.bottom = run.top + 1;
        for (run.left = block->left; run.left < block->right; run.left = run.right + 1) {
            for (run.right = run.left; run.right < block->right && cells[run.right] != EMPTY;)
                run.right++;
            if (run.right > run.left && !write_part(grid, run, level, label, error))
                return false;
        }
    }
    return true;
}

bool cell_grid_write(const CellGrid *grid, Level *level, const ItemLabel *label, Error *error) {
    for (size_t i = 0; i < grid->blocks.count; i++) {
        CellBlock block = grid->blocks.items[i];
        if (grid->block_columns == grid->columns && grid->block_rows == grid->rows)
            block = (CellBlock){block.cells, .right = grid->columns, .bottom = grid->rows};
        if (!(label->role == ROLE_LEDGE ? write_runs(grid, &block, level, label, error)
                                        : write_part(grid, block, level, label, error)))
            return false;
    }
    return true;
}

void cell_grid_free(CellGrid *grid) {
    for (size_t i = 0; i < grid->blocks.count; i++)
        heap_free(grid->blocks.items[i].cells);
    array_free(&grid->blocks);
    map_free(&grid->block_at);
}
