#include "cli/options.h"

#include "base/error.h"
#include "room/tick_clock.h"
#include "world/backend.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPTIONS = 64,
};

static const double SECONDS_MAX = 1e6;

static bool parse_choice(const char *choices, const char *text, int *number, Error *error) {
    const char *word = choices;
    for (*number = 0; *word; ++*number) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0)
            return true;
        word += length + (word[length] == '|');
    }
    return error_set(error, ERROR_INVALID, "expected %s, not \"%s\"", choices, text);
}

static bool parse_flag(const char *text, bool *flag, Error *error) {
    int number;
    if (!parse_choice("0|1|false|true|no|yes|off|on", text, &number, error))
        return false;
    *flag = number % 2 == 1;
    return true;
}

// How many bits a suffix such as "M" or "MiB" shifts by, or -1.
static int shift_of_unit(const char *unit) {
    static const char letters[] = "KMG";
    if (!*unit)
        return 0;
    const char *letter = strchr(letters, toupper((unsigned char)*unit));
    bool known = letter && (!unit[1] || !strcmp(unit + 1, "B") || !strcmp(unit + 1, "iB"));
    return known ? 10 * (int)(letter - letters + 1) : -1;
}

static bool parse_count(const Option *option, const char *text, uint64_t *count, Error *error) {
    char *unit;
    errno = 0;
    uint64_t number = strtoull(text, &unit, 10);
    int shift = shift_of_unit(unit);
    bool is_size = option->kind == OPTION_BYTES;
    if (!isdigit((unsigned char)*text) || errno != 0 || shift < 0 || (shift > 0 && !is_size) ||
        number > (uint64_t)INT64_MAX >> shift)
        return error_set(error, ERROR_INVALID, "expected %s, not \"%s\"",
                         is_size ? "a size such as 64M" : "a whole number", text);
    *count = number << shift;
    if (*count < option->min)
        return error_set(error, ERROR_INVALID, "must be at least %" PRIu64, option->min);
    if (option->max > 0 && *count > option->max)
        return error_set(error, ERROR_INVALID, "must be at most %" PRIu64, option->max);
    return true;
}

static bool parse_seconds(const char *text, int64_t *time_ns, Error *error) {
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= SECONDS_MAX))
        return error_set(error, ERROR_INVALID, "expected seconds above 0, up to %.0f, not \"%s\"",
                         SECONDS_MAX, text);
    *time_ns = (int64_t)(seconds * NS_PER_SECOND);
    return true;
}

static bool parse_backend(const char *text, Backend *backend, Error *error) {
    *backend = backend_fastest();
    if (strcmp(text, "auto") == 0)
        return true;
    for (*backend = 0; *backend < BACKEND_COUNT; ++*backend)
        if (strcmp(text, backend_name(*backend)) == 0)
            return backend_available(*backend) ||
                   error_set(error, ERROR_INVALID, "this machine cannot run %s", text);
    return error_set(error, ERROR_INVALID, "no back end is called \"%s\"", text);
}

static bool add_to_list(const char *text, char *list, Error *error) {
    // Otherwise --allow "$UNSET" would mean no --allow at all, which allows everything.
    if (!*text)
        return error_set(error, ERROR_INVALID, "the list is empty");
    size_t used = strlen(list);
    size_t room = OPTION_LIST_BYTES - used;
    return snprintf(list + used, room, "%s%s", used > 0 ? "," : "", text) < (int)room ||
           error_set(error, ERROR_INVALID, "the list is too long");
}

static bool add_text(const char *text, TextList *list, Error *error) {
    if (list->count == TEXT_LIST_MAX)
        return error_set(error, ERROR_INVALID, "may be given at most %d times", TEXT_LIST_MAX);
    list->items[list->count++] = text;
    return true;
}

static bool option_set(const Option *option, const char *text, void *settings, Error *error) {
    void *field = (char *)settings + option->offset;
    switch (option->kind) {
    case OPTION_FLAG:
        return parse_flag(text, field, error);
    case OPTION_TEXT:
        *(const char **)field = text;
        return true;
    case OPTION_TEXTS:
        return add_text(text, field, error);
    case OPTION_LIST:
        return add_to_list(text, field, error);
    case OPTION_CHOICE:
        return parse_choice(option->value_name, text, field, error);
    case OPTION_SECONDS:
        return parse_seconds(text, field, error);
    case OPTION_BACKEND:
        return parse_backend(text, field, error);
    default:
        return parse_count(option, text, field, error);
    }
}

