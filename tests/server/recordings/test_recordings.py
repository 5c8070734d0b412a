"""Snapshots, and the calls that read, verify, fork and play recordings."""
import socket

import msgpack
import pytest
from harness import Room, ball, busy_room, refused, wait_until


def play(room, ticks):
    """Pushes before each tick. Returns the hashes by tick, and the contacts."""
    hashes, contacts = {}, []
    for _ in range(ticks):
        room.call("sprite.push", id=2, impulse=[0.1, 0])
        contacts += room.step()
        state = room.call("clock.get")
        hashes[state["tick"]] = state["hash"]
    return hashes, contacts


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--data", tmp_path, "--checkpoint-ticks", 20)


@pytest.fixture
def match(client):
    """The name, bytes, hashes and contacts of a closed match of 70 ticks."""
    room = busy_room(client)
    hashes, contacts = play(room, 70)
    name = room.call("room.close")["recording"]
    return name, client.call("recording.read", {"name": name})["data"], hashes, contacts


def test_a_snapshot_goes_on_elsewhere_with_its_timers_and_waiting_calls(client, start_server):
    room = busy_room(client, rate=50)
    room.call("timer.set", name="t", hz=7, calls=[["sprite.push", {"id": 3, "torque": 9}]])
    room.call("sprite.remove", ids=[4], at=90)
    room.step(60)
    saved = room.call("room.snapshot")
    twin = Room(start_server().connect(), snapshot=saved["snapshot"])
    twin.take("contacts")
    assert tuple(twin.created[key] for key in ("tick", "hash", "rate")) == (60, saved["hash"], 50)
    assert twin.step(60) == room.step(60)
    assert twin.call("room.snapshot") == room.call("room.snapshot")


def test_a_bad_snapshot_changes_nothing(client):
    room = busy_room(client)
    saved = room.call("room.snapshot")
    room.step()
    before = room.hash()
    for snapshot in b"", b"junk", saved["snapshot"][:-1], saved["snapshot"] + b"\0":
        assert refused(15, room.call, "room.restore", snapshot=snapshot).startswith("snapshot: ")
    assert room.hash() == before
    assert room.call("room.restore", snapshot=saved["snapshot"])["hash"] == saved["hash"]


@pytest.mark.parametrize("args, word", [
    ({"snapshot": b"", "rate": 30}, "rate"), ({"tick": 3}, "tick"), ({"play": True}, "play"),
    ({"epoch": 0}, "epoch"),
    ({"snapshot": b"", "recording": {"data": b""}}, "either"), ({"recording": {}}, "name or data"),
    ({"recording": {"file": "x"}}, "recording.file"),
])
def test_arguments_that_do_not_go_together(client, args, word):
    assert word in refused(3, Room, client, **args)


def test_without_a_data_directory(start_server):
    client = start_server().connect()
    assert "--data" in refused(9, Room(client).call, "room.sync")
    refused(9, Room, client, record=True)
    refused(5, client.call, "recording.read", {"name": "a.000001.ledge"})
    assert client.call("recording.list") == {"recordings": []}


def test_list_read_and_remove(client, match, tmp_path):
    name, data, _, _ = match
    still_open = Room(client).created["recording"]
    assert "recording" not in Room(client, record=False).created
    listed = client.call("recording.list")["recordings"]
    assert [(file["name"], file["open"]) for file in listed] == [(name, False), (still_open, True)]
    assert data == (tmp_path / name).read_bytes() and listed[0]["size"] == len(data)
    part = client.call("recording.read", {"name": name, "offset": 10, "length": 5})
    assert part == {"data": data[10:15], "size": len(data)}
    assert client.call("recording.read", {"name": name, "offset": 2**40})["data"] == b""
    refused(9, client.call, "recording.remove", {"name": still_open})
    client.call("recording.remove", {"name": name})
    assert not (tmp_path / name).exists()
    refused(5, client.call, "recording.remove", {"name": name})


