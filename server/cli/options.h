// Subcommands and their flags, as tables. Every flag --some-name can also be set by the variable
// LEDGE_SOME_NAME; the flag wins.
#pragma once

#include "cli/console.h"

enum {
    OPTION_LIST_BYTES = 2048,
    TEXT_LIST_MAX = 256,
};

typedef struct TextList {
    const char *items[TEXT_LIST_MAX];
    size_t count;
} TextList;

// Each names the type of the field that it sets.
typedef enum OptionKind {
    OPTION_FLAG,    // bool
    OPTION_TEXT,    // const char *
    OPTION_TEXTS,   // TextList, with an item for each time that the flag is given
    OPTION_LIST,    // char[OPTION_LIST_BYTES], comma-separated; repeating the flag adds to it
    OPTION_CHOICE,  // an enum, counting the words of `value_name`, as in "text|json"
    OPTION_COUNT,   // uint64_t
    OPTION_BYTES,   // uint64_t, written with an optional K, M or G
    OPTION_SECONDS, // int64_t, in nanoseconds
    OPTION_BACKEND, // Backend
} OptionKind;

typedef struct Option {
    const char *name; // NULL ends a table
    OptionKind kind;
    size_t offset; // of the field in the subcommand's settings
    const char *value_name;
    const char *default_value; // as a user would write it; NULL leaves the field as it is
    const char *help;
    uint64_t min, max; // of a count or of bytes; a `max` of 0 is none
} Option;

// For every subcommand that simulates.
#define BACKEND_OPTION(Settings, field)                                                            \
    {                                                                                              \
        "backend", OPTION_BACKEND, offsetof(Settings, field), "NAME", "auto",                      \
            "vector instructions: auto, plain, sse2, avx2 or neon", 0, 0                           \
    }

typedef struct Operands {
    char **items;
    size_t count;
} Operands;

typedef struct Subcommand {
    const char *name;
    const char *operands; // for the usage line, as in "METHOD [JSON]"
    size_t min_operands, max_operands;
    const char *summary;
    const Option *options;
    size_t settings_bytes; // the settings start zeroed
    ExitStatus (*run)(void *settings, Operands operands);
} Subcommand;

// Reads the arguments, and runs the subcommand or prints its help. `argv[0]` is its name.
ExitStatus subcommand_run(const Subcommand *subcommand, int argc, char **argv);
