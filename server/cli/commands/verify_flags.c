// The flags go through the reader of recording.verify's arguments, and so mean the same.
#include "cli/commands/verify_flags.h"

#include "cli/commands/recording_io.h"
#include "cli/json_argument.h"
#include "room/packet.h"
#include "rpc/json/json.h"
#include "rpc/methods.h"
#include "sim/snapshot/snapshot.h"

// Each time that the flag is given adds to the list.
static bool add_list(PacketBuilder *args, const char *key, const TextList *given, Error *error) {
    if (given->count == 0)
        return true;
    size_t list = output_open_array(builder_key(args, key));
    size_t count = 0;
    for (size_t i = 0; i < given->count; i++)
        if (!json_argument_read_items(given->items[i], args->out, &count, error))
            return error_prefix(error, "%s: ", key);
    output_close(args->out, list, count);
    return true;
}

// Otherwise the operator's mistake would pass for a verdict on each recording.
static bool check_snapshot(Bytes snapshot, Heap *heap, Error *error) {
    Sim *sim = snapshot_read(snapshot, heap, backend_fastest(), error);
    if (!sim)
        return false;
    sim_destroy(sim);
    return true;
}

static bool add_snapshot(PacketBuilder *args, const char *key, const char *path, Error *error) {
    if (!path)
        return true;
    Output file = {.heap = args->out->heap};
    FileKind kind;
    bool read = state_file_load(path, &file, &kind, error) &&
                (kind == FILE_SNAPSHOT ||
                 error_set(error, ERROR_INVALID, "%s: it is a recording, not a snapshot", path)) &&
                check_snapshot(output_bytes(&file), file.heap, error);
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
    if (!add_snapshot(&args, "start_snapshot", flags->start_snapshot, error) ||
        !add_list(&args, "allow", &flags->allow, error) ||
        !add_list(&args, "contacts", &flags->contacts, error))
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
