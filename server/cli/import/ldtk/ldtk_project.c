#include "cli/import/ldtk/ldtk_project.h"

#include "cli/import/attributes.h"
#include "cli/import/ldtk/ldtk_layers.h"
#include "cli/lookup.h"

typedef struct PlacedLevel {
    const Value *value;
    Bytes world, name;
    Box bounds;
} PlacedLevel;

typedef ARRAY(PlacedLevel) PlacedLevels;

// A project is its own only world, unless it lists some; a level's own file is its only level.
static bool place_world(const Value *world, Importer *importer, PlacedLevels *placed) {
    Error *error = &importer->error;
    Attributes attributes = attributes_open(world, error);
    Bytes layout = attribute_text(&attributes, "worldLayout");
    bool is_level = lookup_field(world, "layerInstances");
    Bytes world_name = is_level ? bytes_of("") : attribute_text(&attributes, "identifier");
    List levels = is_level ? (List){world, 1} : attribute_list(&attributes, "levels");
    // Before version 0.6 there was no layout, and no level had a position.
    bool is_row = bytes_equal(layout, "LinearHorizontal") || (layout.size == 0 && !is_level);
    bool is_column = bytes_equal(layout, "LinearVertical");
    Vec2 next = {0, 0};
    for (uint32_t i = 0; i < levels.count; i++) {
        Attributes level = attributes_open(&levels.items[i], error);
        Bytes name = attribute_text(&level, "identifier");
        Vec2 size = attribute_xy(&level, "pxWid", "pxHei", (Vec2){0, 0});
        Vec2 pos = attribute_xy(&level, "worldX", "worldY", (Vec2){0, 0});
        if (level.failed)
            return error_prefix(error, "level \"%s\": ", bytes_excerpt(name).text);
        // A level of a linear layout is saved at (-1, -1).
        if (is_row || is_column || (is_level && vec_equal(pos, (Vec2){-1, -1})))
            pos = next;
        next = vec_add(next, is_row ? (Vec2){size.x, 0} : (Vec2){0, size.y});
        PlacedLevel entry = {&levels.items[i], world_name, name, {pos, vec_add(pos, size)}};
        if (!array_push(importer->files.pool.heap, placed, entry))
            return error_out_of_memory(error);
    }
    return !attributes.failed;
}

static bool place_levels(const Value *root, Importer *importer, PlacedLevels *placed) {
    enum {
        MAX_LEVELS = 4096
    };
    Attributes attributes = attributes_open(root, &importer->error);
    List worlds = attribute_list(&attributes, "worlds");
    if (attributes.failed || !place_world(root, importer, placed))
        return false;
    for (uint32_t i = 0; i < worlds.count; i++)
        if (!place_world(&worlds.items[i], importer, placed))
            return false;
    return placed->count <= MAX_LEVELS ||
           error_set(&importer->error, ERROR_LIMIT, "it has over %d levels", MAX_LEVELS);
}

// By its own name, its world's, or both as WORLD:LEVEL.
static bool is_called(const PlacedLevel *level, const char *name) {
    const char *colon = strchr(name, ':');
    if (colon)
        return bytes_same(level->world, (Bytes){name, (size_t)(colon - name)}) &&
               bytes_equal(level->name, colon + 1);
    return bytes_equal(level->name, name) || (*name && bytes_equal(level->world, name));
}

static bool choose_levels(Importer *importer, PlacedLevels *levels) {
    size_t kept = 0;
    for (size_t i = 0; i < levels->count; i++)
        if (!importer->level_name || is_called(&levels->items[i], importer->level_name))
            levels->items[kept++] = levels->items[i];
    if (kept > 0 || !importer->level_name) {
        levels->count = kept;
        return true;
    }
    for (size_t i = 0; i < levels->count; i++) {
        const PlacedLevel *level = &levels->items[i];
        output_format(&importer->choices.listing, "  %s%s%s\n", bytes_excerpt(level->world).text,
                      level->world.size > 0 ? ":" : "", bytes_excerpt(level->name).text);
    }
    return error_set(&importer->error, ERROR_NOT_FOUND,
                     "--level: no level is called \"%s\". The levels are:",
                     bytes_excerpt(bytes_of(importer->level_name)).text);
}

// Separate worlds, and levels at different depths of one, share the plane.
static void note_overlap(Level *level, const PlacedLevels *levels) {
    for (size_t i = 0; i < levels->count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (box_meets(box_grow(levels->items[i].bounds, -0.5), levels->items[j].bounds)) {
                level_note(level, NULL,
                           "levels overlap, such as \"%s\" and \"%s\"; --level takes one",
                           bytes_excerpt(levels->items[j].name).text,
                           bytes_excerpt(levels->items[i].name).text);
                return;
            }
        }
    }
}

static bool convert_level(Importer *importer, const MapFile *project, const PlacedLevel *level) {
    Error *error = &importer->error;
    Attributes attributes = attributes_open(level->value, error);
    Bytes path = attribute_text(&attributes, "externalRelPath");
    if (path.size > 0 && !attribute_value(&attributes, "layerInstances")) {
        const MapFile *file = map_files_load(&importer->files, path, project, error);
        if (!file)
            return false;
        attributes = attributes_open(&file->root, error);
    }
    attribute_require(&attributes, "layerInstances");
    List layers = attribute_list(&attributes, "layerInstances");
    for (uint32_t i = 0; i < layers.count; i++)
        if (!ldtk_convert_layer(importer, &project->root, &layers.items[i], level->name,
                                level->bounds.min))
            return false;
    return !attributes.failed;
}

static bool convert_levels(Importer *importer, const MapFile *file, const PlacedLevels *levels) {
    ldtk_offer_layers(&importer->choices, &file->root);
    if (!choices_check(&importer->choices, &importer->error))
        return false;
    note_overlap(&importer->level, levels);
    for (size_t i = 0; i < levels->count; i++)
        if (!convert_level(importer, file, &levels->items[i]))
            return error_prefix(&importer->error,
                                "level \"%s\": ", bytes_excerpt(levels->items[i].name).text);
    return true;
}

bool ldtk_convert(Importer *importer, const MapFile *file) {
    PlacedLevels levels = {0};
    bool converted = place_levels(&file->root, importer, &levels) &&
                     choose_levels(importer, &levels) && convert_levels(importer, file, &levels);
    array_free(&levels);
    return converted;
}
