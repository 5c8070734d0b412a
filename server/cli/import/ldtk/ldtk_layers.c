#include "cli/import/ldtk/ldtk_layers.h"

#include "cli/import/attributes.h"
#include "cli/import/cell_grid.h"
#include "cli/lookup.h"

enum {
    MAX_DEFINITIONS = 4096, // of one kind
};

typedef struct Layer {
    Importer *importer;
    const Value *root, *definition;
    Attributes attributes;
    ItemLabel label; // its role is that of what is not chosen by itself
    Vec2 origin, cell_size;
    uint32_t columns, rows;
} Layer;

typedef struct Digits {
    char text[24];
} Digits;

static Digits digits_of(int64_t number) {
    Digits digits;
    snprintf(digits.text, sizeof digits.text, "%lld", (long long)number);
    return digits;
}

// Empty if there is no such list.
static List list_at(const Value *value, const char *path) {
    const Value *list = lookup_path(value, bytes_of(path));
    return list && list->type == MSGPACK_OBJECT_ARRAY
               ? (List){list->via.array.ptr, list->via.array.size}
               : (List){0};
}

static Bytes text_at(const Value *map, const char *key) {
    return text_or_empty(lookup_field(map, key));
}

// NULL if none has that uid.
static const Value *definition_of(const Value *root, const char *path, const Value *uid) {
    List definitions = list_at(root, path);
    for (uint32_t i = 0; uid && i < definitions.count && i < MAX_DEFINITIONS; i++) {
        const Value *other = lookup_field(&definitions.items[i], "uid");
        if (other && msgpack_object_equal(*other, *uid))
            return &definitions.items[i];
    }
    return NULL;
}

// Early versions numbered the values by their order.
static int64_t number_of_value(List values, uint32_t index) {
    Attributes attributes = attributes_open(&values.items[index], &(Error){0});
    return attribute_whole(&attributes, "value", RANGE_ID, index + 1);
}

void ldtk_offer_layers(LayerChoices *choices, const Value *root) {
    bool has_definitions = lookup_field(root, "defs");
    List layers = list_at(root, has_definitions ? "defs.layers" : "layerInstances");
    List entities = list_at(root, "defs.entities");
    for (uint32_t i = 0; i < layers.count; i++) {
        LayerName name = {
            .layer = text_at(&layers.items[i], has_definitions ? "identifier" : "__identifier")};
        Bytes type = text_at(&layers.items[i], "__type");
        choices_offer(choices, name, bytes_excerpt(type).text, 0);
        for (uint32_t j = 0; bytes_equal(type, "Entities") && j < entities.count; j++) {
            name.value = text_at(&entities.items[j], "identifier");
            choices_offer(choices, name, "entity", 1);
        }
        List values = list_at(&layers.items[i], "intGridValues");
        for (uint32_t j = 0; bytes_equal(type, "IntGrid") && j < values.count; j++) {
            Digits number = digits_of(number_of_value(values, j));
            char kind[sizeof "value " + sizeof number.text];
            snprintf(kind, sizeof kind, "value %s", number.text);
            name.value = text_at(&values.items[j], "identifier");
            name.alias = bytes_of(number.text);
            choices_offer(choices, name, kind, 1);
        }
    }
}

static bool role_of_value(const Layer *layer, int64_t number, Role *role) {
    Digits digits = digits_of(number);
    LayerName name = {.layer = layer->label.layer, .alias = bytes_of(digits.text)};
    List values = list_at(layer->definition, "intGridValues");
    for (uint32_t i = 0; i < values.count && i < MAX_DEFINITIONS; i++)
        if (number_of_value(values, i) == number)
            name.value = text_at(&values.items[i], "identifier");
    *role = layer->label.role;
    return choices_role(&layer->importer->choices, name, role, &layer->importer->error);
}

// A grid for each role, and the roles of the values that have been met.
typedef struct IntGrid {
    CellGrid by_role[ROLE_LEDGE + 1];
    Map roles;
} IntGrid;

// An IntGrid's values, as the characters of a tile map. Any greater one is '#'.
static const char VALUE_DIGITS[] = ".123456789abcdefghijklmnopqrstuvwxyz";

