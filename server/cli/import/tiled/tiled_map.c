#include "cli/import/tiled/tiled_map.h"

#include "cli/import/attributes.h"
#include "cli/import/tiled/tiled_layers.h"
#include "cli/lookup.h"

// What a layer takes from the groups around it.
typedef struct Inherited {
    Role role;
    Vec2 offset, parallax;
} Inherited;

static const char *kind_of(Bytes type) {
    static const char *const kinds[][2] = {{"tilelayer", "tiles"},
                                           {"objectgroup", "objects"},
                                           {"imagelayer", "image"},
                                           {"group", "group"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (bytes_equal(type, kinds[i][0]))
            return kinds[i][1];
    return "unknown";
}

// What is malformed is passed over here, and refused by convert_layers.
static void offer_layers(LayerChoices *choices, const Value *parent, int depth) {
    Attributes attributes = attributes_open(parent, &(Error){0});
    List layers = attribute_list(&attributes, "layers");
    for (uint32_t i = 0; i < layers.count; i++) {
        const Value *layer = &layers.items[i];
        LayerName name = {.layer = text_or_empty(lookup_field(layer, "name"))};
        choices_offer(choices, name, kind_of(text_or_empty(lookup_field(layer, "type"))), depth);
        offer_layers(choices, layer, depth + 1);
    }
}

// Before Tiled 1.2, properties were a map, and were written even if there were none.
static bool has_class_or_properties(const Value *layer) {
    const Value *properties = lookup_field(layer, "properties");
    return text_or_empty(lookup_field(layer, "class")).size > 0 ||
           (properties && properties->type == MSGPACK_OBJECT_MAP && properties->via.map.size > 0) ||
           lookup_path(properties, bytes_of("0"));
}

static bool convert_layers(TiledMap *map, const Value *parent, Inherited inherited);

static bool convert_layer(TiledMap *map, const Value *layer, Bytes name, Inherited inherited) {
    Importer *importer = map->importer;
    Attributes attributes = attributes_open(layer, &importer->error);
    Bytes type = attribute_text(&attributes, "type");
    Vec2 offset = attribute_xy(&attributes, "offsetx", "offsety", (Vec2){0, 0});
    Vec2 parallax = attribute_xy(&attributes, "parallaxx", "parallaxy", (Vec2){1, 1});
    Role own = ROLE_NONE;
    if (attributes.failed ||
        !choices_role(&importer->choices, (LayerName){.layer = name}, &own, &importer->error))
        return false;
    Inherited whole = {own != ROLE_NONE ? own : inherited.role,
                       vec_add(inherited.offset, offset),
                       {inherited.parallax.x * parallax.x, inherited.parallax.y * parallax.y}};
    ItemLabel label = {.role = whole.role, .layer = name};
    if (whole.role != ROLE_NONE && !importer->level.wants_points && has_class_or_properties(layer))
        level_note(&importer->level, &label, "the layer's own class and properties are left out");
    if (bytes_equal(type, "group"))
        return convert_layers(map, layer, whole);
    if (whole.role == ROLE_NONE)
        return true;
    if (bytes_equal(type, "imagelayer") && own == ROLE_NONE) {
        level_note(&importer->level, &label, "an image layer has no shapes, and is left out");
        return true;
    }
    if (!vec_equal(whole.parallax, (Vec2){1, 1}))
        level_note(&importer->level, &label,
                   "it has parallax; its sprites lie where the file has them, and do not scroll");
    if (bytes_equal(type, "tilelayer"))
        return convert_tile_layer(map, layer, &label, whole.offset);
    if (bytes_equal(type, "objectgroup"))
        return convert_object_layer(map, layer, &label, whole.offset);
    return error_set(&importer->error, ERROR_INVALID, "a layer of type \"%s\" cannot be converted",
                     bytes_excerpt(type).text);
}

static bool convert_layers(TiledMap *map, const Value *parent, Inherited inherited) {
    Error *error = &map->importer->error;
    Attributes attributes = attributes_open(parent, error);
    List layers = attribute_list(&attributes, "layers");
    for (uint32_t i = 0; i < layers.count; i++) {
        const Value *layer = &layers.items[i];
        Bytes name = text_or_empty(lookup_field(layer, "name"));
        // Groups stay out of the message, which could otherwise lose its end.
        if (!convert_layer(map, layer, name, inherited))
            return !lookup_field(layer, "layers") &&
                   error_prefix(error, "layer \"%s\": ", bytes_excerpt(name).text);
    }
    return !attributes.failed;
}

static bool read_map(TiledMap *map) {
    Error *error = &map->importer->error;
    Attributes attributes = attributes_open(&map->file->root, error);
    Bytes orientation = attribute_text(&attributes, "orientation");
    if (orientation.size > 0 && !bytes_equal(orientation, "orthogonal"))
        return error_set(error, ERROR_INVALID,
                         "the map is %s, and only an orthogonal one can be converted",
                         bytes_excerpt(orientation).text);
    attribute_require(&attributes, "tilewidth");
    attribute_require(&attributes, "tileheight");
    const Range sizes = {1, LIMIT_EXTENT_MAX};
    map->cell_size.x = (double)attribute_whole(&attributes, "tilewidth", sizes, 1);
    map->cell_size.y = (double)attribute_whole(&attributes, "tileheight", sizes, 1);
    map->is_infinite = attribute_flag(&attributes, "infinite");
    return !attributes.failed;
}

bool tiled_convert(Importer *importer, const MapFile *file) {
    TiledMap map = {.importer = importer, .file = file};
    if (importer->level_name)
        return error_set(&importer->error, ERROR_INVALID, "--level: a Tiled map has no levels");
    if (!read_map(&map))
        return false;
    offer_layers(&importer->choices, &file->root, 0);
    bool converted =
        choices_check(&importer->choices, &importer->error) &&
        tilesets_open(&map.tilesets, importer, file) &&
        convert_layers(&map, &file->root, (Inherited){importer->choices.fallback, {0, 0}, {1, 1}});
    tilesets_free(&map.tilesets);
    return converted;
}
