#include "cli/import/import.h"

#include "cli/import/ldtk/ldtk_project.h"
#include "cli/import/tiled/tiled_map.h"
#include "cli/lookup.h"

Importer importer_create(Heap *heap, FileReader *read_referenced) {
    return (Importer){
        .files = {.read_referenced = read_referenced, .pool.heap = heap},
        .choices.listing.heap = heap,
        .level = {.first_id = 1, .json.heap = heap, .notes.heap = heap, .scratch.heap = heap},
    };
}

static bool convert(Importer *importer, const MapFile *file) {
    const Value *root = &file->root;
    Bytes type = text_or_empty(lookup_field(root, "type"));
    if (lookup_field(root, "defs") || lookup_field(root, "layerInstances"))
        return ldtk_convert(importer, file);
    if (bytes_equal(type, "map") || lookup_field(root, "orientation"))
        return tiled_convert(importer, file);
    if (bytes_equal(type, "tileset") || bytes_equal(type, "template") || bytes_equal(type, "world"))
        return error_set(&importer->error, ERROR_INVALID, "it is a Tiled %s; import a map instead",
                         bytes_excerpt(type).text);
    return error_set(&importer->error, ERROR_INVALID,
                     "it is neither a Tiled map nor an LDtk project");
}

bool importer_run(Importer *importer, const char *path, Bytes source) {
    const MapFile *file = map_files_add(&importer->files, path, source, &importer->error);
    return file && convert(importer, file) && pool_check(&importer->files.pool, &importer->error) &&
           level_finish(&importer->level, &importer->error);
}

void importer_free(Importer *importer) {
    map_files_free(&importer->files);
    output_free(&importer->choices.listing);
    level_free(&importer->level);
}
