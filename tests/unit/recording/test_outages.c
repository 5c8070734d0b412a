// A room's files through failures of the disk that follow one another.
#include "recording/recorded_room.h"

static const RecordingName FIRST = {"r.000001.ledge"};
static const RecordingName SECOND = {"r.000002.ledge"};
static const int64_t RETRY_NS = 30 * (int64_t)NS_PER_SECOND;

static void start_with_a_synced_room(Studio *studio) {
    studio_open(studio, (ArchiveSettings){.checkpoint_ticks = 1200, .segment_bytes = 32 << 20});
    studio_create_playground(studio);
    assert_true(studio_sync(studio));
}

// After that many more operations.
static void break_disk(Studio *studio, size_t operations) {
    studio->disk.first_failing = studio->disk.operations + operations + 1;
    studio->disk.last_failing = SIZE_MAX;
}

static void mend_disk(Studio *studio) {
    studio->disk.last_failing = 0;
}

static void fail_the_first_file(Studio *studio) {
    break_disk(studio, 0);
    assert_false(studio_sync(studio));
    studio_tick(studio, 1);
    studio->now_ns += RETRY_NS;
}

static Ending ending_of(Studio *studio, const RecordingName *name) {
    Bytes file = studio_file(studio, name->text);
    return recording_ending((Bytes){file.start + file.size - SEAL_TAIL_BYTES, SEAL_TAIL_BYTES});
}

TEST(the_last_good_file_stays_open_until_another_is_safe) {
    Studio studio;
    start_with_a_synced_room(&studio);
    fail_the_first_file(&studio);
    assert_false(studio_sync(&studio));
    assert_true(archive_is_open(&studio.archive, &FIRST));

    studio_tick(&studio, 1);
    mend_disk(&studio);
    studio.now_ns += RETRY_NS;
    assert_true(studio_sync(&studio));
    assert_false(archive_is_open(&studio.archive, &FIRST));
    assert_int_equal(ending_of(&studio, &FIRST), ENDING_BROKEN);
    studio_close(&studio);
}

TEST(a_seal_that_failed_is_tried_again) {
    Studio studio;
    start_with_a_synced_room(&studio);
    break_disk(&studio, 0);
    assert_false(studio_close_room(&studio));
    mend_disk(&studio);
    studio.now_ns += RETRY_NS;
    studio_settle(&studio);
    assert_true(verdict_on(studio_file(&studio, FIRST.text), "{}").ok);
    studio_restart(&studio);
    assert_null(studio.room);
    studio_close(&studio);
}

TEST(removing_a_newer_file_revives_no_room) {
    Studio studio;
    start_with_a_synced_room(&studio);
    break_disk(&studio, 0);
    assert_false(studio_close_room(&studio));
    mend_disk(&studio);
    studio_create_room(&studio);
    assert_true(studio_close_room(&studio));

    Error error;
    studio.disk.first_failing = studio.disk.last_failing = studio.disk.operations + 1;
    assert_false(archive_remove(&studio.archive, &SECOND, &error));
    assert_contains(error.message, "earlier recording");
    assert_true(archive_remove(&studio.archive, &SECOND, &error));
    studio_restart(&studio);
    assert_null(studio.room);
    studio_close(&studio);
}

TEST(recovery_flushes_a_newer_file_before_it_seals_the_older) {
    Studio studio;
    start_with_a_synced_room(&studio);
    fail_the_first_file(&studio);
    break_disk(&studio, 2); // the second file is made and written, but not flushed
    assert_false(studio_sync(&studio));
    studio_crash(&studio);
    const MemoryFile *second = memory_disk_find(&studio.disk, SECOND.text);
    assert_int_equal(second->flushed_bytes, 0);

    studio_restart(&studio);
    assert_int_equal(ending_of(&studio, &FIRST), ENDING_BROKEN);
    assert_true(second->name_is_flushed && second->flushed_bytes == second->bytes.size);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_good_file_stays_open_until_another_is_safe),
        cmocka_unit_test(a_seal_that_failed_is_tried_again),
        cmocka_unit_test(removing_a_newer_file_revives_no_room),
        cmocka_unit_test(recovery_flushes_a_newer_file_before_it_seals_the_older),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
