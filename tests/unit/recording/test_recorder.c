#include "recording/recorded_room.h"
#include "room/room_due.h"

#define FIRST_FILE "r.000001.ledge"

static const StoreSettings USUAL = {.checkpoint_ticks = 1200, .segment_bytes = 32 << 20};
static const StoreSettings CRAMPED = {.checkpoint_ticks = 8, .segment_bytes = 6 << 10};

static void assert_every_file_verifies(RecordedRoom *recorded) {
    for (size_t i = 0; i < recorded->disk.files.count; i++) {
        const MemoryFile *file = &recorded->disk.files.items[i];
        if (!file->name[0] || strchr(file->name, '~'))
            continue;
        Verdict verdict = verdict_on(output_bytes(&file->bytes), "{}");
        if (!verdict.ok)
            fail_msg("%s: %s", file->name, verdict.reason.message);
    }
}

TEST(a_change_reaches_the_disk_within_half_a_second_even_in_a_pause) {
    RecordedRoom recorded;
    recorded_open(&recorded, USUAL);
    recorded_create_playground(&recorded);
    uint64_t hash = sim_hash(recorded.room->sim);
    assert_int_equal(room_due_ns(recorded.room), recorded.now_ns + NS_PER_SECOND / 2);
    recorded.now_ns += NS_PER_SECOND / 2;
    room_run_due(recorded.room, recorded.now_ns);
    assert_int_equal(room_due_ns(recorded.room), TIME_NEVER);
    recorded_settle(&recorded);
    recorded_crash(&recorded);
    memory_disk_lose_power(&recorded.disk, &(Random){0});
    recorded_restart(&recorded);
    assert_int_equal(sim_hash(recorded.room->sim), hash);
    recorded_close(&recorded);
}

static int count_checkpoints(RecordedRoom *recorded) {
    assert_true(recorded_sync(recorded));
    Scanner scanner;
    Bytes file = recorded_file(recorded, recorder_file(recorded->room->recorder)->text);
    assert_true(scanner_open(&scanner, file, &(Error){0}));
    int count = 0;
    for (Block block; scanner_has_more(&scanner); count += block.kind == BLOCK_CHECKPOINT)
        assert_true(scanner_next(&scanner, &block, &(Error){0}));
    return count;
}

TEST(a_second_of_work_brings_a_checkpoint_however_few_the_ticks) {
    RecordedRoom recorded;
    recorded_open(&recorded, (StoreSettings){.checkpoint_ticks = 1200, .segment_bytes = 1 << 20});
    recorded_create_playground(&recorded);
    for (int tick = 1; tick <= 7; tick++) {
        must_tick(recorded.room->sim, 1);
        recorder_add_tick(recorded.room->recorder, 400 * NS_PER_MS);
        assert_int_equal(count_checkpoints(&recorded), tick / 3);
    }
    recorded_close(&recorded);
}

// Plays on from a synced state, and then loses power. Returns how many states it went through.
static size_t play_until_power_fails(RecordedRoom *recorded, Random *random, uint64_t *hashes) {
    size_t count = 0;
    hashes[count++] = sim_hash(recorded->room->sim);
    for (uint32_t turns = random_below(random, 60); turns > 0; turns--) {
        recorded_play(recorded, random);
        if (random_below(random, 30) == 0 && recorded_sync(recorded))
            count = 0;
        hashes[count++] = sim_hash(recorded->room->sim);
        recorded_run_tasks(recorded, random_below(random, 4) == 0);
    }
    recorded_crash(recorded);
    memory_disk_lose_power(&recorded->disk, random);
    return count;
}

TEST(power_cuts_lose_nothing_that_was_synced) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        Random random = {seed, 0};
        RecordedRoom recorded;
        recorded_open(&recorded, CRAMPED);
        recorded_create_playground(&recorded);
        for (int cut = 0; cut < 5; cut++) {
            assert_true(recorded_sync(&recorded));
            uint64_t hashes[64];
            size_t count = play_until_power_fails(&recorded, &random, hashes);
            recorded_restart(&recorded);
            assert_non_null(recorded.room);
            while (count > 0 && hashes[count - 1] != sim_hash(recorded.room->sim))
                count--;
            if (count == 0)
                fail_msg("seed %d, cut %d: it came back in a state that it was never in", (int)seed,
                         cut);
        }
        assert_true(recorded_close_room(&recorded));
        assert_every_file_verifies(&recorded);
        recorded_restart(&recorded);
        assert_null(recorded.room);
        recorded_close(&recorded);
    }
}

