// The flags go through the reader of recording.verify's arguments, and so mean the same.
#include "cli/commands/verify_flags.h"

#include "cli/input.h"
#include "room/packet.h"
#include "rpc/json/json.h"
#include "rpc/methods.h"

#include <ctype.h>

// A list holds words, JSON values and JSON lists, with commas between. All become one JSON list.
static void write_list_as_json(Output *json, const char *list) {
    int map_depth = 0;
    output_raw(json, "[", 1);
    for (const char *at = list; *at; at++) {
        map_depth += (*at == '{') - (*at == '}');
        bool starts_word =
            map_depth == 0 && isalpha((unsigned char)*at) && (at == list || strchr("[, ", at[-1]));
        if (starts_word) {
            int length = (int)strcspn(at, "], ");
            output_format(json, "\"%.*s\"", length, at);
            at += length - 1;
        } else {
            output_raw(json, map_depth == 0 && strchr("[]", *at) ? " " : at, 1);
        }
    }
    output_raw(json, "]", 1);
}

static bool add_list(PacketBuilder *args, const char *key, const char *list, Error *error) {
    if (!*list)
        return true;
    Output json = {.heap = args->out->heap};
    write_list_as_json(&json, list);
    bool added = json.failed ? error_out_of_memory(error)
                             : json_to_msgpack(output_bytes(&json), builder_key(args, key), error);
    output_free(&json);
    return added || error_prefix(error, "%s: ", key);
}

static bool add_file(PacketBuilder *args, const char *key, const char *path, Error *error) {
    if (!path)
        return true;
    Output file = {.heap = args->out->heap};
    bool read = input_read_file(path, LIMIT_VERIFY_BYTES, &file, error);
    output_bin(builder_key(args, key), output_bytes(&file));
    output_free(&file);
    return read || error_prefix(error, "%s: ", key);
}

static bool write_args(const VerifyFlags *flags, Output *out, Error *error) {
    PacketBuilder args = builder_map(out);
    if (flags->start_hash)
        output_string(builder_key(&args, "start_hash"), flags->start_hash);
    if (flags->start_rules > 0)
        output_uint(builder_key(&args, "start_rules"), flags->start_rules);
    if (flags->end_hash)
        output_string(builder_key(&args, "end_hash"), flags->end_hash);
    if (flags->max_ticks > 0)
        output_uint(builder_key(&args, "max_ticks"), flags->max_ticks);
    if (!add_file(&args, "start_snapshot", flags->start_snapshot, error) ||
        !add_list(&args, "allow", flags->allow, error) ||
        !add_list(&args, "contacts", flags->contacts, error))
        return false;
    builder_close(&args);
    return !out->failed || error_out_of_memory(error);
}

// The message starts with an argument, such as "end_hash", which the user knows as "--end-hash".
static bool name_flag_in_error(Error *error) {
    if (error_is_out_of_memory(error))
        return false;
    char *end = error->message + strcspn(error->message, "_:[");
    if (*end == '_')
        *end = '-';
    return error_prefix(error, "--");
}

bool verify_options_from_flags(VerifyOptions *options, const VerifyFlags *flags, Heap *heap,
                               Error *error) {
    Output encoded = {.heap = heap};
    Document document = {0};
    bool read = write_args(flags, &encoded, error) &&
                document_from_msgpack(&document, output_bytes(&encoded), heap, error);
    if (read) {
        Args args = args_open(&document.value, error);
        verify_options_read(options, &args, method_exists, heap);
        read = args_close(&args);
    }
    document_free(&document);
    output_free(&encoded);
    return read || name_flag_in_error(error);
}
