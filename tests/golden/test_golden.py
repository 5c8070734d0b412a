"""The golden files hold, their checks can fail, and their generator still works."""
import json
import shutil

import check
import generate
import pytest
import transcript
from harness import run_ledge

RULES_1 = check.HERE / "rules-1"
FIRST_COMMANDS = """sprite.set sprite.remove sprite.move sprite.push sprite.walk joint.set
                    joint.remove room.set timer.set timer.remove""".split()


@pytest.mark.parametrize("suffix", check.CHECKS)
def test_golden_files_hold(suffix):
    paths = check.golden_files(suffix)
    assert paths
    check.CHECKS[suffix](paths)


def test_golden_recordings_verify_without_vector_instructions():
    """A sample: ./dev determinism gives every file to every back end."""
    check.check_recordings(check.golden_files(".ledge")[::3], "--backend", "plain")


@pytest.mark.heavy
@pytest.mark.parametrize("suffix", [".ledge", ".calls"])
def test_heavy_golden_files_hold(suffix):
    paths = set(check.golden_files(suffix, heavy=True)) - set(check.golden_files(suffix))
    assert paths
    check.CHECKS[suffix](sorted(paths))


@pytest.mark.parametrize("pattern, commands", [
    ("*.ledge", FIRST_COMMANDS),
    ("rules-2/[dr]*.ledge", FIRST_COMMANDS + """tiles.set waiting.clear script.set input.send
                                                player.join player.leave room.emit""".split())])
def test_golden_recordings_use_every_command(pattern, commands):
    used = set()
    for path in check.HERE.glob(pattern):
        used.update(json.loads(run_ledge("inspect", "--json", path).stdout)["calls"])
    assert used == set(commands)


def test_a_room_that_reopens_short_of_its_last_calls_is_noticed(tmp_path):
    shutil.copytree(RULES_1 / "killed", tmp_path / "killed")
    torn = next(tmp_path.glob("killed/joints-*.ledge"))
    torn.write_bytes(torn.read_bytes()[:-9])
    with pytest.raises(transcript.Mismatch, match="room.list"):
        check.check_crashes([shutil.copyfile(RULES_1 / "killed.crash", tmp_path / "killed.crash")])


@pytest.mark.parametrize("new, complaint", [
    ({"pos": [1, 2.5], "ok": True, "data": {}, "fps": 0, "added": 1}, None),
    ({"pos": [1, 2.5], "data": {}, "fps": 60}, ".ok is missing"),
    ({"pos": [1, 2.5], "ok": 1, "data": {}, "fps": 60}, ".ok was True, and is 1"),
    ({"pos": [1], "ok": True, "data": {}, "fps": 60}, ".pos had 2 items, and has 1"),
    ({"pos": [1, 2.5 + 2 ** -51], "ok": True, "data": {}, "fps": 60},
     ".pos[1] was 2.5, and is 2.5000000000000004"),
    ({"pos": [1, 2.5], "ok": True, "data": {"a": 1}, "fps": 60},
     """.data was '{}', and is "{'a': 1}\""""),
])
def test_an_answer_may_gain_keys_and_nothing_else(new, complaint):
    old = {"pos": [1, 2.5], "ok": True, "data": {}, "fps": 60}
    assert next(transcript.differences(old, new), None) == complaint


@pytest.mark.parametrize("rules, name", [
    (1, "arch.ledge"), (1, "joints-1.ledge"), (1, "queries-drift.calls"), (1, "killed.crash"),
    (2, "refereed-1.ledge"), (2, "snapshot_entries.calls")])
def test_the_generator_makes_files_that_hold(rules, name, tmp_path):
    path = tmp_path / name
    dict(generate.makers(rules))[name](path=path)
    check.CHECKS[path.suffix]([path])