static bool set_cell(const Layer *layer, IntGrid *grid, uint64_t index, uint32_t value) {
    Error *error = &layer->importer->error;
    if (value == 0)
        return true;
    bool has_digit = value < sizeof VALUE_DIGITS - 1;
    if (map_get(&grid->roles, value) == MAP_MISSING) {
        Role role;
        if (!role_of_value(layer, value, &role))
            return false;
        if (!map_reserve(grid->by_role[0].heap, &grid->roles, grid->roles.count + 1))
            return error_out_of_memory(error);
        map_put(&grid->roles, value, role);
        if (role != ROLE_NONE && !has_digit && !layer->importer->level.wants_points)
            level_note(&layer->importer->level, &layer->label,
                       "the value %u has no character of its own, and is written as #", value);
    }
    Role role = map_get(&grid->roles, value);
    return role == ROLE_NONE ||
           cell_grid_set(&grid->by_role[role], (uint32_t)(index % layer->columns),
                         (uint32_t)(index / layer->columns),
                         (char)(has_digit ? VALUE_DIGITS[value] : '#'), error);
}

// Before version 0.8, only the cells that were set were listed, and values started at 0.
static bool read_listed_cells(Layer *layer, IntGrid *grid) {
    Error *error = &layer->importer->error;
    attribute_require(&layer->attributes, "intGrid");
    List cells = attribute_list(&layer->attributes, "intGrid");
    Range places = {0, real_min((double)layer->columns * layer->rows - 1, WHOLE_MAX)};
    for (uint32_t i = 0; i < cells.count; i++) {
        Attributes cell = attributes_open(&cells.items[i], error);
        attribute_require(&cell, "coordId");
        int64_t index = attribute_whole(&cell, "coordId", places, 0);
        int64_t value = attribute_whole(&cell, "v", RANGE(-1, INT32_MAX), 0) + 1;
        if (cell.failed)
            return error_prefix(error, "intGrid[%u]: ", i);
        if (!set_cell(layer, grid, (uint64_t)index, (uint32_t)value))
            return false;
    }
    return !layer->attributes.failed;
}

static bool read_cells(Layer *layer, IntGrid *grid) {
    Error *error = &layer->importer->error;
    List cells = attribute_list(&layer->attributes, "intGridCsv");
    uint64_t count = (uint64_t)layer->columns * layer->rows;
    if (layer->attributes.failed)
        return false;
    if (cells.count != count)
        return error_set(error, ERROR_INVALID,
                         "intGridCsv: it has %u cells, where __cWid and __cHei make %llu",
                         cells.count, (unsigned long long)count);
    for (uint32_t i = 0; i < cells.count; i++) {
        uint32_t value;
        if (!value_u32(&cells.items[i], RANGE_BITS, &value, error))
            return error_prefix(error, "intGridCsv[%u]", i);
        if (!set_cell(layer, grid, i, value))
            return false;
    }
    return true;
}

static CellGrid grid_of(const Layer *layer) {
    return cell_grid_create(layer->importer->files.pool.heap, layer->origin, layer->cell_size,
                            layer->columns, layer->rows);
}

static bool convert_int_grid(Layer *layer) {
    IntGrid grid = {0};
    for (Role role = 0; role <= ROLE_LEDGE; role++)
        grid.by_role[role] = grid_of(layer);
    bool is_listed = !attribute_value(&layer->attributes, "intGridCsv");
    bool converted = is_listed ? read_listed_cells(layer, &grid) : read_cells(layer, &grid);
    ItemLabel label = layer->label;
    for (label.role = 0; label.role <= ROLE_LEDGE; label.role++) {
        converted = converted && cell_grid_write(&grid.by_role[label.role], &layer->importer->level,
                                                 &label, &layer->importer->error);
        cell_grid_free(&grid.by_role[label.role]);
    }
    map_free(&grid.roles);
    return converted;
}

