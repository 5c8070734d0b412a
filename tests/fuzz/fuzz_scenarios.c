// Scenarios. The input is a file. Its patterns are then matched against themselves and the file.
#include "fuzz.h"

#include "cli/pattern.h"
#include "cli/scenario.h"

static void match_patterns(const Scenario *scenario) {
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const Step *step = &scenario->steps.items[i];
        for (Expectation kind = 0; kind < EXPECT_COUNT; kind++) {
            const Value *pattern = step->expected[kind];
            if (!pattern)
                continue;
            pattern_match(pattern, pattern, step->tolerance, &(Mismatch){0});
            pattern_match(pattern, &scenario->document.value, step->tolerance, &(Mismatch){0});
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    Scenario scenario;
    Error error;
    if (scenario_read(&scenario, (Bytes){(const char *)data, size}, &heap, &error))
        match_patterns(&scenario);
    else
        check_error(&error);
    scenario_free(&scenario);
    assert(heap.used_bytes == 0);
    return 0;
}
