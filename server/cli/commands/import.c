#include "cli/import/import.h"
#include "cli/input.h"
#include "cli/subcommands.h"

typedef struct Settings {
    TextList solid, sensor, ledge;
    const char *level;
    bool points;
    uint64_t first_id, max_memory_bytes;
} Settings;

static const Option OPTIONS[] = {
    {"solid", OPTION_TEXTS, offsetof(Settings, solid), "NAME", NULL,
     "a layer, or LDtk's LAYER:VALUE, that blocks; repeat it for more", 0, 0},
    {"sensor", OPTION_TEXTS, offsetof(Settings, sensor), "NAME", NULL,
     "likewise, one that has contacts but blocks nothing", 0, 0},
    {"ledge", OPTION_TEXTS, offsetof(Settings, ledge), "NAME", NULL,
     "likewise, one of one-way platforms", 0, 0},
    {"level", OPTION_TEXT, offsetof(Settings, level), "NAME", NULL,
     "the one LDtk level or world to take", 0, 0},
    {"points", OPTION_FLAG, offsetof(Settings, points), NULL, NULL,
     "print the points instead of the sprites", 0, 0},
    {"first-id", OPTION_COUNT, offsetof(Settings, first_id), "N", "1", "the first sprite's id", 1,
     UINT32_MAX},
    {"max-memory", OPTION_BYTES, offsetof(Settings, max_memory_bytes), "SIZE", "1G",
     "the most memory that converting may take; 0 for no limit", 0, 0},
    {0},
};

static void add_choices(LayerChoices *choices, const TextList *names, Role role) {
    for (size_t i = 0; i < names->count; i++)
        choices->items[choices->count++] = (LayerChoice){.role = role, .name = names->items[i]};
}

static void print_notes(const char *path, Bytes notes) {
    for (size_t start = 0; start < notes.size;) {
        const char *end = memchr(notes.start + start, '\n', notes.size - start);
        int size = (int)(end - (notes.start + start));
        report_error(EXIT_OK, "%s: note: %.*s", path, size, notes.start + start);
        start += (size_t)size + 1;
    }
}

static ExitStatus import_file(Importer *importer, const char *path, Output *source) {
    Error *error = &importer->error;
    if (!input_read_file(path, MAP_FILES_MAX_BYTES, source, error))
        return report_error(EXIT_BAD_USAGE, "%s", error->message);
    if (!importer_run(importer, path, output_bytes(source))) {
        report_error(EXIT_BAD_USAGE, "%s: %s%s", path, error->message,
                     error_is_out_of_memory(error) ? "; --max-memory sets the limit" : "");
        print_text(stderr, &importer->choices.listing, error);
        return EXIT_BAD_USAGE;
    }
    print_notes(path, output_bytes(&importer->level.notes));
    return print_text(stdout, &importer->level.json, error)
               ? EXIT_OK
               : report_error(EXIT_BAD_USAGE, "%s", error->message);
}

static ExitStatus run_import(void *context, Operands paths) {
    const Settings *settings = context;
    Heap heap = {.limit_bytes = settings->max_memory_bytes};
    LayerChoice choices[3 * TEXT_LIST_MAX];
    Importer importer = importer_create(&heap, input_read_regular_file);
    importer.choices.items = choices;
    add_choices(&importer.choices, &settings->solid, ROLE_SOLID);
    add_choices(&importer.choices, &settings->sensor, ROLE_SENSOR);
    add_choices(&importer.choices, &settings->ledge, ROLE_LEDGE);
    // Points have no role, so they need no choice.
    if (settings->points && importer.choices.count == 0)
        importer.choices.fallback = ROLE_SENSOR;
    importer.level_name = settings->level;
    importer.level.wants_points = settings->points;
    importer.level.first_id = settings->first_id;
    Output source = {.heap = &heap};
    ExitStatus status = import_file(&importer, paths.items[0], &source);
    output_free(&source);
    importer_free(&importer);
    return status;
}

const Subcommand IMPORT_SUBCOMMAND = {
    .name = "import",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the layers of a Tiled or LDtk file as static sprites, for sprite.set.\n"
               "They are in pixels, with y down. With no layer chosen, it lists them.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_import,
};