// A tile that is larger or smaller than its cell is anchored there by the layer's pivot, and a rule
// may move a tile off the grid.
static bool convert_tile(const Layer *layer, const Value *tile, Vec2 size, Vec2 pivot,
                         CellGrid *grid) {
    Error *error = &layer->importer->error;
    Attributes attributes = attributes_open(tile, error);
    attribute_require(&attributes, "px");
    Vec2 pos = attribute_vec(&attributes, "px", (Vec2){0, 0});
    if (attributes.failed)
        return error_prefix(error, "a tile: ");
    pos.x += pivot.x * (layer->cell_size.x - size.x);
    pos.y += pivot.y * (layer->cell_size.y - size.y);
    Vec2 cell = {pos.x / layer->cell_size.x, pos.y / layer->cell_size.y};
    if (vec_equal(size, layer->cell_size) &&
        vec_equal(cell, (Vec2){floor(cell.x), floor(cell.y)}) && cell.x >= 0 &&
        cell.x < layer->columns && cell.y >= 0 && cell.y < layer->rows)
        return cell_grid_set(grid, (uint32_t)cell.x, (uint32_t)cell.y, '#', error);
    Figure figure = {.size = size, .placement = AFFINE_IDENTITY};
    return level_add_figure(&layer->importer->level, &layer->label, vec_add(layer->origin, pos), 0,
                            &figure, error);
}

static bool convert_tiles(Layer *layer, const char *key) {
    Error *error = &layer->importer->error;
    List tiles = attribute_list(&layer->attributes, key);
    const Value *uid = attribute_value(&layer->attributes, "__tilesetDefUid");
    if (layer->attributes.failed)
        return false;
    Attributes tileset = attributes_open(definition_of(layer->root, "defs.tilesets", uid), error);
    double side = (double)attribute_whole(&tileset, "tileGridSize", RANGE(1, LIMIT_EXTENT_MAX),
                                          (int64_t)layer->cell_size.x);
    Attributes definition = attributes_open(layer->definition, error);
    Vec2 pivot = attribute_xy(&definition, "tilePivotX", "tilePivotY", (Vec2){0, 0});
    CellGrid grid = grid_of(layer);
    bool converted = !tileset.failed && !definition.failed;
    for (uint32_t i = 0; converted && i < tiles.count; i++)
        converted = convert_tile(layer, &tiles.items[i], (Vec2){side, side}, pivot, &grid);
    converted = converted && cell_grid_write(&grid, &layer->importer->level, &layer->label, error);
    cell_grid_free(&grid);
    return converted;
}

static Value fields_of(List fields, ValuePool *pool) {
    Value properties = pool_map(pool, fields.count);
    for (uint32_t i = 0; i < fields.count; i++) {
        const Value *value = lookup_field(&fields.items[i], "__value");
        map_assign(&properties, text_at(&fields.items[i], "__identifier"),
                   value ? *value : (Value){0});
    }
    return properties;
}

// An entity is its rectangle, and lies at its pivot. As a point it is the pivot alone.
static bool convert_entity(const Layer *layer, const Value *entity) {
    Importer *importer = layer->importer;
    Level *level = &importer->level;
    Attributes attributes = attributes_open(entity, &importer->error);
    ItemLabel label = layer->label;
    label.is_object = true;
    label.name = label.class = attribute_text(&attributes, "__identifier");
    if (attributes.failed ||
        !choices_role(&importer->choices, (LayerName){.layer = label.layer, .value = label.class},
                      &label.role, &importer->error))
        return false;
    if (label.role == ROLE_NONE)
        return true;
    // Before version 0.8, only the definition had the size and the pivot.
    const Value *uid = attribute_value(&attributes, "defUid");
    Attributes definition =
        attributes_open(definition_of(layer->root, "defs.entities", uid), &importer->error);
    Vec2 size = attribute_xy(&definition, "width", "height", (Vec2){0, 0});
    Vec2 pivot = attribute_xy(&definition, "pivotX", "pivotY", (Vec2){0, 0});
    size = attribute_xy(&attributes, "width", "height", size);
    pivot = attribute_vec(&attributes, "__pivot", pivot);
    attribute_require(&attributes, "px");
    Vec2 pos = vec_add(layer->origin, attribute_vec(&attributes, "px", (Vec2){0, 0}));
    Bytes iid = attribute_text(&attributes, "iid");
    List fields = attribute_list(&attributes, "fieldInstances");
    if (attributes.failed || definition.failed)
        return false;
    if (fields.count > MAX_DEFINITIONS)
        return error_set(&importer->error, ERROR_LIMIT, "it has over %d fields", MAX_DEFINITIONS);
    label.id = iid.size > 0 ? value_of_text(iid) : (Value){0};
    label.properties = fields_of(fields, &level->scratch);
    Figure figure = {.size = level->wants_points ? (Vec2){0, 0} : size,
                     .placement = AFFINE_IDENTITY};
    figure.placement.origin = (Vec2){-pivot.x * figure.size.x, -pivot.y * figure.size.y};
    return level_add_figure(level, &label, pos, 0, &figure, &importer->error);
}