// Sets an option that no flag gave.
static bool option_set_default(const Option *option, void *settings, Error *error) {
    char variable[64];
    snprintf(variable, sizeof variable, "LEDGE_%s", option->name);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    const char *text = getenv(variable);
    if (!text || !*text)
        text = option->default_value;
    return !text || option_set(option, text, settings, error) ||
           error_prefix(error, "%s: ", variable);
}

// `word` is a whole argument, such as "--name" or "--name=value". NULL if it names no option.
// getopt_long would also take an abbreviation, whose meaning a later release's flag could change.
static const Option *option_named(const Option *options, const char *word) {
    Bytes name = {word + 2, strcspn(word + 2, "=")};
    for (const Option *option = options; word[1] == '-' && option->name; option++)
        if (bytes_equal(name, option->name))
            return option;
    return NULL;
}

// Takes the value from getopt_long's `optarg`.
static bool read_flag(const Option *option, const char *word, void *settings, Error *error) {
    if (option->kind == OPTION_FLAG)
        return option_set(option, optarg ? optarg : "true", settings, error);
    // In "--token --timeout=1" the value was forgotten. getopt_long would take the flag for it.
    if (!optarg || (!strchr(word, '=') && strncmp(optarg, "--", 2) == 0))
        return error_set(error, ERROR_INVALID, "needs %s", option->value_name);
    return option_set(option, optarg, settings, error);
}

// Sets the options that flags give, and moves the operands to the front of `operands`' array.
static bool read_flags(const Option *options, int argc, char **argv, void *settings,
                       bool given[MAX_OPTIONS], Operands *operands, Error *error) {
    struct option table[MAX_OPTIONS + 1] = {0};
    for (size_t i = 0; options[i].name; i++) {
        assert(i < MAX_OPTIONS);
        table[i].name = options[i].name;
        table[i].has_arg = options[i].kind == OPTION_FLAG ? optional_argument : required_argument;
    }
    *operands = (Operands){argv + 1, 0};
    optind = 0; // starts afresh
    // "-" returns operands in order as code 1, whatever POSIXLY_CORRECT says; ":" prints nothing.
    for (int at = 1, code; (code = getopt_long(argc, argv, "-:", table, NULL)) != -1; at = optind) {
        char *word = argv[at];
        if (code == 1) {
            operands->items[operands->count++] = word;
            continue;
        }
        const Option *option = option_named(options, word);
        if (!option)
            return error_set(error, ERROR_INVALID, "unknown flag %.*s", (int)strcspn(word, "="),
                             word);
        if (!read_flag(option, word, settings, error))
            return error_prefix(error, "--%s: ", option->name);
        given[option - options] = true;
    }
    while (optind < argc) // those after "--"
        operands->items[operands->count++] = argv[optind++];
    return true;
}

static bool read_arguments(const Subcommand *subcommand, int argc, char **argv, void *settings,
                           Operands *operands, Error *error) {
    const Option *options = subcommand->options;
    bool given[MAX_OPTIONS] = {0};
    if (!read_flags(options, argc, argv, settings, given, operands, error))
        return false;
    for (size_t i = 0; options[i].name; i++)
        if (!given[i] && !option_set_default(&options[i], settings, error))
            return false;
    if (operands->count > subcommand->max_operands)
        return error_set(error, ERROR_INVALID, "unexpected argument \"%s\"",
                         operands->items[subcommand->max_operands]);
    return operands->count >= subcommand->min_operands ||
           error_set(error, ERROR_INVALID, "expected %s", subcommand->operands);
}

static void print_help(const Subcommand *subcommand) {
    printf("Usage: ledge %s [FLAGS]%s%s\n\n%s\n\n", subcommand->name,
           *subcommand->operands ? " " : "", subcommand->operands, subcommand->summary);
    for (const Option *option = subcommand->options; option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s %s", option->name,
                 option->value_name ? option->value_name : "");
        printf("  %-34s %s", usage, option->help);
        if (option->default_value)
            printf(" (default %s)", option->default_value);
        putchar('\n');
    }
    puts("\nEvery flag --some-name can also be set by the variable LEDGE_SOME_NAME.");
}

ExitStatus subcommand_run(const Subcommand *subcommand, int argc, char **argv) {
    // Help is given wherever it is asked for, even among arguments that are wrong.
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(subcommand);
            return EXIT_OK;
        }
    }
    void *settings = calloc(1, subcommand->settings_bytes);
    if (!settings)
        return report_error(EXIT_BAD_USAGE, "out of memory");
    Operands operands;
    Error error;
    ExitStatus status = read_arguments(subcommand, argc, argv, settings, &operands, &error)
                            ? subcommand->run(settings, operands)
                            : report_error(EXIT_BAD_USAGE, "%s\nTry 'ledge %s --help'.",
                                           error.message, subcommand->name);
    free(settings);
    return status;
}
