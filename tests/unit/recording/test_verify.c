#include "recording/recorded_room.h"
#include "recording/recover.h"

#include <stdio.h>

static Heap heap;

// A closed match of 30 ticks, with checkpoints, and a push of [1, 7] after tick 20.
static Output record_match(void) {
    RecordedRoom recorded;
    recorded_open(&recorded, (StoreSettings){.checkpoint_ticks = 12, .segment_bytes = 1 << 20});
    recorded_create_room(&recorded);
    recorded_call(&recorded, "sprite.set",
                  "{'sprites': [{'id': 1, 'type': 'static', 'shape': {'box': [9, 1]}},"
                  " {'id': 2, 'type': 'dynamic', 'shape': {'circle': 1}, 'pos': [0, 1.6]}]}");
    recorded_call(&recorded, "sprite.push", "{'id': 2, 'torque': 3, 'at': 28}");
    recorded_tick(&recorded, 20);
    recorded_call(&recorded, "sprite.push", "{'id': 2, 'impulse': [1, 7]}");
    recorded_tick(&recorded, 10);
    assert_true(recorded_close_room(&recorded));
    Bytes file = recorded_file(&recorded, "r.000001.ledge");
    Output copy = {.heap = &heap};
    output_raw(&copy, file.start, file.size);
    recorded_close(&recorded);
    return copy;
}

TEST(an_honest_match_passes_what_it_should) {
    Output match = record_match();
    Bytes file = output_bytes(&match);
    Verdict verdict = verdict_on(file, "{'max_ticks': 30, 'allow': ['sprite.set', 'sprite.push']}");
    assert_true(verdict.ok && verdict.complete && verdict.ticks == 30);

    char hashes[96];
    snprintf(hashes, sizeof hashes, "{'start_hash': '%016llx', 'end_hash': '%016llx'}",
             (unsigned long long)verdict.start_hash, (unsigned long long)verdict.hash);
    assert_true(verdict_on(file, hashes).ok);
    assert_false(verdict_on(file, "{'start_hash': '0123456789abcdef'}").ok);
    assert_false(verdict_on(file, "{'end_hash': '0123456789abcdef'}").ok);
    verdict = verdict_on(file, "{'max_ticks': 29}");
    assert_true(!verdict.ok && verdict.ticks == 29 && !verdict_is_refusal(&verdict));
    verdict = verdict_on(
        file, "{'allow': ['sprite.set', {'method': 'sprite.push', 'fields': ['torque']}]}");
    assert_true(!verdict.ok && verdict.complete && verdict.first_bad_tick == 21);
    assert_contains(verdict.reason.message, "impulse");
    output_free(&match);
}

static void assert_recovers_a_part(Bytes file, size_t sound_at_most, bool torn) {
    Recovered recovered;
    assert_true(recording_recover(file, &heap, BACKEND_PLAIN, &recovered, &(Error){0}));
    assert_true(recovered.sound_bytes <= sound_at_most && recovered.ending == ENDING_OPEN);
    if (recovered.sim) {
        Verdict verdict = verdict_on((Bytes){file.start, recovered.sound_bytes}, "{}");
        assert_true(verdict.ok && verdict.hash == sim_hash(recovered.sim));
        assert_true(recovered.sound_bytes == file.size || recovered.torn == torn);
    }
    sim_destroy(recovered.sim);
}

TEST(no_cut_is_complete) {
    Output match = record_match();
    for (size_t size = 0; size < match.size; size++) {
        Bytes file = {(char *)match.bytes, size};
        Verdict verdict = verdict_on(file, "{}");
        assert_false(verdict.complete || verdict_is_refusal(&verdict));
        assert_recovers_a_part(file, size, true);
    }
    output_free(&match);
}

TEST(no_damaged_byte_goes_unnoticed) {
    Output match = record_match();
    for (size_t at = 0; at < match.size; at++) {
        match.bytes[at] ^= (uint8_t)(1 << at % 8);
        Verdict verdict = verdict_on(output_bytes(&match), "{}");
        assert_false(verdict.ok || verdict.complete || verdict_is_refusal(&verdict));
        assert_recovers_a_part(output_bytes(&match), at, false);
        match.bytes[at] ^= (uint8_t)(1 << at % 8);
    }
    output_raw(&match, "x", 1);
    Verdict lengthened = verdict_on(output_bytes(&match), "{}");
    assert_false(lengthened.ok || lengthened.complete);
    output_free(&match);
}

// Changes a block's unpacked contents, which start `offset` bytes into those of the whole file.
typedef void Tamper(const Block *block, Output *contents, size_t offset, void *context);

// The same file with valid checksums, after tampering. The caller frees it.
static Output forge(const Output *honest, Tamper *tamper, void *context) {
    Output forged = {.heap = &heap};
    Output space = {.heap = &heap};
    Scanner scanner;
    Error error;
    uint64_t chain;
    assert_true(scanner_open(&scanner, output_bytes(honest), &error));
    recording_write_header(&forged, &chain, scanner.rules);
    for (size_t offset = 0; scanner_has_more(&scanner);) {
        Block block;
        Bytes unpacked = {0};
        assert_true(scanner_next(&scanner, &block, &error) &&
                    block_unpack(&block, &space, &unpacked, &error));
        Output contents = {.heap = &heap};
        output_raw(&contents, unpacked.start, unpacked.size);
        tamper(&block, &contents, offset, context);
        block_write(&forged, &chain, NULL, block.kind, block.tick, output_bytes(&contents));
        offset += unpacked.size;
        output_free(&contents);
    }
    output_free(&space);
    return forged;
}

// Adds one to the last byte of `pattern`, wherever a block of that kind holds it.
typedef struct Nudge {
    BlockKind kind;
    Bytes pattern;
} Nudge;

