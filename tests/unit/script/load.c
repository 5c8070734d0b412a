#include "script/load.h"

static Heap test_heap;

typedef struct PrintingHost {
    ScriptHost host;
    Output *printed;
} PrintingHost;

static bool gather(ScriptHost *host, Bytes text, Error *error __attribute__((unused))) {
    Output *printed = CONTAINER_OF(host, PrintingHost, host)->printed;
    output_raw(printed, text.start, text.size);
    output_raw(printed, "\n", 1);
    return true;
}

Loaded load_body(const char *body, CpuClock *clock) {
    Heap heap = {0};
    Loaded loaded = {.printed.heap = &test_heap};
    Output text = {.heap = &heap};
    output_format(&text, "%s\nreturn {}", body);
    Blob *source = blob_create(&heap, text.bytes, text.size);
    Script *script = script_create(&heap, source);
    PrintingHost host = {{.budget = {SCRIPT_WORK, clock}, .print = gather}, &loaded.printed};
    loaded.succeeded = script_load(script, &host.host, &loaded.error);
    output_raw(&loaded.printed, "", 1);
    script_release(script);
    blob_release(source);
    output_free(&text);
    assert_int_equal(heap.used_bytes, 0);
    return loaded;
}

void assert_prints(const char *body, const char *line) {
    Loaded loaded = load_body(body, NULL);
    if (!loaded.succeeded)
        fail_msg("%s: %s", body, loaded.error.message);
    assert_true(loaded.printed.size >= 2);
    loaded.printed.bytes[loaded.printed.size - 2] = '\0';
    assert_string_equal((const char *)loaded.printed.bytes, line);
    output_free(&loaded.printed);
}

void assert_fails(const char *body, ErrorCode code, const char *part) {
    Loaded loaded = load_body(body, NULL);
    if (loaded.succeeded || loaded.error.code != code || !strstr(loaded.error.message, part))
        fail_msg("%s: %s", body, loaded.succeeded ? "runs" : loaded.error.message);
    output_free(&loaded.printed);
}
