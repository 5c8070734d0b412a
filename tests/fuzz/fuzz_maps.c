// Tiled and LDtk files. The input is a map and, after a form feed, what every file that it refers
// to holds. A second form feed starts another such file, for the paths that end in ".tx".
#include "fuzz.h"

#include "cli/import/import.h"

static Bytes referenced[2];

static Bytes take_file(Bytes *rest) {
    const char *end = memchr(rest->start, '\f', rest->size);
    Bytes file = {rest->start, end ? (size_t)(end - rest->start) : rest->size};
    size_t taken = file.size + (end != NULL);
    *rest = (Bytes){rest->start + taken, rest->size - taken};
    return file;
}

static bool read_referenced(const char *path, size_t max_bytes __attribute__((unused)), Output *out,
                            Error *error) {
    const char *suffix = strrchr(path, '.');
    Bytes file = referenced[suffix && strcmp(suffix, ".tx") == 0];
    output_raw(out, file.start, file.size);
    return !out->failed || error_out_of_memory(error);
}

static void check_is_json(const Output *json) {
    Heap heap = {0};
    Document document;
    Error error;
    // A point's data has no limit, and may be as deep as its file allowed.
    assert(document_from_json(&document, output_bytes(json), &heap, &error) ||
           error.code == ERROR_LIMIT);
    document_free(&document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes rest = {(const char *)data, size};
    Bytes map = take_file(&rest);
    referenced[0] = take_file(&rest);
    referenced[1] = rest;
    // The size picks the flags, and now and then an allocation to fail.
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES / 8,
                 .failing_allocation = size % 5 == 0 ? size % 509 : 0};
    Importer importer = importer_create(&heap, read_referenced);
    LayerChoice choice = {.role = ROLE_LEDGE, .name = "Walls:plank"};
    importer.choices.items = &choice;
    importer.choices.count = size % 11 == 0;
    importer.choices.fallback = (Role)(ROLE_SOLID + size % 3);
    importer.level.wants_points = size % 7 == 0;
    importer.level_name = size % 13 == 0 ? "A" : NULL;
    if (importer_run(&importer, "map", map))
        check_is_json(&importer.level.json);
    else
        check_error(&importer.error);
    importer_free(&importer);
    assert(heap.used_bytes == 0);
    return 0;
}
