#include "geometry/shapes/tiles/tile_chunks.h"

#include "base/hash.h"

#include <assert.h>

// Those at the map's right and bottom edges are smaller. The characters follow `solid`.
typedef struct Chunk {
    size_t references;
    CellSums sums;
    uint32_t left, top, columns, rows;
    uint64_t solid[]; // for each row, a bit for each column
} Chunk;

struct TileChunks {
    uint32_t across, count;
    CellSums sums;
    Chunk *chunks[]; // row by row
};

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t greater(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// The bits from `first` up to `end`, which must be further on.
static uint64_t bit_span(uint32_t first, uint32_t end) {
    assert(first < end && end <= CHUNK_SIDE);
    return UINT64_MAX << first & UINT64_MAX >> (CHUNK_SIDE - end);
}

static char *row_of(const Chunk *chunk, uint32_t row) {
    return (char *)(chunk->solid + chunk->rows) + (size_t)row * chunk->columns;
}

static size_t chunk_bytes(uint32_t columns, uint32_t rows) {
    return sizeof(Chunk) + rows * (sizeof(uint64_t) + columns);
}

static uint32_t index_of(const TileChunks *chunks, uint32_t column, uint32_t row) {
    return row / CHUNK_SIDE * chunks->across + column / CHUNK_SIDE;
}

// The box around the set bits, of which there must be one.
static CellBox bounds_of_bits(const Chunk *chunk, const uint64_t *rows) {
    CellBox box = {.top = UINT32_MAX};
    uint64_t any = 0;
    for (uint32_t row = 0; row < chunk->rows; row++) {
        any |= rows[row];
        if (rows[row] != 0)
            box = (CellBox){.top = lesser(box.top, chunk->top + row), chunk->top + row + 1};
    }
    assert(any != 0);
    box.left = chunk->left + (uint32_t)__builtin_ctzll(any);
    box.right = chunk->left + CHUNK_SIDE - (uint32_t)__builtin_clzll(any);
    return box;
}

// Works out the bits and the sums from the characters.
static void summarize(Chunk *chunk, uint32_t index) {
    CellSums sums = {.hash =
                         hash_bytes(row_of(chunk, 0), (size_t)chunk->columns * chunk->rows, index)};
    uint8_t in_column[CHUNK_SIDE] = {0};
    for (uint32_t row = 0; row < chunk->rows; row++) {
        char tiles[CHUNK_SIDE];
        uint8_t solid[CHUNK_SIDE];
        memset(tiles, '.', sizeof tiles);
        memcpy(tiles, row_of(chunk, row), chunk->columns);
        for (uint32_t column = 0; column < CHUNK_SIDE; column++) {
            solid[column] = tile_is_solid(tiles[column]);
            in_column[column] += solid[column];
        }
        uint64_t bits = 0;
        for (uint32_t column = 0; column < CHUNK_SIDE; column += 8) {
            // The product gathers the lowest bits of eight bytes in its top byte.
            uint64_t eight;
            memcpy(&eight, solid + column, sizeof eight);
            bits |= eight * 0x0102040810204080U >> 56 << column;
        }
        chunk->solid[row] = bits;
        uint64_t count = (uint64_t)__builtin_popcountll(bits);
        uint64_t y = chunk->top + row;
        sums.count += count;
        sums.rows += count * y;
        sums.rows_squared += count * y * y;
    }
    for (uint32_t column = 0; column < chunk->columns; column++) {
        uint64_t x = chunk->left + column;
        sums.columns += in_column[column] * x;
        sums.columns_squared += in_column[column] * x * x;
    }
    if (sums.count > 0)
        sums.bounds = bounds_of_bits(chunk, chunk->solid);
    chunk->sums = sums;
}

static void add_sums(CellSums *all, const CellSums *own) {
    CellBox a = all->count > 0 ? all->bounds : own->bounds;
    CellBox b = own->count > 0 ? own->bounds : a;
    *all = (CellSums){{lesser(a.left, b.left), greater(a.right, b.right), lesser(a.top, b.top),
                       greater(a.bottom, b.bottom)},
                      all->count + own->count,
                      all->columns + own->columns,
                      all->rows + own->rows,
                      all->columns_squared + own->columns_squared,
                      all->rows_squared + own->rows_squared,
                      all->hash + own->hash};
}

static TileChunks *table_create(Heap *heap, uint32_t across, uint32_t count) {
    TileChunks *chunks = heap_alloc(heap, 1, sizeof *chunks + count * sizeof(Chunk *));
    if (chunks)
        *chunks = (TileChunks){across, .count = count};
    return chunks;
}

TileChunks *tile_chunks_create(Heap *heap, const ShapeDef *def) {
    uint32_t across = (def->columns + CHUNK_SIDE - 1) / CHUNK_SIDE;
    TileChunks *chunks =
        table_create(heap, across, across * ((def->count + CHUNK_SIDE - 1) / CHUNK_SIDE));
    for (uint32_t i = 0; chunks && i < chunks->count; i++) {
        uint32_t left = i % across * CHUNK_SIDE;
        uint32_t top = i / across * CHUNK_SIDE;
        Chunk head = {1, .left = left, top, lesser(def->columns - left, CHUNK_SIDE),
                      lesser(def->count - top, CHUNK_SIDE)};
        Chunk *chunk = heap_resize(heap, NULL, 1, chunk_bytes(head.columns, head.rows));
        if (!chunk) {
            tile_chunks_destroy(chunks);
            return NULL;
        }
        *chunk = head;
        for (uint32_t row = 0; row < head.rows; row++)
            memcpy(row_of(chunk, row), def->tiles + (size_t)(top + row) * def->columns + left,
                   head.columns);
        summarize(chunk, i);
        add_sums(&chunks->sums, &chunk->sums);
        chunks->chunks[i] = chunk;
    }
    return chunks;
}

static bool write_cell(Heap *heap, TileChunks *chunks, const TileChunks *old, TileCell cell) {
    uint32_t index = index_of(old, cell.column, cell.row);
    Chunk **own = &chunks->chunks[index];
    if (!*own) {
        size_t bytes = chunk_bytes(old->chunks[index]->columns, old->chunks[index]->rows);
        *own = heap_resize(heap, NULL, 1, bytes);
        if (!*own)
            return false;
        memcpy(*own, old->chunks[index], bytes);
        (*own)->references = 1;
    }
    assert(cell.column % CHUNK_SIDE < (*own)->columns && cell.row % CHUNK_SIDE < (*own)->rows);
    row_of(*own, cell.row % CHUNK_SIDE)[cell.column % CHUNK_SIDE] = cell.tile;
    return true;
}

TileChunks *tile_chunks_edit(Heap *heap, const TileChunks *old, const TileCell *cells,
                             size_t count) {
    TileChunks *chunks = table_create(heap, old->across, old->count);
    for (size_t i = 0; chunks && i < count; i++)
        if (!write_cell(heap, chunks, old, cells[i])) {
            tile_chunks_destroy(chunks);
            return NULL;
        }
    for (uint32_t i = 0; chunks && i < chunks->count; i++) {
        if (chunks->chunks[i])
            summarize(chunks->chunks[i], i);
        else
            (chunks->chunks[i] = old->chunks[i])->references++;
        add_sums(&chunks->sums, &chunks->chunks[i]->sums);
    }
    return chunks;
}

void tile_chunks_destroy(TileChunks *chunks) {
    for (uint32_t i = 0; chunks && i < chunks->count; i++)
        if (chunks->chunks[i] && --chunks->chunks[i]->references == 0)
            heap_free(chunks->chunks[i]);
    heap_free(chunks);
}

const CellSums *tile_chunks_sums(const TileChunks *chunks) {
    return &chunks->sums;
}

char tile_chunks_get(const TileChunks *chunks, uint32_t column, uint32_t row) {
    return row_of(chunks->chunks[index_of(chunks, column, row)],
                  row % CHUNK_SIDE)[column % CHUNK_SIDE];
}

void tile_chunks_read_row(const TileChunks *chunks, uint32_t row, char *tiles) {
    for (uint32_t i = 0; i < chunks->across; i++) {
        const Chunk *chunk = chunks->chunks[index_of(chunks, 0, row) + i];
        memcpy(tiles + chunk->left, row_of(chunk, row % CHUNK_SIDE), chunk->columns);
    }
}

// The column and row are the chunk's own, of a solid cell.
static CellBox rectangle_at(const Chunk *chunk, uint32_t column, uint32_t row) {
    uint64_t empty_before = ~chunk->solid[row] & ~(UINT64_MAX << column);
    uint64_t empty_after = ~chunk->solid[row] & UINT64_MAX << column;
    uint32_t left = empty_before ? CHUNK_SIDE - (uint32_t)__builtin_clzll(empty_before) : 0;
    uint32_t right = empty_after ? (uint32_t)__builtin_ctzll(empty_after) : CHUNK_SIDE;
    uint64_t run = bit_span(left, right);
    uint64_t with_ends = run << 1 | run | run >> 1;
    uint32_t top = row;
    uint32_t bottom = row + 1;
    while (top > 0 && (chunk->solid[top - 1] & with_ends) == run)
        top--;
    while (bottom < chunk->rows && (chunk->solid[bottom] & with_ends) == run)
        bottom++;
    return (CellBox){chunk->left + left, chunk->left + right, chunk->top + top,
                     chunk->top + bottom};
}

bool tile_chunks_find(const TileChunks *chunks, uint32_t row, uint32_t first, uint32_t end,
                      bool backwards, CellBox *rectangle) {
    while (first < end) {
        const Chunk *chunk = chunks->chunks[index_of(chunks, backwards ? end - 1 : first, row)];
        uint64_t bits =
            chunk->solid[row % CHUNK_SIDE] & bit_span(greater(first, chunk->left) - chunk->left,
                                                      lesser(end - chunk->left, CHUNK_SIDE));
        if (bits != 0) {
            int column = backwards ? CHUNK_SIDE - 1 - __builtin_clzll(bits) : __builtin_ctzll(bits);
            *rectangle = rectangle_at(chunk, (uint32_t)column, row % CHUNK_SIDE);
            return true;
        }
        if (backwards)
            end = chunk->left;
        else
            first = chunk->left + CHUNK_SIDE;
    }
    return false;
}

bool tile_chunks_visit_changes(const TileChunks *before, const TileChunks *after,
                               TileCellVisitor *visit, void *context) {
    assert(before->count == after->count);
    for (uint32_t i = 0; i < after->count; i++) {
        const Chunk *chunk = after->chunks[i];
        for (uint32_t row = 0; chunk != before->chunks[i] && row < chunk->rows; row++) {
            const char *old = row_of(before->chunks[i], row);
            const char *tiles = row_of(chunk, row);
            if (memcmp(old, tiles, chunk->columns) == 0)
                continue;
            for (uint32_t column = 0; column < chunk->columns; column++)
                if (tiles[column] != old[column] &&
                    !visit(context,
                           (TileCell){chunk->left + column, chunk->top + row, tiles[column]}))
                    return false;
        }
    }
    return true;
}

bool tile_chunks_next_solid_changes(const TileChunks *before, const TileChunks *after, uint32_t *at,
                                    SolidChanges *changes) {
    while (*at < after->count) {
        const Chunk *old = before->chunks[*at];
        const Chunk *chunk = after->chunks[(*at)++];
        uint64_t any = 0;
        for (uint32_t row = 0; chunk != old && row < chunk->rows; row++)
            any |= changes->rows[row] = old->solid[row] ^ chunk->solid[row];
        if (any != 0) {
            changes->bounds = bounds_of_bits(chunk, changes->rows);
            return true;
        }
    }
    return false;
}

bool solid_changes_meet(const SolidChanges *changes, CellBox box) {
    CellBox own = changes->bounds;
    uint32_t left = greater(box.left, own.left);
    uint32_t right = lesser(box.right, own.right);
    for (uint32_t row = greater(box.top, own.top);
         left < right && row < lesser(box.bottom, own.bottom); row++)
        if (changes->rows[row % CHUNK_SIDE] &
            bit_span(left % CHUNK_SIDE, (right - 1) % CHUNK_SIDE + 1))
            return true;
    return false;
}
