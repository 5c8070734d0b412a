// Scenarios, and JSON as people save it, which `ledge call` takes too. The input is a file.
#include "fuzz.h"

#include "cli/scenario/negations.h"
#include "cli/scenario/pattern.h"
#include "cli/scenario/saved_results.h"
#include "cli/scenario/scenario.h"
#include "cli/scenario/scenario_analysis.h"

enum {
    MAX_PATTERNS = 32,
};

static void check_json_reads_back(const Value *value, Heap *heap) {
    Output first = {.heap = heap};
    Output second = {.heap = heap};
    Document document;
    Error error;
    json_write(&first, value);
    if (document_from_json(&document, output_bytes(&first), heap, &error)) {
        json_write(&second, &document.value);
        assert(first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0);
        document_free(&document);
    } else {
        assert(error_is_out_of_memory(&error));
    }
    output_free(&first);
    output_free(&second);
}

// As if a step had saved the whole file.
static void fill_in_references(const Value *file, Heap *heap) {
    const SavedResults saved = {.items = &(SavedResult){bytes_of("file"), .result = file},
                                .count = 1};
    Output filled = {.heap = heap};
    saved_results_fill_in(&saved, file, &filled, &(Error){0});
    output_free(&filled);
}

// Each pattern serves as a value too.
static void match_patterns(const Scenario *scenario, Heap *heap) {
    const Value *values[MAX_PATTERNS] = {&scenario->document.value};
    size_t count = 1;
    for (size_t i = 0; i < scenario->steps.count; i++)
        for (Expectation kind = 0; kind < EXPECT_COUNT && count < MAX_PATTERNS; kind++)
            if (scenario->steps.items[i].expected[kind])
                values[count++] = scenario->steps.items[i].expected[kind];
    U32Array ids = {0};
    NegationCheck check = {scenario, scenario_list_sprite_ids(scenario, heap, &ids) ? &ids : NULL,
                           heap};
    for (size_t pattern = 1; pattern < count; pattern++) {
        for (size_t actual = 0; actual < count; actual++) {
            pattern_match(values[pattern], values[actual], 0.001, &(Mismatch){0});
            negations_check(&check, values[pattern], values[actual],
                            (PatternSubject)(actual % SUBJECT_CHANGE), &(Error){0});
        }
        pattern_could_match(&check, values[pattern], SUBJECT_CHANGE, &(Error){0});
    }
    array_free(&ids);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    Scenario scenario;
    Error error;
    if (scenario_read(&scenario, (Bytes){(const char *)data, size}, NULL, &heap, &error))
        match_patterns(&scenario, &heap);
    else
        check_error(&error);
    check_json_reads_back(&scenario.document.value, &heap);
    fill_in_references(&scenario.document.value, &heap);
    scenario_free(&scenario);
    assert(heap.used_bytes == 0);
    return 0;
}