static void nudge(const Block *block, Output *contents, size_t offset, void *context) {
    (void)offset;
    const Nudge *wanted = context;
    size_t size = wanted->pattern.size;
    for (size_t at = 0; block->kind == wanted->kind && at + size <= contents->size; at++)
        if (memcmp(contents->bytes + at, wanted->pattern.start, size) == 0)
            contents->bytes[at + size - 1]++;
    if (block->kind == BLOCK_CHECKPOINT) {
        size_t covered = contents->size - sizeof(uint64_t);
        PUT(contents->bytes + covered, uint64_t, hash_bytes(contents->bytes, covered, 0));
    }
}

TEST(a_changed_input_fails_at_the_tick_that_it_changes) {
    Output match = record_match();
    Output forged = forge(&match, nudge, &(Nudge){BLOCK_LOG, {"\xca\x40\xe0", 3}});
    Verdict verdict = verdict_on(output_bytes(&forged), "{}");
    assert_false(verdict.ok);
    assert_int_equal(verdict.first_bad_tick, 21);
    output_free(&forged);
    output_free(&match);
}

TEST(a_checkpoint_is_checked_even_where_the_hash_cannot_tell) {
    Output match = record_match();
    Output forged = forge(&match, nudge,
                          &(Nudge){BLOCK_CHECKPOINT,
                                   {"\xa2"
                                    "at\x1c",
                                    4}});
    Verdict verdict = verdict_on(output_bytes(&forged), "{}");
    assert_false(verdict.ok);
    assert_int_equal(verdict.first_bad_tick, 12);
    assert_contains(verdict.reason.message, "checkpoint");
    output_free(&forged);
    output_free(&match);
}

static void flip(const Block *block, Output *contents, size_t offset, void *context) {
    (void)block;
    size_t *target = context;
    if (*target >= offset && *target < offset + contents->size) {
        contents->bytes[*target - offset] ^= (uint8_t)(1 << *target % 8);
        *target = SIZE_MAX;
    }
}

TEST(no_change_behind_valid_checksums_passes_with_another_outcome) {
    Output match = record_match();
    Verdict honest = verdict_on(output_bytes(&match), "{}");
    for (size_t at = 0, target = SIZE_MAX; target == SIZE_MAX; at++) {
        target = at;
        Output forged = forge(&match, flip, &target);
        Verdict verdict = verdict_on(output_bytes(&forged), "{}");
        assert_true(!verdict.ok || (verdict.hash == honest.hash && verdict.ticks == honest.ticks));
        Recovered recovered;
        recording_recover(output_bytes(&forged), &heap, BACKEND_PLAIN, &recovered, &(Error){0});
        sim_destroy(recovered.sim);
        output_free(&forged);
    }
    output_free(&match);
    assert_int_equal(heap.used_bytes, 0);
}

TEST(a_block_may_not_unpack_to_far_more_than_it_is) {
    enum {
        SIZE = 32 << 20,
        SIZE_OFFSET = 13,
        CHECK_OFFSET = 17,
        HEAD_BYTES = 21
    };
    Output file = {.heap = &heap};
    uint64_t chain;
    recording_write_header(&file, &chain, RULES_NEWEST);
    uint64_t seed = chain;
    block_write(&file, &chain, NULL, BLOCK_OPENING, 0, bytes_of("small"));
    uint8_t *head = file.bytes + RECORDING_HEADER_BYTES;
    PUT(head + SIZE_OFFSET, uint32_t, SIZE);
    PUT(head + CHECK_OFFSET, uint32_t, (uint32_t)hash_bytes(head, CHECK_OFFSET, seed));
    PUT(head + HEAD_BYTES + 5, uint64_t, hash_bytes(head, HEAD_BYTES + 5, seed));
    Verdict verdict = verdict_on(output_bytes(&file), "{}");
    assert_contains(verdict.reason.message, "would unpack to too much");
    output_free(&file);
}

TEST(unknown_rules_are_refused_and_not_judged) {
    Output file = {.heap = &heap};
    recording_write_header(&file, &(uint64_t){0}, RULES_NEWEST + 1);
    Verdict verdict = verdict_on(output_bytes(&file), "{}");
    assert_true(verdict_is_refusal(&verdict) && verdict.reason.code == ERROR_STATE);
    output_free(&file);
}

TEST(lack_of_memory_is_no_verdict) {
    Output match = record_match();
    VerifyOptions options = {.max_ticks = LIMIT_VERIFY_TICKS};
    Verification verification = {0};
    for (size_t nth = 1; !verification.verdict.ok; nth++) {
        Heap scarce = {.failing_allocation = nth};
        verification_start(&verification, output_bytes(&match), &options, &scarce, BACKEND_PLAIN);
        while (!verification.finished)
            verification_step(&verification);
        assert_true(verification.verdict.ok || verdict_is_refusal(&verification.verdict));
        verification_free(&verification);
        assert_int_equal(scarce.used_bytes, 0);
    }
    output_free(&match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_honest_match_passes_what_it_should),
        cmocka_unit_test(no_cut_is_complete),
        cmocka_unit_test(no_damaged_byte_goes_unnoticed),
        cmocka_unit_test(a_changed_input_fails_at_the_tick_that_it_changes),
        cmocka_unit_test(a_checkpoint_is_checked_even_where_the_hash_cannot_tell),
        cmocka_unit_test(no_change_behind_valid_checksums_passes_with_another_outcome),
        cmocka_unit_test(a_block_may_not_unpack_to_far_more_than_it_is),
        cmocka_unit_test(unknown_rules_are_refused_and_not_judged),
        cmocka_unit_test(lack_of_memory_is_no_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
