#include "cli/import/tiled/tiled_layers.h"

#include "cli/import/attributes.h"
#include "cli/import/cell_grid.h"
#include "cli/import/tiled/object.h"
#include "cli/import/tiled/tile_data.h"

// A layer's or a chunk's place, in cells.
typedef struct Area {
    int64_t left, top, right, bottom;
} Area;

static Figure placed(Figure figure, Affine placement) {
    figure.placement = affine_compose(placement, figure.placement);
    return figure;
}

// `label` is that of the tile's cell or object.
static bool add_tile_points(Importer *importer, ItemLabel label, const Tile *tile,
                            Affine placement) {
    label.is_object = true;
    for (size_t i = 0; i < tile->point_count; i++) {
        const TilePoint *point = &tile->points[i];
        label.name = point->name;
        label.class = point->class;
        label.properties = point->properties;
        if (!level_add_point(&importer->level, &label, affine_apply(placement, point->pos),
                             &importer->error))
            return false;
    }
    return true;
}

static bool add_tile(Importer *importer, const ItemLabel *label, Vec2 pos, double angle,
                     const Tile *tile, Affine placement) {
    Figure *figures = pool_take(&importer->level.scratch, tile->figure_count, sizeof *figures);
    if (!figures)
        return error_out_of_memory(&importer->error);
    for (size_t i = 0; i < tile->figure_count; i++)
        figures[i] = placed(tile->figures[i], placement);
    return level_add_figures(&importer->level, label, pos, angle, figures, tile->figure_count,
                             &importer->error) &&
           add_tile_points(importer, *label, tile,
                           affine_compose(affine_of_pose(pos, angle), placement));
}

static bool convert_cell(TiledMap *map, CellGrid *grid, uint32_t column, uint32_t row, uint32_t gid,
                         const ItemLabel *layer) {
    Importer *importer = map->importer;
    Tile *tile = tilesets_find(&map->tilesets, gid, NULL);
    if (!tile)
        return false;
    Affine placement = tile_in_cell(tile, gid, map->cell_size);
    Figure first = placed(tile->figures[0], placement);
    Vec2 corner = vec_add(grid->origin, (Vec2){column * map->cell_size.x, row * map->cell_size.y});
    if (tile->figure_count == 1 && figure_fills(&first, map->cell_size)) {
        tile_note_full_cell(tile, &importer->level);
        placement.origin = vec_add(placement.origin, corner);
        return cell_grid_set(grid, column, row, '#', &importer->error) &&
               add_tile_points(importer, *layer, tile, placement);
    }
    ItemLabel label = *layer;
    label.is_object = true;
    label.class = tile->class;
    label.properties = tile->properties;
    return add_tile(importer, &label, corner, 0, tile, placement);
}

// A layer's own x and y are no part of it: they move the whole layer.
static bool read_area(const Value *holder, bool is_chunk, Area *area, Error *error) {
    Attributes attributes = attributes_open(holder, error);
    attribute_require(&attributes, "width");
    attribute_require(&attributes, "height");
    area->left = is_chunk ? attribute_whole(&attributes, "x", RANGE_COORDINATE, 0) : 0;
    area->top = is_chunk ? attribute_whole(&attributes, "y", RANGE_COORDINATE, 0) : 0;
    area->right = area->left + attribute_whole(&attributes, "width", RANGE_LENGTH, 0);
    area->bottom = area->top + attribute_whole(&attributes, "height", RANGE_LENGTH, 0);
    return !attributes.failed;
}

// Converts the cells of a chunk, or of a layer that has none. `whole` is the grid's area.
static bool convert_cells(TiledMap *map, const Value *layer, const Value *holder, Area whole,
                          CellGrid *grid, const ItemLabel *label) {
    Error *error = &map->importer->error;
    Area area;
    if (!read_area(holder, holder != layer, &area, error))
        return false;
    size_t columns = (size_t)(area.right - area.left);
    size_t rows = (size_t)(area.bottom - area.top);
    if (!level_count_cells(&map->importer->level, columns, rows, error))
        return false;
    uint32_t *gids = heap_resize(grid->heap, NULL, columns * rows + 1, sizeof *gids);
    bool converted = gids
                         ? tile_data_read(layer, holder, gids, columns * rows, grid->heap, error) ||
                               error_prefix(error, "data: ")
                         : error_out_of_memory(error);
    for (size_t i = 0; converted && i < columns * rows; i++) {
        if ((gids[i] & ~GID_FLAGS) == 0)
            continue;
        long long column = area.left + (int64_t)(i % columns);
        long long row = area.top + (int64_t)(i / columns);
        converted = convert_cell(map, grid, (uint32_t)(column - whole.left),
                                 (uint32_t)(row - whole.top), gids[i], label) ||
                    error_prefix(error, "column %lld, row %lld: ", column, row);
    }
    heap_free(gids);
    return converted;
}