static bool convert_entities(Layer *layer) {
    List entities = attribute_list(&layer->attributes, "entityInstances");
    for (uint32_t i = 0; i < entities.count; i++)
        if (!convert_entity(layer, &entities.items[i]))
            return error_prefix(&layer->importer->error, "entity %u (\"%s\"): ", i,
                                bytes_excerpt(text_at(&entities.items[i], "__identifier")).text);
    return !layer->attributes.failed;
}

static bool read_layer(Layer *layer, Vec2 level_pos) {
    Attributes *attributes = &layer->attributes;
    attribute_require(attributes, "__gridSize");
    double side = (double)attribute_whole(attributes, "__gridSize", RANGE(1, LIMIT_EXTENT_MAX), 1);
    layer->cell_size = (Vec2){side, side};
    layer->columns = (uint32_t)attribute_whole(attributes, "__cWid", RANGE_LENGTH, 0);
    layer->rows = (uint32_t)attribute_whole(attributes, "__cHei", RANGE_LENGTH, 0);
    Vec2 offset = attribute_xy(attributes, "pxOffsetX", "pxOffsetY", (Vec2){0, 0});
    offset = attribute_xy(attributes, "__pxTotalOffsetX", "__pxTotalOffsetY", offset);
    layer->origin = vec_add(level_pos, offset);
    layer->definition =
        definition_of(layer->root, "defs.layers", attribute_value(attributes, "layerDefUid"));
    Attributes definition = attributes_open(layer->definition, &(Error){0});
    if (!vec_is_zero(attribute_xy(&definition, "parallaxFactorX", "parallaxFactorY", (Vec2){0, 0})))
        level_note(&layer->importer->level, &layer->label,
                   "it has parallax; its sprites lie where the file has them, and neither scroll "
                   "nor scale");
    return !attributes->failed;
}

static bool convert_layer(Layer *layer, Vec2 level_pos) {
    const LayerChoices *choices = &layer->importer->choices;
    Error *error = &layer->importer->error;
    Bytes type = attribute_text(&layer->attributes, "__type");
    if (layer->attributes.failed ||
        !choices_role(choices, (LayerName){.layer = layer->label.layer}, &layer->label.role, error))
        return false;
    if (layer->label.role == ROLE_NONE && !choices_has_value_of(choices, layer->label.layer))
        return true;
    if (!read_layer(layer, level_pos))
        return false;
    if (bytes_equal(type, "IntGrid"))
        return convert_int_grid(layer);
    if (bytes_equal(type, "Entities"))
        return convert_entities(layer);
    if (bytes_equal(type, "Tiles") || bytes_equal(type, "AutoLayer"))
        return convert_tiles(layer, bytes_equal(type, "Tiles") ? "gridTiles" : "autoLayerTiles");
    return error_set(error, ERROR_INVALID, "a layer of type \"%s\" cannot be converted",
                     bytes_excerpt(type).text);
}

bool ldtk_convert_layer(Importer *importer, const Value *root, const Value *instance, Bytes level,
                        Vec2 level_pos) {
    Bytes name = text_at(instance, "__identifier");
    Layer layer = {
        .importer = importer,
        .root = root,
        .attributes = attributes_open(instance, &importer->error),
        .label = {.role = importer->choices.fallback, .layer = name, .level = level},
    };
    return convert_layer(&layer, level_pos) ||
           error_prefix(&importer->error, "layer \"%s\": ", bytes_excerpt(name).text);
}
