// What a script adds to a room: reading and running eight players' inputs, and a tick handler.
#include "bench.h"
#include "engines/ledge.h"

enum {
    TURNS = 30, // of a second each, in which the two rooms alternate
    PLAYERS = 8,
};

static double time_second_ms(Sim *sim, const Document *inputs, size_t input_count) {
    double start_ms = bench_now_ms();
    for (int tick = 0; tick < SCENE_RATE; tick++) {
        for (size_t i = 0; i < input_count; i++)
            ledge_apply(sim, COMMAND_INPUT_SEND, &inputs[i].value);
        Error error;
        if (!sim_tick(sim, &error))
            bench_fail("%s", error.message);
        if (sim_notices(sim)->count > 0)
            bench_fail("%s", sim_notices(sim)->items[0].error.message);
    }
    return bench_now_ms() - start_ms;
}

void measure_script(char **arguments) {
    Scene scene = scene_read(arguments[0]);
    Ledge *ledge = ledge_create(&scene);
    Heap *heap = &ledge->heap;
    Sim *bare = ledge_sim(ledge, &scene, heap);
    Sim *scripted = ledge_sim(ledge, &scene, heap);
    Document script = ledge_parse(bytes_of(arguments[1]), heap);
    size_t bytes_before = heap->used_bytes;
    double start_ms = bench_now_ms();
    ledge_apply(scripted, COMMAND_SCRIPT_SET, &script.value);
    bench_print("load_ms", bench_now_ms() - start_ms);
    bench_print("script_bytes", (double)(heap->used_bytes - bytes_before));

    Document inputs[PLAYERS];
    for (int i = 0; i < PLAYERS; i++) {
        Output text = {.heap = heap};
        output_format(&text,
                      "{\"player\": %d, \"name\": \"steer\", \"args\": {\"x\": %g, \"y\": 0.5}}",
                      i + 1, 0.1 * (i - 4));
        inputs[i] = ledge_parse(output_bytes(&text), heap);
        output_free(&text);
    }
    double bare_ms = 0;
    double scripted_ms = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        bare_ms += time_second_ms(bare, inputs, 0);
        scripted_ms += time_second_ms(scripted, inputs, PLAYERS);
    }
    bench_print("bare_ms", bare_ms / (TURNS * SCENE_RATE));
    bench_print("scripted_ms", scripted_ms / (TURNS * SCENE_RATE));
    bench_print("ratio", scripted_ms / bare_ms);

    for (int i = 0; i < PLAYERS; i++)
        document_free(&inputs[i]);
    document_free(&script);
    sim_destroy(bare);
    sim_destroy(scripted);
    ledge_destroy(ledge);
    scene_free(&scene);
}
