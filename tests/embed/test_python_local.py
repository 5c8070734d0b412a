"""ledge.Local, and through it libledge as another language's process loads it."""
import ctypes
import mmap
import os
import sys
from pathlib import Path

import check
import ledge
import pytest
from harness import ALL_RULES, Room, ball, busy_room, refused, run, skip_if_sanitized
from scenes.tour import STAR

pytestmark = skip_if_sanitized


@pytest.fixture
def local():
    with ledge.Local(manual_clock=True) as engine:
        yield engine


@pytest.mark.parametrize("rules", ALL_RULES)
def test_it_gives_the_servers_contacts_and_its_recording_verifies_there(local, client, rules):
    here, there = busy_room(local, rules=rules, record=True), busy_room(client, rules=rules)
    assert here.step(100) == there.step(100) != []
    data = local.recording_read(name=here.call("room.close")["recording"])["data"]
    verdict = client.recording_verify(data=data)
    assert verdict["ok"] and verdict["complete"] and verdict["hash"] == there.hash()


def test_only_rooms_that_ask_are_recorded_and_their_files_can_be_used_and_removed(local):
    assert "recording" not in Room(local).created
    for _ in range(2):
        room = busy_room(local, record=True)
        room.step(30)
        name = room.call("room.sync")["recording"]
        refused(9, local.recording_remove, name=name)
        last_hash = room.call("room.close")["hash"]
        assert Room(local, recording={"name": name}).hash() == last_hash
        whole = local.recording_read(name=name)["data"]
        assert local.recording_read(name=name, offset=5, length=9)["data"] == whole[5:14]
        assert local.recording_read(name=name, offset=2**40)["data"] == b""
        [listed] = local.recording_list()["recordings"]
        assert (listed["name"], listed["size"], listed["open"]) == (name, len(whole), False)
        local.recording_remove(name=name)
        refused(5, local.recording_read, name=name)


def test_engines_share_nothing(local):
    Room(local, name="a")
    with ledge.Local() as other:
        assert other.room_list()["rooms"] == []
    with pytest.raises(ConnectionError):
        other.room_list()
    other.close()


def test_a_manual_clock_runs_every_tick_and_never_waits(local):
    room = Room(local, ball(1, 0, 0, vel=[1, 0]), paused=False, rate=50, watch=False)
    room.call("subscribe", topic="sprites")
    local.advance(2)
    assert [event["tick"] for event in local.take("sprites")] == list(range(101))
    with pytest.raises(TimeoutError):
        local.next_event()
    for seconds in -1, float("nan"), float("inf"):
        with pytest.raises(ValueError):
            local.advance(seconds)


def test_next_event_waits_for_a_running_rooms_tick():
    with ledge.Local() as local:
        room = Room(local, ball(1, 0, 0, vel=[1, 0]), watch=False)
        room.call("subscribe", topic="sprites")
        room.call("clock.resume")
        assert [local.next_event().body["tick"] for _ in range(3)] == [0, 1, 2]


def test_limits_give_the_protocols_errors():
    with ledge.Local(max_memory=1 << 20) as local:
        room = Room(local)
        assert "memory" in refused(8, room.set, *(ball(n, 3 * n, 0) for n in range(1, 1500)))
        assert room.step() == []
        with pytest.raises(ConnectionError, match="out of memory"):
            room.call("room.restore", snapshot=bytes(2 << 20))
    with pytest.raises(ValueError):
        ledge.Local(max_memory=-1)


def test_a_message_that_is_too_deep_or_too_large_is_refused_and_nothing_is_lost(local):
    room, limits = Room(local), local.hello()["limits"]
    deepest = []  # beneath the message, its list of arguments and their map
    for _ in range(limits["message_depth"] - 4):
        deepest = [deepest]
    assert "unknown key" in refused(3, local.call, "hello", {"x": deepest})
    for send in local.call, local.notify:
        assert "too deep" in refused(8, send, "hello", {"x": [deepest]})
    assert "too large" in refused(8, local.call, "hello", {"x": bytes(limits["message_bytes"])})
    room.set(ball(1, 0, 0), ball(2, 0.1, 0))
    assert len(room.step()) == 1


def test_a_missing_library_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setenv("LEDGE_LIBRARY", "/nowhere/libledge.so")
    with pytest.raises(OSError, match="/nowhere/libledge.so.*LEDGE_LIBRARY"):
        ledge.Local()


IN_GERMAN = """
import locale, ledge
locale.setlocale(locale.LC_ALL, "de_DE")
room = ledge.Local().room("a")
room.create(paused=True)
room.script_set(source='''return {init = function(room)
    room.data.text = string.format("%.2f ", 1.5) .. 0.25 .. " " .. tonumber("2.5") * 3
    room.data.ordered = "B" < "a"
end}''')
print(room.call("room.get")["data"], locale.str(1.5))
"""


def test_the_hosts_locale_changes_no_result_and_is_kept(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    printed = run(sys.executable, "-c", IN_GERMAN, env={**os.environ, "LOCPATH": tmp_path}).stdout
    assert printed == "{'ordered': True, 'text': '1.50 0.25 7.5'} 1,5\n"


def stack_bytes_of(work):
    """Runs it on a new thread whose stack starts as zeros. Python's own frames count too."""
    libc, stack, finished = ctypes.CDLL(None), mmap.mmap(-1, 1 << 20), []
    attributes, thread = ctypes.create_string_buffer(256), ctypes.c_void_p()
    start = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: finished.append(work()))
    libc.pthread_attr_init(attributes)
    libc.pthread_attr_setstack(attributes, ctypes.byref(ctypes.c_char.from_buffer(stack)),
                               ctypes.c_size_t(len(stack)))
    assert libc.pthread_create(ctypes.byref(thread), attributes, start, None) == 0
    libc.pthread_join(thread, None)
    assert finished
    return len(stack[:].lstrip(b"\0"))


# The deepest C calls that a script can make, and beneath them the search that needs the most stack.
NESTED = """return {inputs = {go = function(room, player, args)
  local function descend(depth)
    room.data.found = #room.call("query.overlap", {shape = args.shape, pos = {0.1, 0.2}}).hits
    if depth < args.depth then table.sort({1, 2}, function() descend(depth + 1) end) end
  end
  descend(1)
end}}"""


def test_the_deepest_calls_need_under_128_kib_of_stack(local):
    def nest():
        room = Room(local, {"id": 1, "shape": {"polygon": STAR}, "angle": 0.3})
        room.call("script.set", source=NESTED)
        go = {"player": 1, "name": "go"}
        room.call("input.send", **go, args={"shape": {"polygon": STAR}, "depth": 3})
        assert room.call("room.get")["data"]["found"] == 1
        assert "nested" in refused(9, room.call, "input.send", **go,
                                   args={"shape": {"polygon": STAR}, "depth": 999})

    paths = sorted(Path(check.HERE).glob("*.ledge"))
    for work in nest, lambda: check.check_embedded(paths, ledge.Local):
        assert 16 << 10 < stack_bytes_of(work) < 128 << 10
