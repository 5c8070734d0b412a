#include "cli/options.h"

#include "base/error.h"
#include "room/tick_clock.h"
#include "world/backend.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    // Or else --allow "$UNSET" would pass for no --allow at all, and allow everything.
    if (!*text)
        return error_set(error, ERROR_INVALID, "the list is empty");
    size_t used = strlen(list);
    size_t room = OPTION_LIST_BYTES - used;
    return snprintf(list + used, room, "%s%s", used > 0 ? "," : "", text) < (int)room ||
           error_set(error, ERROR_INVALID, "the list is too long");
}

static bool option_set(const Option *option, const char *text, void *settings, Error *error) {
    void *field = (char *)settings + option->offset;
    switch (option->kind) {
    case OPTION_FLAG:
        return parse_flag(text, field, error);
    case OPTION_TEXT:
        *(const char **)field = text;
        return true;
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
        text = option->fallback;
    return !text || option_set(option, text, settings, error) ||
           error_prefix(error, "%s: ", variable);
}

static const Option *option_named(const Option *options, const char *flag, size_t length) {
    for (const Option *option = options; option->name; option++)
        if (strlen(option->name) + 2 == length && strncmp(flag, "--", 2) == 0 &&
            strncmp(flag + 2, option->name, length - 2) == 0)
            return option;
    return NULL;
}

// Reads the flag at `*at` with its value. NULL on failure.
static const Option *read_flag(const Option *options, Operands arguments, size_t *at,
                               void *settings, Error *error) {
    const char *flag = arguments.items[*at];
    size_t length = strcspn(flag, "=");
    const Option *option = option_named(options, flag, length);
    if (!option) {
        error_write(error, ERROR_INVALID, "unknown flag %.*s", (int)length, flag);
        return NULL;
    }
    const char *text = NULL;
    if (flag[length] == '=')
        text = flag + length + 1;
    else if (option->kind == OPTION_FLAG)
        text = "true";
    else if (*at + 1 < arguments.count && strncmp(arguments.items[*at + 1], "--", 2) != 0)
        text = arguments.items[++*at];
    else
        error_write(error, ERROR_INVALID, "needs %s", option->value_name);
    if (text && option_set(option, text, settings, error))
        return option;
    error_prepend(error, "--%s: ", option->name);
    return NULL;
}

// Leaves only the operands in `arguments`.
static bool read_arguments(const Subcommand *subcommand, Operands *arguments, void *settings,
                           Error *error) {
    uint64_t given = 0;
    size_t kept = 0;
    bool flags_ended = false;
    for (size_t at = 0; at < arguments->count; at++) {
        char *argument = arguments->items[at];
        if (flags_ended || argument[0] != '-' || !argument[1]) {
            arguments->items[kept++] = argument;
        } else if (strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else {
            const Option *option = read_flag(subcommand->options, *arguments, &at, settings, error);
            if (!option)
                return false;
            given |= UINT64_C(1) << (option - subcommand->options);
        }
    }
    arguments->count = kept;
    for (const Option *option = subcommand->options; option->name; option++, given >>= 1)
        if (!(given & 1) && !option_set_default(option, settings, error))
            return false;
    if (kept > subcommand->max_operands)
        return error_set(error, ERROR_INVALID, "unexpected argument \"%s\"",
                         arguments->items[subcommand->max_operands]);
    return kept >= subcommand->min_operands ||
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
        if (option->fallback)
            printf(" (default %s)", option->fallback);
        putchar('\n');
    }
    puts("\nEvery flag --some-name can also be set by the variable LEDGE_SOME_NAME.");
}

ExitStatus subcommand_run(const Subcommand *subcommand, Operands arguments) {
    for (size_t i = 0; i < arguments.count && strcmp(arguments.items[i], "--") != 0; i++) {
        if (strcmp(arguments.items[i], "--help") == 0 || strcmp(arguments.items[i], "-h") == 0) {
            print_help(subcommand);
            return EXIT_OK;
        }
    }
    void *settings = calloc(1, subcommand->settings_bytes);
    if (!settings)
        return report_error(EXIT_BAD_USAGE, "out of memory");
    Error error;
    ExitStatus status = read_arguments(subcommand, &arguments, settings, &error)
                            ? subcommand->run(settings, arguments)
                            : report_error(EXIT_BAD_USAGE, "%s\nTry 'ledge %s --help'.",
                                           error.message, subcommand->name);
    free(settings);
    return status;
}
