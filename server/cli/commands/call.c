#include "cli/file_references.h"
#include "cli/lenient_json.h"
#include "cli/remote.h"
#include "cli/subcommands.h"

#include <unistd.h>

typedef struct CallSettings {
    RemoteSettings remote;
    bool is_probe;
} CallSettings;

// NULL if the operand is the JSON itself.
static const char *path_of(const char *operand) {
    if (operand[0] == '@')
        return operand + 1;
    bool is_file = strcmp(operand, "-") == 0 || (operand[0] != '{' && access(operand, F_OK) == 0);
    return is_file ? operand : NULL;
}

static bool read_inline(const char *operand, Document *document, Heap *heap, Error *error) {
    if (!strchr(operand, '{'))
        return error_set(error, ERROR_INVALID,
                         "expected a file, or JSON such as '{\"room\": \"a\"}', not \"%s\"",
                         operand);
    return document_from_lenient_json(document, bytes_of(operand), heap, error) ||
           error_prefix(error, "JSON: ");
}

static bool read_args(const char *operand, Output *args, Error *error) {
    Document document;
    const char *path = path_of(operand);
    if (path ? !document_from_json_file(&document, path, args->heap, error)
             : !read_inline(operand, &document, args->heap, error))
        return false;
    bool filled = file_references_fill_in(&document, path ? path : "", error);
    if (filled)
        output_value(args, &document.value);
    document_free(&document);
    return filled && (!args->failed || error_out_of_memory(error));
}

static ExitStatus print_result(const Value *result, Heap *heap) {
    Output line = {.heap = heap};
    json_write(&line, result);
    output_raw(&line, "\n", 1);
    Error error;
    return print_text(stdout, &line, &error) ? EXIT_OK
                                             : report_error(EXIT_BAD_USAGE, "%s", error.message);
}

static ExitStatus make_call(const CallSettings *settings, const char *method, const Output *args) {
    Remote remote;
    Received reply;
    Error error;
    bool answered = remote_open(&remote, &settings->remote, args->heap, &error) &&
                    remote_call(&remote, method, output_bytes(args), &reply, &error);
    remote_close(&remote);
    // A server that is full, or refuses the token, is alive all the same.
    if (!answered && settings->is_probe && error.code != ERROR_UNAVAILABLE)
        return EXIT_OK;
    if (!answered)
        return report_remote_error(&error);
    ExitStatus status = EXIT_OK;
    if (!settings->is_probe)
        status = reply.refusal.code == ERROR_NONE ? print_result(reply.body, args->heap)
                                                  : report_refusal(&reply.refusal);
    document_free(&reply.document);
    return status;
}

static ExitStatus run(void *context, Operands operands) {
    const CallSettings *settings = context;
    Output args = {.heap = &(Heap){0}};
    Error error;
    ExitStatus status = operands.count < 2 || read_args(operands.items[1], &args, &error)
                            ? make_call(settings, operands.items[0], &args)
                            : report_error(EXIT_BAD_USAGE, "%s", error.message);
    output_free(&args);
    return status;
}

static const Option OPTIONS[] = {
    REMOTE_OPTIONS(CallSettings),
    TIMEOUT_OPTION(CallSettings, NULL),
    {"probe", OPTION_FLAG, offsetof(CallSettings, is_probe), NULL, NULL,
     "print nothing, and succeed on any answer, even a refusal", 0, 0},
    {0},
};

const Subcommand CALL_SUBCOMMAND = {
    .name = "call",
    .operands = "METHOD [JSON | @FILE | -]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Make one call, and print its result as JSON.\n"
               "The arguments may hold comments and trailing commas. Bytes are {\"" JSON_BYTES_KEY
               "\": \"...\"}.\n"
               "{\"" FILE_REFERENCE_KEY "\": \"golf.lua\"} stands for the text of that file.",
    .options = OPTIONS,
    .settings_bytes = sizeof(CallSettings),
    .run = run,
};
