#include "cli/import/tiled/tileset.h"

#include "cli/import/attributes.h"
#include "cli/import/tiled/object.h"
#include "cli/import/tiled/properties.h"
#include "cli/lookup.h"

enum {
    MAX_TILESETS = 1024,
};

#define RANGE_TILE_ID RANGE(0, ~GID_FLAGS)

// A tile that its tileset says something about.
typedef struct DescribedTile {
    const Value *description;
    const Value *old_properties; // JSON kept them apart before Tiled 1.2
    Tile *tile;                  // once it is read
} DescribedTile;

struct Tileset {
    uint32_t first_gid;
    const Value *reference;
    const MapFile *owner; // of the reference
    // The rest is set once it is loaded.
    const MapFile *file;
    Bytes name;
    Vec2 tile_size, offset;
    Vec2 alignment; // of its objects: the point of a tile that is their position, from 0 to 1
    bool is_collection, is_isometric, draws_at_grid_size, keeps_aspect;
    int64_t tile_count;
    ARRAY(DescribedTile) described;
    Map described_by_id; // the key is the id plus 1
    DescribedTile plain; // stands for all the others
};

static Tileset *add_tileset(Tilesets *tilesets, const Value *reference, const MapFile *owner) {
    ValuePool *pool = &tilesets->importer->files.pool;
    Error *error = &tilesets->importer->error;
    Attributes attributes = attributes_open(reference, error);
    uint32_t first_gid = (uint32_t)attribute_whole(&attributes, "firstgid", RANGE_TILE_ID, 1);
    if (attributes.failed) {
        error_prepend(error, "tileset: ");
        return NULL;
    }
    Tileset *tileset = pool_take(pool, 1, sizeof *tileset);
    if (!tileset || !array_push(pool->heap, &tilesets->all, tileset)) {
        error_write_out_of_memory(error);
        return NULL;
    }
    *tileset = (Tileset){.first_gid = first_gid, .reference = reference, .owner = owner};
    return tileset;
}

bool tilesets_open(Tilesets *tilesets, Importer *importer, const MapFile *map) {
    *tilesets = (Tilesets){.importer = importer};
    Attributes attributes = attributes_open(&map->root, &importer->error);
    List references = attribute_list(&attributes, "tilesets");
    if (references.count > MAX_TILESETS)
        return error_set(&importer->error, ERROR_LIMIT, "it has over %d tilesets", MAX_TILESETS);
    for (uint32_t i = 0; i < references.count; i++)
        if (!add_tileset(tilesets, &references.items[i], map))
            return false;
    tilesets->map_count = references.count;
    return !attributes.failed;
}

void tilesets_free(Tilesets *tilesets) {
    for (size_t i = 0; i < tilesets->all.count; i++) {
        array_free(&tilesets->all.items[i]->described);
        map_free(&tilesets->all.items[i]->described_by_id);
    }
    array_free(&tilesets->all);
}

// Finds or adds the entry for an id. NULL on failure.
static DescribedTile *describe(Tileset *tileset, const Value *id, Heap *heap, Error *error) {
    int64_t number = 0;
    if (id && !spelled_whole(id, RANGE_TILE_ID, &number, error)) {
        error_add_field(error, "a tile's id");
        return NULL;
    }
    uint64_t key = (uint64_t)number + 1;
    size_t count = tileset->described.count;
    if (map_get(&tileset->described_by_id, key) == MAP_MISSING) {
        if (!map_reserve(heap, &tileset->described_by_id, count + 1) ||
            !array_push(heap, &tileset->described, (DescribedTile){0})) {
            error_write_out_of_memory(error);
            return NULL;
        }
        map_put(&tileset->described_by_id, key, (uint32_t)count);
    }
    return &tileset->described.items[map_get(&tileset->described_by_id, key)];
}

