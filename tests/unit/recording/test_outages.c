// A room's files through failures of the disk that follow one another.
#include "recording/recorded_room.h"

static const RecordingName FIRST = {"r.000001.ledge"};
static const RecordingName SECOND = {"r.000002.ledge"};
static const int64_t RETRY_NS = 30 * (int64_t)NS_PER_SECOND;

static void start_with_a_synced_room(RecordedRoom *recorded) {
    recorded_open(recorded, (StoreSettings){.checkpoint_ticks = 1200, .segment_bytes = 32 << 20});
    recorded_create_playground(recorded);
    assert_true(recorded_sync(recorded));
}

// After that many more operations.
static void break_disk(RecordedRoom *recorded, size_t operations) {
    recorded->disk.first_failing = recorded->disk.operations + operations + 1;
    recorded->disk.last_failing = SIZE_MAX;
}

static void mend_disk(RecordedRoom *recorded) {
    recorded->disk.last_failing = 0;
}

static void fail_the_first_file(RecordedRoom *recorded) {
    break_disk(recorded, 0);
    assert_false(recorded_sync(recorded));
    recorded_tick(recorded, 1);
    recorded->now_ns += RETRY_NS;
}

static Ending ending_of(RecordedRoom *recorded, const RecordingName *name) {
    Bytes file = recorded_file(recorded, name->text);
    return recording_ending((Bytes){file.start + file.size - SEAL_TAIL_BYTES, SEAL_TAIL_BYTES});
}

TEST(the_last_good_file_stays_open_until_another_is_safe) {
    RecordedRoom recorded;
    start_with_a_synced_room(&recorded);
    fail_the_first_file(&recorded);
    assert_false(recorded_sync(&recorded));
    assert_true(store_is_open(&recorded.store, &FIRST));

    recorded_tick(&recorded, 1);
    mend_disk(&recorded);
    recorded.now_ns += RETRY_NS;
    assert_true(recorded_sync(&recorded));
    assert_false(store_is_open(&recorded.store, &FIRST));
    assert_int_equal(ending_of(&recorded, &FIRST), ENDING_BROKEN);
    recorded_close(&recorded);
}

TEST(a_seal_that_failed_is_tried_again) {
    RecordedRoom recorded;
    start_with_a_synced_room(&recorded);
    break_disk(&recorded, 0);
    assert_false(recorded_close_room(&recorded));
    mend_disk(&recorded);
    recorded.now_ns += RETRY_NS;
    recorded_settle(&recorded);
    assert_true(verdict_on(recorded_file(&recorded, FIRST.text), "{}").ok);
    recorded_restart(&recorded);
    assert_null(recorded.room);
    recorded_close(&recorded);
}

TEST(removing_a_newer_file_revives_no_room) {
    RecordedRoom recorded;
    start_with_a_synced_room(&recorded);
    break_disk(&recorded, 0);
    assert_false(recorded_close_room(&recorded));
    mend_disk(&recorded);
    recorded_create_room(&recorded);
    assert_true(recorded_close_room(&recorded));

    Error error;
    recorded.disk.first_failing = recorded.disk.last_failing = recorded.disk.operations + 1;
    assert_false(store_remove(&recorded.store, &SECOND, &error));
    assert_contains(error.message, "earlier recording");
    assert_true(store_remove(&recorded.store, &SECOND, &error));
    recorded_restart(&recorded);
    assert_null(recorded.room);
    recorded_close(&recorded);
}

TEST(a_seal_that_a_killed_server_left_is_flushed_before_a_newer_file_is_removed) {
    RecordedRoom recorded;
    start_with_a_synced_room(&recorded);
    size_t unsealed_bytes = recorded_file(&recorded, FIRST.text).size;
    assert_true(recorded_close_room(&recorded));
    recorded_crash(&recorded);
    memory_disk_find(&recorded.disk, FIRST.text)->flushed_bytes = unsealed_bytes;

    recorded_restart(&recorded);
    recorded_create_room(&recorded);
    assert_true(recorded_close_room(&recorded));
    assert_true(store_remove(&recorded.store, &SECOND, &(Error){0}));
    recorded_crash(&recorded);
    memory_disk_lose_power(&recorded.disk, &(Random){.seed = 1});
    recorded_restart(&recorded);
    assert_null(recorded.room);
    recorded_close(&recorded);
}

TEST(recovery_flushes_a_newer_file_before_it_seals_the_older) {
    RecordedRoom recorded;
    start_with_a_synced_room(&recorded);
    fail_the_first_file(&recorded);
    break_disk(&recorded, 2); // the second file is made and written, but not flushed
    assert_false(recorded_sync(&recorded));
    recorded_crash(&recorded);
    const MemoryFile *second = memory_disk_find(&recorded.disk, SECOND.text);
    assert_int_equal(second->flushed_bytes, 0);

    recorded_restart(&recorded);
    assert_int_equal(ending_of(&recorded, &FIRST), ENDING_BROKEN);
    assert_true(second->name_is_flushed && second->flushed_bytes == second->bytes.size);
    recorded_close(&recorded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_good_file_stays_open_until_another_is_safe),
        cmocka_unit_test(a_seal_that_failed_is_tried_again),
        cmocka_unit_test(removing_a_newer_file_revives_no_room),
        cmocka_unit_test(
            a_seal_that_a_killed_server_left_is_flushed_before_a_newer_file_is_removed),
        cmocka_unit_test(recovery_flushes_a_newer_file_before_it_seals_the_older),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
