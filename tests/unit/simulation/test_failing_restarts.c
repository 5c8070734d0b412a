// Stopping and starting, with each of their allocations and disk operations failing in turn.
#include "simulation/checks/oracle.h"
#include "simulation/faults/fault_sweep.h"
#include "simulation/faults/subprocess.h"
#include "simulation/fixture.h"
#include "support/check.h"

#include <stdio.h>

enum {
    SEAL_BLOCK_BYTES = SEAL_TAIL_BYTES - sizeof(uint64_t),
};

static Harness harness;
static RecordingName older, newer; // the busy room's two files

static void try_to_stop(void *context) {
    harness_call(&harness, "clock.step", BUSY_ROOM, "");
    attempt_begin(context);
    harness_stop(&harness, OUTAGE_SIGNAL);
    attempt_end(context);
    harness_start(&harness);
    harness_close(&harness);
}

static MemoryFile *file_named(const RecordingName *name) {
    MemoryFile *file = memory_disk_find(&harness.disk, name->text);
    require(file, "%s is missing", name->text);
    return file;
}

static void tear_one_and_unseal_the_other(void) {
    output_raw(&file_named(&newer)->bytes, "\2\0\0", 3);
    MemoryFile *file = file_named(&older);
    file->flushed_bytes = file->bytes.size -= SEAL_BLOCK_BYTES;
}

static void damage_one_and_begin_another(void) {
    const char zeros[100] = {0};
    output_raw(&file_named(&newer)->bytes, zeros, sizeof zeros);
    Disk *disk = &harness.disk.disk;
    int file;
    require(disk->open(disk, "a.000099.ledge", true, &file, &(Error){0}) &&
                disk->append(disk, file, bytes_of(RECORDING_MAGIC), &(Error){0}),
            "the disk failed");
    disk->close(disk, file);
}

typedef struct Wreck {
    const char *name;
    void (*make)(void);
} Wreck;

// A start that is troubled may leave a room out, but the next one must find all as it was.
static void try_to_start(void *context) {
    const Attempt *attempt = context;
    uint64_t state = recorded_state(harness_room(&harness, BUSY_ROOM));
    harness_stop(&harness, OUTAGE_KILL);
    ((const Wreck *)attempt->subject)->make();
    attempt_begin(attempt);
    bool started = harness_try_to_start(&harness);
    attempt_end(attempt);
    if (started) {
        const Room *room = harness_room(&harness, BUSY_ROOM);
        require(room ? recorded_state(room) == state : *attempt->is_reached, "the room is wrong");
        require(!harness_room(&harness, CLOSED_ROOM), "a closed room came back");
        harness_stop(&harness, OUTAGE_POWER);
    }
    harness_start(&harness);
    require(recorded_state(harness_room(&harness, BUSY_ROOM)) == state, "the room has been harmed");
    harness_close(&harness);
}

static void sweep_both(const void *subject, void (*trial)(void *context), const char *name) {
    size_t wrong = 0;
    size_t allocations =
        sweep((Attempt){&harness, subject, .resource = RESOURCE_MEMORY}, trial, name, &wrong);
    size_t operations =
        sweep((Attempt){&harness, subject, .resource = RESOURCE_DISK}, trial, name, &wrong);
    assert_int_equal(wrong, 0);
    assert_true(allocations > 0 && operations > 0);
    print_message("%s: %zu allocations and %zu disk operations failed in turn\n", name, allocations,
                  operations);
}

TEST(anything_may_fail_in_a_stop) {
    sweep_both(NULL, try_to_stop, "a stop");
}

TEST(anything_may_fail_in_a_start) {
    static const Wreck WRECKS[] = {
        {"a start with two unsealed files", tear_one_and_unseal_the_other},
        {"a start with a damaged and an unfinished file", damage_one_and_begin_another},
    };
    for (size_t i = 0; i < COUNT_OF(WRECKS); i++)
        sweep_both(&WRECKS[i], try_to_start, WRECKS[i].name);
}

// So that recovery has a snapshot to load, and a call and a tick to go through after it.
static void go_on_into_a_new_file(void) {
    older = room_clock_state(harness_room(&harness, BUSY_ROOM)).recording;
    for (newer = older; strcmp(newer.text, older.text) == 0;) {
        harness_call(&harness, "clock.step", BUSY_ROOM, "");
        newer = room_clock_state(harness_room(&harness, BUSY_ROOM)).recording;
    }
    harness_call(&harness, "sprite.push", BUSY_ROOM, "'id': 7, 'torque': 1");
    harness_call(&harness, "clock.step", BUSY_ROOM, "");
    harness_call(&harness, "room.sync", BUSY_ROOM, "");
    harness_verify_files(&harness);
}

int main(void) {
    static Coverage coverage;
    harness.shared.coverage = &coverage;
    fixture_build(&harness);
    go_on_into_a_new_file();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(anything_may_fail_in_a_stop),
        cmocka_unit_test(anything_may_fail_in_a_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