// `tiles` is a list or, before Tiled 1.2, a map by id. It may be NULL.
static bool index_tiles(Tileset *tileset, const Value *tiles, bool are_properties, Heap *heap,
                        Error *error) {
    if (!tiles)
        return true;
    bool is_map = tiles->type == MSGPACK_OBJECT_MAP;
    if (!is_map && tiles->type != MSGPACK_OBJECT_ARRAY)
        return error_set(error, ERROR_INVALID, "tiles: must be a list");
    for (uint32_t i = 0; i < (is_map ? tiles->via.map.size : tiles->via.array.size); i++) {
        const Value *value = is_map ? &tiles->via.map.ptr[i].val : &tiles->via.array.ptr[i];
        const Value *id = is_map ? &tiles->via.map.ptr[i].key : lookup_field(value, "id");
        DescribedTile *entry = describe(tileset, id, heap, error);
        if (!entry)
            return false;
        *(are_properties ? &entry->old_properties : &entry->description) = value;
    }
    return true;
}

// Gives 0, the first of `names`, if the attribute is missing.
static int read_choice(Attributes *attributes, const char *key, const char *const *names) {
    const Value *value = attribute_value(attributes, key);
    int index = 0;
    if (value && !value_choice(value, names, &index, attributes->error)) {
        error_add_field(attributes->error, key);
        attributes->failed = true;
    }
    return attributes->failed ? 0 : index;
}

static Vec2 read_alignment(Attributes *attributes) {
    static const char *const names[] = {"unspecified", "topleft",     "top",   "topright",
                                        "left",        "center",      "right", "bottomleft",
                                        "bottom",      "bottomright", NULL};
    int place = read_choice(attributes, "objectalignment", names) - 1;
    int row = place / 3;
    return place < 0 ? (Vec2){0, 1} : (Vec2){(place % 3) / 2.0, row / 2.0};
}

static bool read_settings(Tileset *tileset, const Value *value, Heap *heap, Error *error) {
    static const char *const render_sizes[] = {"tile", "grid", NULL};
    static const char *const fill_modes[] = {"stretch", "preserve-aspect-fit", NULL};
    Attributes attributes = attributes_open(value, error);
    tileset->name = attribute_text(&attributes, "name");
    attribute_require(&attributes, "tilewidth");
    attribute_require(&attributes, "tileheight");
    tileset->tile_size = attribute_xy(&attributes, "tilewidth", "tileheight", (Vec2){0, 0});
    tileset->tile_count = attribute_whole(&attributes, "tilecount", RANGE_TILE_ID, 0);
    tileset->alignment = read_alignment(&attributes);
    tileset->draws_at_grid_size = read_choice(&attributes, "tilerendersize", render_sizes) == 1;
    tileset->keeps_aspect = read_choice(&attributes, "fillmode", fill_modes) == 1;
    tileset->is_collection = !attribute_value(&attributes, "image");
    tileset->is_isometric =
        bytes_equal(text_or_empty(lookup_path(value, bytes_of("grid.orientation"))), "isometric");
    if (attributes.failed)
        return false;
    Attributes offset = attributes_open(attribute_value(&attributes, "tileoffset"), error);
    tileset->offset = attribute_xy(&offset, "x", "y", (Vec2){0, 0});
    return (!offset.failed || error_prefix(error, "tileoffset: ")) &&
           index_tiles(tileset, attribute_value(&attributes, "tiles"), false, heap, error) &&
           index_tiles(tileset, attribute_value(&attributes, "tileproperties"), true, heap, error);
}

static bool load(Tileset *tileset, Importer *importer) {
    Error *error = &importer->error;
    const Value *value = tileset->reference;
    Bytes path = text_or_empty(lookup_field(value, "source"));
    tileset->file = tileset->owner;
    if (path.size > 0) {
        tileset->file = map_files_load(&importer->files, path, tileset->owner, error);
        if (!tileset->file)
            return error_prefix(error, "tileset: ");
        value = &tileset->file->root;
        if (lookup_field(value, "orientation"))
            return error_set(error, ERROR_INVALID, "tileset: %s: it is a map", tileset->file->path);
    }
    return read_settings(tileset, value, importer->files.pool.heap, error) ||
           error_prefix(
               error, "tileset \"%s\": ", bytes_excerpt(path.size > 0 ? path : tileset->name).text);
}

static void note_on_tile(Level *level, const Tile *tile, const char *text) {
    if (!level->wants_points)
        level_note(level, NULL, "tileset \"%s\": tile %u: %s",
                   bytes_excerpt(tile->tileset->name).text, tile->id, text);
}

