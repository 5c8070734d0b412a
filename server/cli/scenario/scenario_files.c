#include "cli/scenario/scenario_files.h"

#include <errno.h>
#include <fts.h>
#include <strings.h>
#include <sys/stat.h>

static bool add_path(PathArray *paths, const char *path, Heap *heap, Error *error) {
    char *copy = heap_alloc(heap, strlen(path) + 1, 1);
    if (copy && array_push(heap, paths, memcpy(copy, path, strlen(path) + 1)))
        return true;
    heap_free(copy);
    return error_out_of_memory(error);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_json(const char *name) {
    const char *suffix = strrchr(name, '.');
    return suffix && (strcasecmp(suffix, ".json") == 0 || strcasecmp(suffix, ".jsonc") == 0);
}

// A folder that cannot be read is a failure, or its tests would pass by their absence.
static bool add_folder(PathArray *paths, char *folder, Heap *heap, Error *error) {
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, compare_names);
    if (!tree)
        return error_set(error, ERROR_UNAVAILABLE, "%s: %s", folder, strerror(errno));
    size_t earlier = paths->count;
    bool added = true;
    for (FTSENT *entry; added && (entry = fts_read(tree));) {
        int kind = entry->fts_info;
        if (entry->fts_level > 0 && (entry->fts_name[0] == '_' || entry->fts_name[0] == '.'))
            fts_set(tree, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            added = error_set(error, ERROR_UNAVAILABLE, "%s: %s", entry->fts_path,
                              strerror(entry->fts_errno));
        else if ((kind == FTS_F || kind == FTS_SLNONE) && is_json(entry->fts_name))
            added = add_path(paths, entry->fts_path, heap, error);
    }
    fts_close(tree);
    return added && (paths->count > earlier ||
                     error_set(error, ERROR_NOT_FOUND, "%s: it has no .json file", folder));
}

bool scenario_files_find(Operands operands, Heap *heap, PathArray *paths, Error *error) {
    for (size_t i = 0; i < operands.count; i++) {
        struct stat facts;
        bool is_folder = stat(operands.items[i], &facts) == 0 && S_ISDIR(facts.st_mode);
        if (!(is_folder ? add_folder(paths, operands.items[i], heap, error)
                        : add_path(paths, operands.items[i], heap, error)))
            return false;
    }
    return true;
}

void scenario_files_free(PathArray *paths) {
    for (size_t i = 0; i < paths->count; i++)
        heap_free(paths->items[i]);
    array_free(paths);
}
