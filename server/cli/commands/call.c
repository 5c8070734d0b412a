#include "cli/file_references.h"
#include "cli/json_argument.h"
#include "cli/lookup.h"
#include "cli/remote.h"
#include "cli/subcommands.h"

#include "codec/invisible.h"
#include "rpc/methods.h"

typedef struct CallSettings {
    RemoteSettings remote;
    const char *room;
    bool is_probe;
} CallSettings;

// `operand` may be NULL. `room` is added to arguments that name none, unless it is NULL.
static bool read_args(const char *operand, const char *room, Output *args, Error *error) {
    Document document = {0};
    if (operand && !json_argument_read(&document, operand, args->heap, error))
        return false;
    const Value *given = &document.value;
    if (room && !lookup_field(given, "room") && (!operand || given->type == MSGPACK_OBJECT_MAP)) {
        output_map(args, given->via.map.size + 1);
        output_string(args, "room");
        output_string(args, room);
        for (uint32_t i = 0; i < given->via.map.size; i++) {
            output_value(args, &given->via.map.ptr[i].key);
            output_value(args, &given->via.map.ptr[i].val);
        }
    } else if (operand) {
        output_value(args, given);
    }
    document_free(&document);
    return !args->failed || error_out_of_memory(error);
}

static ExitStatus print_result(const Value *result, Heap *heap) {
    Output line = {.heap = heap};
    json_write(&line, result);
    output_raw(&line, "\n", 1);
    Error error;
    return print_text(stdout, &line, &error) ? EXIT_OK
                                             : report_error(EXIT_BAD_USAGE, "%s", error.message);
}

// Inside a string such a character is good JSON, and a refusal such as "room: is required" hides
// it.
static void mention_invisible_character(const Output *args) {
    Document document;
    if (args->size == 0 ||
        !document_from_msgpack(&document, output_bytes(args), args->heap, &(Error){0}))
        return;
    Output json = {.heap = args->heap};
    json_write(&json, &document.value);
    uint32_t code;
    for (size_t at = 0, size;
         at < json.size && (size = bytes_character(output_bytes(&json), at, &code)) > 0;
         at += size) {
        if (invisible_character_name(code)) {
            report_error(EXIT_OK, "note: the arguments hold U+%04X (%s)", (unsigned)code,
                         invisible_character_name(code));
            break;
        }
    }
    output_free(&json);
    document_free(&document);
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
    if (status == EXIT_CHECK_FAILED && reply.refusal.code == ERROR_INVALID)
        mention_invisible_character(args);
    document_free(&reply.document);
    return status;
}

static ExitStatus run(void *context, Operands operands) {
    const CallSettings *settings = context;
    Output args = {.heap = &(Heap){0}};
    Error error;
    // LEDGE_ROOM may be set for a whole session, in which some calls take no room.
    const Method *method = method_find(bytes_of(operands.items[0]));
    const char *room = !method || method_takes_room(method) ? settings->room : NULL;
    ExitStatus status =
        read_args(operands.count > 1 ? operands.items[1] : NULL, room, &args, &error)
            ? make_call(settings, operands.items[0], &args)
            : report_error(EXIT_BAD_USAGE, "%s", error.message);
    output_free(&args);
    return status;
}

static const Option OPTIONS[] = {
    REMOTE_OPTIONS(CallSettings),
    TIMEOUT_OPTION(CallSettings, NULL),
    {"room", OPTION_TEXT, offsetof(CallSettings, room), "NAME", NULL,
     "the room, where the arguments name none", 0, 0},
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
               "{\"" FILE_REFERENCE_KEY "\": \"golf.lua\"} stands for the text of that file, and\n"
               "{\"" BYTES_REFERENCE_KEY "\": \"level.snapshot\"} for its bytes.",
    .options = OPTIONS,
    .settings_bytes = sizeof(CallSettings),
    .run = run,
};