// Returns whether the disk reached the operation that fails.
static bool play_on_a_failing_disk(size_t first, size_t last) {
    Random random = {7, 0};
    RecordedRoom recorded;
    recorded_open(&recorded, CRAMPED);
    recorded.disk.first_failing = first;
    recorded.disk.last_failing = last;
    recorded_create_playground(&recorded);
    uint64_t synced_tick = 0;
    bool all_synced = true;
    for (int turn = 1; turn <= 90; turn++) {
        recorded_play(&recorded, &random);
        if (turn % 15 != 0)
            continue;
        if (recorded_sync(&recorded))
            synced_tick = sim_now(recorded.room->sim);
        else
            all_synced = false;
    }
    bool reached = recorded.disk.operations >= first;
    assert_int_equal(recorded.metrics.values[METRIC_RECORDING_FAILURES] > 0, reached);
    assert_true(reached || all_synced);
    assert_true(last != SIZE_MAX || all_synced != reached);
    recorded_crash(&recorded);
    memory_disk_lose_power(&recorded.disk, &random);
    recorded_restart(&recorded);
    assert_true(synced_tick == 0 || (recorded.room && sim_now(recorded.room->sim) >= synced_tick));
    assert_every_file_verifies(&recorded);
    recorded_close(&recorded);
    return reached;
}

TEST(any_write_may_fail_once_or_for_good) {
    size_t nth = 1;
    while (play_on_a_failing_disk(nth, nth) && play_on_a_failing_disk(nth, SIZE_MAX))
        nth++;
    assert_true(nth > 20);
}

TEST(any_allocation_of_the_recorder_may_fail) {
    for (size_t nth = 1;; nth++) {
        Heap scarce = {0};
        RecordedRoom recorded;
        recorded_open(&recorded, CRAMPED);
        recorded.store.heap = recorded.store.block_space.heap = &scarce;
        recorded_create_room(&recorded);
        scarce.failing_allocation = scarce.allocations + nth;
        recorded_call(&recorded, PLAYGROUND[1].method, PLAYGROUND[1].args);
        recorded_tick(&recorded, 60);
        uint64_t hash = sim_hash(recorded.room->sim);
        bool synced = recorded_sync(&recorded);
        bool reached = scarce.allocations >= scarce.failing_allocation;
        scarce.failing_allocation = 0;
        recorded_crash(&recorded);
        recorded_restart(&recorded);
        assert_true(!synced || sim_hash(recorded.room->sim) == hash);
        assert_every_file_verifies(&recorded);
        recorded_close(&recorded);
        assert_int_equal(scarce.used_bytes, 0);
        if (!reached)
            break;
    }
}

TEST(recording_starts_again_once_the_disk_is_back) {
    RecordedRoom recorded;
    recorded_open(&recorded, USUAL);
    recorded_create_playground(&recorded);
    assert_true(recorded_sync(&recorded));
    recorded.disk.first_failing = recorded.disk.last_failing = recorded.disk.operations + 1;
    recorded_tick(&recorded, 5);
    assert_false(recorded_sync(&recorded));
    assert_contains(recorded.last_error, "no space left");
    assert_non_null(recorder_failure(recorded.room->recorder));
    recorded_tick(&recorded, 5);
    assert_false(recorded_sync(&recorded));
    recorded.now_ns += 30 * (int64_t)NS_PER_SECOND;
    assert_true(recorded_sync(&recorded));
    assert_true(recorded_close_room(&recorded));
    assert_false(verdict_on(recorded_file(&recorded, FIRST_FILE), "{}").complete);
    assert_every_file_verifies(&recorded);
    recorded_close(&recorded);
}

