#include "sim/snapshot/snapshot.h"
#include "cli/input.h"
#include "cli/lookup.h"
#include "cli/remote.h"
#include "cli/subcommands.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Settings {
    RemoteSettings remote;
} Settings;

// With the two arguments swapped or one forgotten, it could otherwise replace a level's source.
static bool check_replaceable(const char *path, Error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0 || (S_ISREG(facts.st_mode) && facts.st_size == 0))
        return true;
    char start[16];
    FILE *file = S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    return snapshot_has_magic((Bytes){start, size}) ||
           error_set(error, ERROR_EXISTS, "will not replace %s, which is not a snapshot", path);
}

// A failure leaves the old file as it was.
static bool replace_file(const char *path, Bytes bytes, Error *error) {
    char partial[PATH_MAX + 32];
    snprintf(partial, sizeof partial, "%s.%d.partial", path, getpid());
    FILE *file = fopen(partial, "wbx");
    if (!file)
        return error_set(error, ERROR_UNAVAILABLE, "%s: %s", path, strerror(errno));
    bool written = fwrite(bytes.start, 1, bytes.size, file) == bytes.size;
    if (fclose(file) == 0 && written && rename(partial, path) == 0)
        return true;
    error_write(error, ERROR_UNAVAILABLE, "%s: %s", path, strerror(errno));
    remove(partial);
    return false;
}

static bool save(const char *path, const Value *result, Heap *heap, Error *error) {
    Bytes snapshot = text_or_empty(lookup_field(result, "snapshot"));
    Output text = {.heap = heap};
    if (strcmp(path, "-") == 0) {
        output_raw(&text, snapshot.start, snapshot.size);
    } else if (check_replaceable(path, error) && replace_file(path, snapshot, error)) {
        const Value *tick = lookup_field(result, "tick");
        output_format(&text, "%s: tick %llu, hash %s\n", path,
                      (unsigned long long)(tick ? tick->via.u64 : 0),
                      bytes_excerpt(text_or_empty(lookup_field(result, "hash"))).text);
    } else {
        return false;
    }
    return print_text(stdout, &text, error);
}

static ExitStatus run_snapshot(void *context, Operands operands) {
    const Settings *settings = context;
    Heap heap = {0};
    Output args = {.heap = &heap};
    output_map(&args, 1);
    output_string(&args, "room");
    output_string(&args, operands.items[0]);
    Remote remote;
    Received reply;
    Error error;
    bool answered = remote_open(&remote, &settings->remote, &heap, &error) &&
                    remote_call(&remote, "room.snapshot", output_bytes(&args), &reply, &error);
    remote_close(&remote);
    output_free(&args);
    if (!answered)
        return report_remote_error(&error);
    ExitStatus status = EXIT_OK;
    if (reply.refusal.code != ERROR_NONE)
        status = report_refusal(&reply.refusal);
    else if (!save(operands.items[1], reply.body, &heap, &error))
        status = report_error(EXIT_BAD_USAGE, "%s", error.message);
    document_free(&reply.document);
    return status;
}

static const Option OPTIONS[] = {
    REMOTE_OPTIONS(Settings),
    TIMEOUT_OPTION(Settings, NULL),
    {0},
};

const Subcommand SNAPSHOT_SUBCOMMAND = {
    .name = "snapshot",
    .operands = "ROOM FILE",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Save a room's snapshot in a file, for inspect, diff or verify --start-snapshot.",
    .options = OPTIONS,
    .settings_bytes = sizeof(Settings),
    .run = run_snapshot,
};