def test_only_listed_names_are_accepted(start_server, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    for path in tmp_path / "outside.1.ledge", data / "notes.txt":
        path.write_text("private")
    (data / "link.1.ledge").symlink_to(tmp_path / "outside.1.ledge")
    client = start_server("--data", data).connect()
    assert client.call("recording.list") == {"recordings": []}
    absolute = str(tmp_path / "outside.1.ledge")
    for name in "../outside.1.ledge", absolute, "notes.txt", "link.1.ledge", "":
        for method in "recording.read", "recording.remove", "recording.verify":
            refused(5, client.call, method, {"name": name})
    assert len(list(data.iterdir())) == 2


def test_verify_by_name_and_by_upload(client, match, start_server):
    name, data, hashes, contacts = match
    verdict = client.call("recording.verify",
                          {"name": name, "end_hash": hashes[70], "contacts": [2]})
    assert verdict["ok"] and verdict["complete"] and verdict["ticks"] == 70
    begins = [c for c in contacts if c["phase"] == "begin" and 2 in (c["a"], c["b"])]
    assert begins and verdict.pop("contacts") == begins
    assert start_server().connect().call("recording.verify", {"data": data}) == verdict
    assert not client.call("recording.verify", {"data": b"junk"})["ok"]
    refused(8, client.call, "recording.verify", {"data": data, "max_ticks": 10**7 + 1})


def test_allow_refuses_a_name_that_is_no_method(client):
    name = Room(client).call("room.sync")["recording"]
    assert client.call("recording.verify", {"name": name, "allow": ["clock.step"]})["ok"]
    for entry in "sprite.psuh", {"method": "sprite.psuh"}:
        args = {"name": name, "allow": ["sprite.set", entry]}
        message = refused(3, client.call, "recording.verify", args)
        assert message == 'allow[1]: "sprite.psuh" is no method'


def test_allow_covers_restores_and_what_the_opening_state_has_waiting(client):
    level = busy_room(client)
    level.set({"id": 2, "pos": [0, 99]}, at=500)
    snapshot = level.call("room.snapshot")["snapshot"]
    restored = Room(client)
    restored.call("room.restore", snapshot=restored.call("room.snapshot")["snapshot"])
    for room, needed in (Room(client, snapshot=snapshot), "sprite.set"), (restored, "room.restore"):
        name = room.call("room.close")["recording"]
        assert needed in client.call("recording.verify", {"name": name, "allow": []})["reason"]
        assert client.call("recording.verify", {"name": name, "allow": [needed]})["ok"]


def test_a_fork_is_the_match_as_it_was_at_any_tick(client, match):
    name, data, hashes, _ = match
    for source in {"name": name}, {"data": data}:
        for tick in 1, 19, 20, 21, 45, 70:
            fork = Room(client, recording=source, tick=tick)
            assert (fork.created["tick"], fork.created["hash"]) == (tick, hashes[tick])
        assert Room(client, recording=source).hash() == hashes[70]
        assert "tick" in refused(3, Room, client, recording=source, tick=71)
    fork = Room(client, recording={"name": name}, tick=45)
    assert play(fork, 25)[0][70] == hashes[70]
    forked = fork.call("room.close")["recording"]
    assert client.call("recording.verify", {"name": forked})["ticks"] == 25
    refused(15, Room, client, recording={"data": data[:-50]})


def test_a_tick_that_came_twice_means_its_last_time(client):
    room = busy_room(client)
    room.step(10)
    snapshot = room.call("room.snapshot")["snapshot"]
    first, _ = play(room, 30)
    room.call("room.restore", snapshot=snapshot)
    second = room.call("clock.step", ticks=15)["hash"]
    source = {"name": room.call("room.close")["recording"]}
    assert Room(client, recording=source, tick=25).hash() == second != first[25]
    assert Room(client, recording=source, tick=26).hash() == first[26]
    assert Room(client, recording=source, play=True).call("clock.step", ticks=55)["hash"] == second


def test_a_playback_tells_its_epochs_and_starts_in_any(client):
    room = busy_room(client)
    room.step(10)
    early = room.call("room.snapshot")["snapshot"]
    first, _ = play(room, 30)
    late = room.call("room.snapshot")["snapshot"]
    room.call("room.restore", snapshot=early)
    room.step(15)
    room.call("room.restore", snapshot=late)
    name = room.call("room.close")["recording"]
    data = client.call("recording.read", {"name": name})["data"]
    for source in {"name": name}, {"data": data}:
        playback = Room(client, recording=source, play=True, epoch=0, tick=25)
        assert playback.created["epochs"] == [[0, 40], [10, 25], [40, 40]]
        assert (playback.created["epoch"], playback.hash()) == (0, first[25])
        clock = playback.call("clock.step", ticks=16)
        assert (clock["epoch"], clock["tick"]) == (1, 11)
        assert Room(client, recording=source, play=True, tick=25).created["epoch"] == 1
        for epoch in 1, 3:
            assert "no epoch" in refused(3, Room, client, recording=source, epoch=epoch, tick=26)
    torn = Room(client, recording={"data": data[:-60]}, play=True)
    assert torn.created["epochs"] == [[0, 40], [10, 25]]
    assert "byte" in torn.created["damage"] and "damage" not in playback.created


def test_playback_gives_the_same_events_and_takes_no_changes(client, match):
    _, data, hashes, contacts = match
    room = Room(client, recording={"data": data}, play=True)
    refused(9, room.set, ball(99, 0, 0))
    assert room.step(70) == contacts
    assert "ends at tick 70" in refused(9, room.step)

    room = Room(client, recording={"data": data}, play=True, tick=50)
    room.call("clock.scale", scale=100)
    room.call("clock.resume")
    wait_until(lambda: room.call("clock.get")["paused"])
    assert room.hash() == hashes[70] and "recording" not in room.created


def test_verifying_holds_up_nothing_and_stops_when_its_client_leaves(start_server, tmp_path):
    server = start_server("--data", tmp_path, "--threads", 1, "--log-level", "debug")
    client = server.connect()
    room = busy_room(client, watch=False, sleep=False)
    room.call("clock.step", ticks=40_000)
    name = room.call("room.close")["recording"]
    with socket.create_connection((server.host, server.port)) as leaver:
        leaver.sendall(200 * msgpack.packb([0, 1, "recording.verify", [{"name": name}]]))
        assert Room(client).call("clock.step", ticks=100)["tick"] == 100
    wait_until(lambda: any("recording.verify" in line and "unavailable" in line
                           for line in server.log.splitlines()))