// Sorts the objects of the tile's collision editor into figures and points.
static bool read_figures(Tile *tile, const Value *group, Importer *importer) {
    ValuePool *pool = &importer->files.pool;
    Error *error = &importer->error;
    Attributes attributes = attributes_open(group, error);
    List objects = attribute_list(&attributes, "objects");
    Figure *figures = pool_take(pool, objects.count + 1, sizeof *figures);
    TilePoint *points = pool_take(pool, objects.count + 1, sizeof *points);
    if (attributes.failed || !figures || !points)
        return !attributes.failed && error_out_of_memory(error);
    if (objects.count > 0 && tile->tileset->is_isometric)
        return error_set(error, ERROR_INVALID,
                         "collision shapes on an isometric grid cannot be converted");
    bool has_labelled_shape = false;
    for (uint32_t i = 0; i < objects.count; i++) {
        TiledObject object;
        Value properties = pool_map(pool, 0);
        if (!object_read(&objects.items[i], tile->tileset->file, &importer->files, pool, &object,
                         error) ||
            !object_add_properties(&object, &properties, pool, error) ||
            (object.gid != 0 &&
             !error_set(error, ERROR_INVALID, "a tile cannot be a tile's collision shape")))
            return error_in_object(error, &objects.items[i]);
        object.figure.placement = affine_of_pose(object.pos, object.rotation);
        if (figure_is_point(&object.figure)) {
            points[tile->point_count++] =
                (TilePoint){figure_point(&object.figure), object.name, object.class, properties};
        } else {
            figures[tile->figure_count++] = object.figure;
            has_labelled_shape |=
                object.name.size + object.class.size + properties.via.map.size > 0;
        }
    }
    if (tile->figure_count == 0)
        figures[tile->figure_count++] = (Figure){.size = tile->size, .placement = AFFINE_IDENTITY};
    if (has_labelled_shape)
        note_on_tile(&importer->level, tile,
                     "its collision shapes' own names, classes and properties are left out");
    tile->figures = figures;
    tile->points = points;
    return true;
}

// In a collection of images a tile is its own image, or a part of that.
static Vec2 read_size(const Tileset *tileset, Attributes *attributes, uint32_t id, Level *level) {
    if (!tileset->is_collection)
        return tileset->tile_size;
    Vec2 image = attribute_xy(attributes, "imagewidth", "imageheight", (Vec2){0, 0});
    Vec2 size = attribute_xy(attributes, "width", "height", image);
    if (size.x > 0 && size.y > 0)
        return size;
    if (attribute_value(attributes, "image"))
        level_note(level, NULL,
                   "tileset \"%s\": tile %u: its image has no size in the file, so the tileset's "
                   "is taken",
                   bytes_excerpt(tileset->name).text, id);
    return tileset->tile_size;
}

static bool read_tile(const Tileset *tileset, DescribedTile *entry, uint32_t id,
                      Importer *importer) {
    ValuePool *pool = &importer->files.pool;
    Error *error = &importer->error;
    Tile *tile = pool_take(pool, 1, sizeof *tile);
    if (!tile)
        return error_out_of_memory(error);
    Attributes attributes = attributes_open(entry->description, error);
    *tile = (Tile){.tileset = tileset, .id = id, .properties = pool_map(pool, 0)};
    tile->size = read_size(tileset, &attributes, id, &importer->level);
    tile->class =
        attribute_text(&attributes, attribute_value(&attributes, "class") ? "class" : "type");
    if (attributes.failed)
        return false;
    if (tile->size.x < 1 || tile->size.y < 1)
        return error_set(error, ERROR_INVALID, "it has no size");
    entry->tile = tile;
    // Before Tiled 1.1, the group of collision shapes could have properties, which are the tile's.
    const Value *group = attribute_value(&attributes, "objectgroup");
    return properties_add(&tile->properties, lookup_field(group, "properties"), pool, error) &&
           properties_add(&tile->properties, entry->old_properties, pool, error) &&
           properties_add(&tile->properties, attribute_value(&attributes, "properties"), pool,
                          error) &&
           read_figures(tile, group, importer);
}

