#include "cli/import/map_files.h"

#include "cli/import/tiled/tmx.h"
#include "cli/input.h"
#include "cli/lenient_json.h"
#include "cli/text_encoding.h"

#include <ctype.h>

enum {
    MAX_FILES = 4096,
};

static char first_mark(Bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (!isspace((unsigned char)text.start[i]))
            return text.start[i];
    return '\0';
}

static bool parse(MapFile *file, Bytes source, ValuePool *pool, Error *error) {
    Output text = {.heap = pool->heap};
    bool read = text_decode(source, &text, error);
    char mark = first_mark(output_bytes(&text));
    if (read && mark == '<') {
        const char *encoding = text_is_utf16(source) ? "UTF-8" : NULL; // as it now is
        read = tmx_read(output_bytes(&text), encoding, pool, &file->root, error);
    } else if (read && (mark == '{' || mark == '/')) {
        read = document_from_lenient_json(&file->json, output_bytes(&text), pool->heap, error);
        file->root = file->json.value;
    } else if (read) {
        read = error_set(error, ERROR_INVALID, "%s",
                         mark ? "it is neither XML nor a JSON object" : "the file is empty");
    }
    output_free(&text);
    return read;
}

const MapFile *map_files_add(MapFiles *files, const char *path, Bytes source, Error *error) {
    MapFile *file = pool_take(&files->pool, 1, sizeof *file);
    char *copy = pool_take(&files->pool, strlen(path) + 1, 1);
    if (!file || !copy ||
        !array_reserve(files->pool.heap, &files->loaded, files->loaded.count + 1)) {
        error_write_out_of_memory(error);
        return NULL;
    }
    *file = (MapFile){.path = memcpy(copy, path, strlen(path) + 1)};
    files->total_bytes += source.size;
    if (!parse(file, source, &files->pool, error))
        return NULL;
    files->loaded.items[files->loaded.count++] = file;
    return file;
}

const MapFile *map_files_load(MapFiles *files, Bytes path, const MapFile *origin, Error *error) {
    char resolved[PATH_MAX];
    if (!input_resolve_path(path, origin->path, resolved, error))
        return NULL;
    for (size_t i = 0; i < files->loaded.count; i++)
        if (strcmp(files->loaded.items[i]->path, resolved) == 0)
            return files->loaded.items[i];
    if (files->loaded.count == MAX_FILES) {
        error_write(error, ERROR_LIMIT, "a map may use at most %d files", MAX_FILES);
        return NULL;
    }
    Output source = {.heap = files->pool.heap};
    const MapFile *file = NULL;
    if (files->read_referenced(resolved, MAP_FILES_MAX_BYTES - files->total_bytes, &source,
                               error)) {
        file = map_files_add(files, resolved, output_bytes(&source), error);
        if (!file)
            error_prepend(error, "%s: ", resolved);
    }
    output_free(&source);
    return file;
}

void map_files_free(MapFiles *files) {
    for (size_t i = 0; i < files->loaded.count; i++)
        document_free(&files->loaded.items[i]->json);
    array_free(&files->loaded);
    arena_free(&files->pool.arena);
}
