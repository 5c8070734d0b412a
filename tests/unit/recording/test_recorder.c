#include "recording/recorded_room.h"

#define FIRST_FILE "r.000001.ledge"

static const ArchiveSettings USUAL = {.checkpoint_ticks = 1200, .segment_bytes = 32 << 20};
static const ArchiveSettings CRAMPED = {.checkpoint_ticks = 8, .segment_bytes = 6 << 10};

static void assert_every_file_verifies(Studio *studio) {
    for (size_t i = 0; i < studio->disk.files.count; i++) {
        const MemoryFile *file = &studio->disk.files.items[i];
        if (!file->name[0] || strchr(file->name, '~'))
            continue;
        Verdict verdict = verdict_on(output_bytes(&file->bytes), "{}");
        if (!verdict.ok)
            fail_msg("%s: %s", file->name, verdict.reason.message);
    }
}

TEST(a_change_reaches_the_disk_within_half_a_second_even_in_a_pause) {
    Studio studio;
    studio_open(&studio, USUAL);
    studio_create_playground(&studio);
    uint64_t hash = sim_hash(studio.room->sim);
    assert_int_equal(venue_deadline_ns(&studio.venue), studio.now_ns + NS_PER_SECOND / 2);
    studio.now_ns += NS_PER_SECOND / 2;
    venue_run_ticks(&studio.venue, studio.now_ns);
    assert_int_equal(venue_deadline_ns(&studio.venue), TIME_NEVER);
    studio_settle(&studio);
    studio_crash(&studio);
    memory_disk_lose_power(&studio.disk, &(Random){0});
    studio_restart(&studio);
    assert_int_equal(sim_hash(studio.room->sim), hash);
    studio_close(&studio);
}

// Plays on from a synced state, and then loses power. Returns how many states it went through.
static size_t play_until_power_fails(Studio *studio, Random *random, uint64_t *hashes) {
    size_t count = 0;
    hashes[count++] = sim_hash(studio->room->sim);
    for (uint32_t turns = random_below(random, 60); turns > 0; turns--) {
        studio_play(studio, random);
        if (random_below(random, 30) == 0 && studio_sync(studio))
            count = 0;
        hashes[count++] = sim_hash(studio->room->sim);
        studio_run_chores(studio, random_below(random, 4) == 0);
    }
    studio_crash(studio);
    memory_disk_lose_power(&studio->disk, random);
    return count;
}

TEST(power_cuts_lose_nothing_that_was_synced) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        Random random = {seed, 0};
        Studio studio;
        studio_open(&studio, CRAMPED);
        studio_create_playground(&studio);
        for (int cut = 0; cut < 5; cut++) {
            assert_true(studio_sync(&studio));
            uint64_t hashes[64];
            size_t count = play_until_power_fails(&studio, &random, hashes);
            studio_restart(&studio);
            assert_non_null(studio.room);
            while (count > 0 && hashes[count - 1] != sim_hash(studio.room->sim))
                count--;
            if (count == 0)
                fail_msg("seed %d, cut %d: it came back in a state that it was never in", (int)seed,
                         cut);
        }
        assert_true(studio_close_room(&studio));
        assert_every_file_verifies(&studio);
        studio_restart(&studio);
        assert_null(studio.room);
        studio_close(&studio);
    }
}

// Returns whether the disk reached the operation that fails.
static bool play_on_a_failing_disk(size_t first, size_t last) {
    Random random = {7, 0};
    Studio studio;
    studio_open(&studio, CRAMPED);
    studio.disk.first_failing = first;
    studio.disk.last_failing = last;
    studio_create_playground(&studio);
    uint64_t synced_tick = 0;
    bool all_synced = true;
    for (int turn = 1; turn <= 90; turn++) {
        studio_play(&studio, &random);
        if (turn % 15 != 0)
            continue;
        if (studio_sync(&studio))
            synced_tick = sim_now(studio.room->sim);
        else
            all_synced = false;
    }
    bool reached = studio.disk.operations >= first;
    assert_int_equal(studio.venue.metrics.values[METRIC_RECORDING_FAILURES] > 0, reached);
    assert_true(reached || all_synced);
    assert_true(last != SIZE_MAX || all_synced != reached);
    studio_crash(&studio);
    memory_disk_lose_power(&studio.disk, &random);
    studio_restart(&studio);
    assert_true(synced_tick == 0 || (studio.room && sim_now(studio.room->sim) >= synced_tick));
    assert_every_file_verifies(&studio);
    studio_close(&studio);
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
        Studio studio;
        studio_open(&studio, CRAMPED);
        studio.archive.heap = studio.archive.block_space.heap = &scarce;
        studio_create_room(&studio);
        scarce.failing_allocation = scarce.allocations + nth;
        studio_call(&studio, PLAYGROUND[1].method, PLAYGROUND[1].args);
        studio_tick(&studio, 60);
        uint64_t hash = sim_hash(studio.room->sim);
        bool synced = studio_sync(&studio);
        bool reached = scarce.allocations >= scarce.failing_allocation;
        scarce.failing_allocation = 0;
        studio_crash(&studio);
        studio_restart(&studio);
        assert_true(!synced || sim_hash(studio.room->sim) == hash);
        assert_every_file_verifies(&studio);
        studio_close(&studio);
        assert_int_equal(scarce.used_bytes, 0);
        if (!reached)
            break;
    }
}