TEST(a_long_match_is_split_into_files_that_join_up) {
    RecordedRoom recorded;
    recorded_open(&recorded, CRAMPED);
    recorded_create_playground(&recorded);
    recorded_tick(&recorded, 200);
    assert_true(recorded_close_room(&recorded));
    size_t count = recorded.disk.files.count;
    assert_true(count > 3);
    Verdict last = {0};
    uint64_t ticks = 0;
    for (size_t i = 0; i < count; i++) {
        Bytes file = output_bytes(&recorded.disk.files.items[i].bytes);
        Verdict verdict = verdict_on(file, "{}");
        assert_true(verdict.ok && verdict.complete == (i + 1 == count));
        assert_true(i == 0 || verdict.start_hash == last.hash);
        assert_true(file.size < 2 * CRAMPED.segment_bytes);
        ticks += verdict.ticks;
        last = verdict;
    }
    assert_int_equal(ticks, 200);
    recorded_close(&recorded);
}

TEST(damage_is_set_aside_and_the_room_comes_back_from_before_it) {
    RecordedRoom recorded;
    recorded_open(&recorded, USUAL);
    recorded_create_playground(&recorded);
    recorded_tick(&recorded, 5);
    assert_true(recorded_sync(&recorded));
    size_t sound = recorded_file(&recorded, FIRST_FILE).size;
    recorded_tick(&recorded, 50);
    assert_true(recorded_sync(&recorded));
    recorded_crash(&recorded);
    size_t whole = recorded_file(&recorded, FIRST_FILE).size;
    recorded.disk.files.items[0].bytes.bytes[sound + 40] ^= 1;
    recorded_restart(&recorded);
    assert_int_equal(sim_now(recorded.room->sim), 5);
    assert_int_equal(recorded_file(&recorded, FIRST_FILE).size, sound);
    const MemoryFile *copy = &recorded.disk.files.items[1];
    assert_int_equal(copy->bytes.size, whole);
    assert_contains(recorded.last_error, copy->name);
    recorded_close(&recorded);
}

TEST(retention_deletes_only_sealed_files_and_the_oldest_first) {
    enum {
        DAY_S = 86400
    };
    RecordedRoom recorded;
    StoreSettings settings = USUAL;
    settings.keep_days = 1;
    recorded_open(&recorded, settings);
    for (int i = 0; i < 4; i++) {
        recorded_create_playground(&recorded);
        assert_true(i < 3 ? recorded_close_room(&recorded) : recorded_sync(&recorded));
    }
    recorded.store.settings.keep_bytes = 3 * recorded_file(&recorded, FIRST_FILE).size;
    recorded_settle(&recorded);
    assert_int_equal(memory_disk_count(&recorded.disk), 3);
    assert_null(memory_disk_find(&recorded.disk, FIRST_FILE));
    recorded.disk.now_s += DAY_S + 1;
    recorded.now_ns += (int64_t)DAY_S * NS_PER_SECOND;
    recorded_settle(&recorded);
    assert_int_equal(memory_disk_count(&recorded.disk), 1);
    assert_non_null(memory_disk_find(&recorded.disk, "r.000004.ledge"));
    recorded_close(&recorded);
}

TEST(an_idle_hour_is_small) {
    RecordedRoom recorded;
    recorded_open(&recorded, USUAL);
    recorded_create_room(&recorded);
    recorded_call(&recorded, "sprite.set", "{'sprites': [{'id': 1, 'shape': {'circle': 1}}]}");
    recorded_tick(&recorded, 60 * 3600);
    assert_true(recorded_close_room(&recorded));
    assert_in_range(recorded_file(&recorded, FIRST_FILE).size, 60 * 3600 * 8, 2500000);
    recorded_close(&recorded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_of_work_brings_a_checkpoint_however_few_the_ticks),
        cmocka_unit_test(a_change_reaches_the_disk_within_half_a_second_even_in_a_pause),
        cmocka_unit_test(power_cuts_lose_nothing_that_was_synced),
        cmocka_unit_test(any_write_may_fail_once_or_for_good),
        cmocka_unit_test(any_allocation_of_the_recorder_may_fail),
        cmocka_unit_test(recording_starts_again_once_the_disk_is_back),
        cmocka_unit_test(a_long_match_is_split_into_files_that_join_up),
        cmocka_unit_test(damage_is_set_aside_and_the_room_comes_back_from_before_it),
        cmocka_unit_test(retention_deletes_only_sealed_files_and_the_oldest_first),
        cmocka_unit_test(an_idle_hour_is_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