static bool find_tile(Tileset *tileset, uint32_t id, Importer *importer, Tile **tile) {
    uint32_t index = map_get(&tileset->described_by_id, (uint64_t)id + 1);
    bool is_described = index < tileset->described.count;
    DescribedTile *entry = is_described ? &tileset->described.items[index] : &tileset->plain;
    // Files from before Tiled 0.13 give no count.
    bool is_past_end = tileset->tile_count > 0 && id >= tileset->tile_count;
    if (!is_described && is_past_end)
        return error_set(&importer->error, ERROR_NOT_FOUND, "there is no such tile");
    if (!entry->tile && !read_tile(tileset, entry, id, importer))
        return false;
    *tile = entry->tile;
    return true;
}

// The one with the greatest first gid that is not past the gid. NULL on failure.
static Tileset *tileset_of(Tilesets *tilesets, uint32_t gid, const MapFile *template) {
    Tileset *found = NULL;
    size_t end = template ? tilesets->all.count : tilesets->map_count;
    for (size_t i = template ? tilesets->map_count : 0; i < end; i++) {
        Tileset *tileset = tilesets->all.items[i];
        if (template
                ? tileset->owner == template
                : tileset->first_gid <= gid && (!found || tileset->first_gid >= found->first_gid))
            found = tileset;
    }
    const Value *reference = template && !found ? lookup_field(&template->root, "tileset") : NULL;
    if (reference && !(found = add_tileset(tilesets, reference, template)))
        return NULL;
    if (found && found->first_gid <= gid)
        return found;
    error_write(&tilesets->importer->error, ERROR_NOT_FOUND, "no tileset has the tile %u", gid);
    return NULL;
}

Tile *tilesets_find(Tilesets *tilesets, uint32_t gid, const MapFile *template) {
    gid &= ~GID_FLAGS;
    Importer *importer = tilesets->importer;
    Tileset *tileset = tileset_of(tilesets, gid, template);
    Tile *tile = NULL;
    if (tileset && (tileset->file || load(tileset, importer)) &&
        !find_tile(tileset, gid - tileset->first_gid, importer, &tile))
        error_prepend(&importer->error,
                      "tileset \"%s\": tile %u: ", bytes_excerpt(tileset->name).text,
                      gid - tileset->first_gid);
    return tile;
}

void tile_note_full_cell(Tile *tile, Level *level) {
    if (!tile->was_full_cell && tile->class.size + tile->properties.via.map.size > 0)
        note_on_tile(level, tile,
                     "it is a cell of a tile map, so its class and properties are left out");
    tile->was_full_cell = true;
}

// The tile is scaled to a box and flipped about its centre, the diagonal first. A diagonal flip
// keeps the box's bottom left corner in place. The tileset's offset is scaled, but not flipped.
static Affine tile_in_box(const Tile *tile, uint32_t gid, Vec2 top_left, Vec2 size) {
    const Tileset *tileset = tile->tileset;
    Vec2 scale = {size.x / tile->size.x, size.y / tile->size.y};
    if (tileset->keeps_aspect)
        scale.x = scale.y = real_min(scale.x, scale.y);
    Vec2 centre = {top_left.x + size.x / 2 + tileset->offset.x * scale.x,
                   top_left.y + size.y / 2 + tileset->offset.y * scale.y};
    Affine centred = {{scale.x, 0}, {0, scale.y}, {0, 0}};
    centred.origin = affine_apply(centred, vec_scale(tile->size, -0.5));
    if (gid & GID_FLIP_DIAGONAL) {
        centred = affine_compose((Affine){{0, 1}, {1, 0}, {0, 0}}, centred);
        centre = vec_add_scaled(centre, (Vec2){1, 1}, (size.y - size.x) / 2);
    }
    Affine flips = {{gid & GID_FLIP_X ? -1 : 1, 0}, {0, gid & GID_FLIP_Y ? -1 : 1}, centre};
    return affine_compose(flips, centred);
}

Affine tile_in_cell(const Tile *tile, uint32_t gid, Vec2 cell_size) {
    Vec2 size = tile->tileset->draws_at_grid_size ? cell_size : tile->size;
    return tile_in_box(tile, gid, (Vec2){0, cell_size.y - size.y}, size);
}

Affine tile_as_object(const Tile *tile, uint32_t gid, Vec2 size) {
    size = (Vec2){size.x != 0 ? size.x : tile->size.x, size.y != 0 ? size.y : tile->size.y};
    Vec2 alignment = tile->tileset->alignment;
    return tile_in_box(tile, gid, (Vec2){-alignment.x * size.x, -alignment.y * size.y}, size);
}