TEST(recording_starts_again_once_the_disk_is_back) {
    Studio studio;
    studio_open(&studio, USUAL);
    studio_create_playground(&studio);
    assert_true(studio_sync(&studio));
    studio.disk.first_failing = studio.disk.last_failing = studio.disk.operations + 1;
    studio_tick(&studio, 5);
    assert_false(studio_sync(&studio));
    assert_contains(studio.last_error, "no space left");
    assert_non_null(recorder_failure(studio.room->recorder));
    studio_tick(&studio, 5);
    assert_false(studio_sync(&studio));
    studio.now_ns += 30 * (int64_t)NS_PER_SECOND;
    assert_true(studio_sync(&studio));
    assert_true(studio_close_room(&studio));
    assert_false(verdict_on(studio_file(&studio, FIRST_FILE), "{}").complete);
    assert_every_file_verifies(&studio);
    studio_close(&studio);
}

TEST(a_long_match_is_split_into_files_that_join_up) {
    Studio studio;
    studio_open(&studio, CRAMPED);
    studio_create_playground(&studio);
    studio_tick(&studio, 200);
    assert_true(studio_close_room(&studio));
    size_t count = studio.disk.files.count;
    assert_true(count > 3);
    Verdict last = {0};
    uint64_t ticks = 0;
    for (size_t i = 0; i < count; i++) {
        Bytes file = output_bytes(&studio.disk.files.items[i].bytes);
        Verdict verdict = verdict_on(file, "{}");
        assert_true(verdict.ok && verdict.complete == (i + 1 == count));
        assert_true(i == 0 || verdict.start_hash == last.hash);
        assert_true(file.size < 2 * CRAMPED.segment_bytes);
        ticks += verdict.ticks;
        last = verdict;
    }
    assert_int_equal(ticks, 200);
    studio_close(&studio);
}

TEST(damage_is_set_aside_and_the_room_comes_back_from_before_it) {
    Studio studio;
    studio_open(&studio, USUAL);
    studio_create_playground(&studio);
    studio_tick(&studio, 5);
    assert_true(studio_sync(&studio));
    size_t sound = studio_file(&studio, FIRST_FILE).size;
    studio_tick(&studio, 50);
    assert_true(studio_sync(&studio));
    studio_crash(&studio);
    size_t whole = studio_file(&studio, FIRST_FILE).size;
    studio.disk.files.items[0].bytes.bytes[sound + 40] ^= 1;
    studio_restart(&studio);
    assert_int_equal(sim_now(studio.room->sim), 5);
    assert_int_equal(studio_file(&studio, FIRST_FILE).size, sound);
    const MemoryFile *copy = &studio.disk.files.items[1];
    assert_int_equal(copy->bytes.size, whole);
    assert_contains(studio.last_error, copy->name);
    studio_close(&studio);
}

TEST(retention_deletes_only_sealed_files_and_the_oldest_first) {
    enum {
        DAY_S = 86400
    };
    Studio studio;
    ArchiveSettings settings = USUAL;
    settings.keep_days = 1;
    studio_open(&studio, settings);
    for (int i = 0; i < 4; i++) {
        studio_create_playground(&studio);
        assert_true(i < 3 ? studio_close_room(&studio) : studio_sync(&studio));
    }
    studio.archive.settings.keep_bytes = 3 * studio_file(&studio, FIRST_FILE).size;
    studio_settle(&studio);
    assert_int_equal(memory_disk_count(&studio.disk), 3);
    assert_null(memory_disk_find(&studio.disk, FIRST_FILE));
    studio.disk.now_s += DAY_S + 1;
    studio.now_ns += (int64_t)DAY_S * NS_PER_SECOND;
    studio_settle(&studio);
    assert_int_equal(memory_disk_count(&studio.disk), 1);
    assert_non_null(memory_disk_find(&studio.disk, "r.000004.ledge"));
    studio_close(&studio);
}

TEST(an_idle_hour_is_small) {
    Studio studio;
    studio_open(&studio, USUAL);
    studio_create_room(&studio);
    studio_call(&studio, "sprite.set", "{'sprites': [{'id': 1, 'shape': {'circle': 1}}]}");
    studio_tick(&studio, 60 * 3600);
    assert_true(studio_close_room(&studio));
    assert_in_range(studio_file(&studio, FIRST_FILE).size, 60 * 3600 * 8, 2500000);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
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