static bool read_whole_area(const Value *layer, List holders, Area *whole, Error *error) {
    *whole = (Area){0};
    for (uint32_t i = 0; i < holders.count; i++) {
        Area area;
        if (!read_area(&holders.items[i], holders.items != layer, &area, error))
            return false;
        whole->left = i == 0 || area.left < whole->left ? area.left : whole->left;
        whole->top = i == 0 || area.top < whole->top ? area.top : whole->top;
        whole->right = i == 0 || area.right > whole->right ? area.right : whole->right;
        whole->bottom = i == 0 || area.bottom > whole->bottom ? area.bottom : whole->bottom;
    }
    return true;
}

// Whether a layer of an infinite map has more than the white space around no chunks.
static bool has_own_cells(Attributes *layer) {
    const Value *data = attribute_value(layer, "data");
    if (!data || !value_is_text(data))
        return data || attribute_value(layer, "tiles");
    for (uint32_t i = 0; i < data->via.str.size; i++)
        if (data->via.str.ptr[i] > ' ')
            return true;
    return false;
}

bool convert_tile_layer(TiledMap *map, const Value *layer, const ItemLabel *label, Vec2 offset) {
    Importer *importer = map->importer;
    Attributes attributes = attributes_open(layer, &importer->error);
    Vec2 shift = attribute_xy(&attributes, "x", "y", (Vec2){0, 0});
    List holders = attribute_list(&attributes, "chunks");
    if (holders.count == 0 && (!map->is_infinite || has_own_cells(&attributes)))
        holders = (List){layer, 1};
    Area whole;
    if (attributes.failed || !read_whole_area(layer, holders, &whole, &importer->error))
        return false;
    Vec2 origin = {offset.x + (shift.x + (double)whole.left) * map->cell_size.x,
                   offset.y + (shift.y + (double)whole.top) * map->cell_size.y};
    CellGrid grid = cell_grid_create(importer->files.pool.heap, origin, map->cell_size,
                                     (uint32_t)(whole.right - whole.left),
                                     (uint32_t)(whole.bottom - whole.top));
    bool converted = true;
    for (uint32_t i = 0; converted && i < holders.count; i++)
        converted = convert_cells(map, layer, &holders.items[i], whole, &grid, label);
    converted = converted && cell_grid_write(&grid, &importer->level, label, &importer->error);
    cell_grid_free(&grid);
    return converted;
}

static bool convert_object(TiledMap *map, const Value *value, ItemLabel label, Vec2 offset) {
    Importer *importer = map->importer;
    ValuePool *pool = &importer->level.scratch;
    Error *error = &importer->error;
    TiledObject object;
    if (!object_read(value, map->file, &importer->files, pool, &object, error))
        return false;
    const Tile *tile = NULL;
    if (object.gid != 0 && !(tile = tilesets_find(&map->tilesets, object.gid, object.gid_template)))
        return false;
    Attributes attributes = attributes_open(value, error);
    int64_t id = attribute_whole(&attributes, "id", RANGE_BITS, 0);
    label.is_object = true;
    label.id = id > 0 ? value_of_count((uint64_t)id) : (Value){0};
    label.name = object.name;
    label.class = tile && object.class.size == 0 ? tile->class : object.class;
    label.properties = tile ? tile->properties : pool_map(pool, 0);
    if (attributes.failed || !object_add_properties(&object, &label.properties, pool, error))
        return false;
    Vec2 pos = vec_add(offset, object.pos);
    if (tile)
        return add_tile(importer, &label, pos, object.rotation, tile,
                        tile_as_object(tile, object.gid, object.figure.size));
    return level_add_figure(&importer->level, &label, pos, object.rotation, &object.figure, error);
}

bool convert_object_layer(TiledMap *map, const Value *layer, const ItemLabel *label, Vec2 offset) {
    Attributes attributes = attributes_open(layer, &map->importer->error);
    List objects = attribute_list(&attributes, "objects");
    for (uint32_t i = 0; i < objects.count; i++)
        if (!convert_object(map, &objects.items[i], *label, offset))
            return error_in_object(&map->importer->error, &objects.items[i]);
    return !attributes.failed;
}
