"""What a server finds in its data directory after a stop, a kill, damage or a full disk."""
import random
import resource
import signal

from harness import Room, Server, ball, block, refused, run_ledge, wait_until


def falling_room(client, name, **options):
    return Room(client, block(1, -9, 9, -1, 0, type="static"), ball(2, 0, 3, type="dynamic"),
                name=name, watch=False, gravity=[0, -10], **options)


def states(server):
    return {state["room"]: state for state in server.connect().call("room.list")["rooms"]}


def test_a_stop_loses_nothing_and_the_file_goes_on(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    client = server.connect()
    room = falling_room(client, "a.b", history=5)
    falling_room(client, "closed").call("room.close")
    falling_room(client, "unrecorded", record=False)
    room.call("clock.step", ticks=30)
    room.call("sprite.push", id=2, impulse=[1, 0], at=35)
    room.set({"id": 2, "spin": 1})
    before = room.call("clock.get")
    expected = Room(client, snapshot=room.call("room.snapshot")["snapshot"], record=False)
    final = expected.call("clock.step", ticks=10)["hash"]
    server.stop()

    server = start_server("--data", tmp_path)
    (after,) = states(server).values()
    assert all(after[key] == before[key] for key in ("room", "tick", "hash", "paused", "recording"))
    room.client = server.connect()
    assert room.call("clock.step", ticks=10)["hash"] == final
    room.call("query.point", point=[0, 0], tick=37)
    room.call("room.close")
    verdict = room.client.call("recording.verify", {"name": before["recording"]})
    assert verdict["ok"] and verdict["complete"] and verdict["ticks"] == 40
    assert falling_room(room.client, "a.b").created["recording"] != before["recording"]


def test_a_hang_up_is_a_clean_stop_unless_it_is_ignored(start_server):
    servers = {}
    for handling in signal.SIG_DFL, signal.SIG_IGN:
        own = signal.signal(signal.SIGHUP, handling)
        servers[handling] = start_server()
        signal.signal(signal.SIGHUP, own)
    for server in reversed(servers.values()):
        server.process.send_signal(signal.SIGHUP)
    assert servers[signal.SIG_DFL].process.wait(30) == 0
    assert states(servers[signal.SIG_IGN]) == {}


def test_what_was_not_synced_follows_by_itself(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    room = falling_room(server.connect(), "r")
    path = tmp_path / room.call("room.sync")["recording"]
    size = path.stat().st_size
    room.set({"id": 2, "data": "late"})
    expected = room.hash()
    wait_until(lambda: path.stat().st_size > size)
    server.kill()
    assert states(start_server("--data", tmp_path))["r"]["hash"] == expected


def play_until_killed(server, rooms, rng):
    """Loads the server, syncs each room once, and kills it amid more calls."""
    client = server.connect()
    synced = {}
    for name in rooms:
        room = client.room(name)
        room.call("clock.scale", {"scale": 50})
        room.call("clock.resume")
    for turn in range(len(rooms) + rng.randrange(20)):
        name = rooms[turn % len(rooms)]
        room = client.room(name)
        room.call("sprite.push", {"id": 2, "impulse": [rng.uniform(-1, 1), 1]})
        if turn < len(rooms):
            mark = rng.getrandbits(32)
            room.call("sprite.set", {"sprites": [{"id": 1, "data": mark}]})
            synced[name] = room.call("room.sync")["tick"], mark
    server.kill()
    return synced


def test_200_kills_under_load_lose_nothing_that_was_synced(tmp_path):
    rng, rooms, synced = random.Random(6), ["a", "b"], {}
    flags = "--data", tmp_path, "--checkpoint-ticks", 3, "--segment-size", "8K"
    with Server(*flags) as server:
        for name in rooms:
            falling_room(server.connect(), name)
    for _ in range(200):
        with Server(*flags) as server:
            for name, (tick, mark) in synced.items():
                found = server.connect().room(name).call("sprite.get", {"ids": [1]})
                assert found["tick"] >= tick and found["sprites"][0]["data"] == mark
            synced = play_until_killed(server, rooms, rng)
    Server(*flags).stop()
    files = list(tmp_path.iterdir())
    assert len(files) > len(rooms)
    run_ledge("verify", *files)


def test_a_torn_tail_is_cut_and_other_damage_set_aside(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    paths, sound = {}, {}
    for name in "torn", "rotten", "headless", "fine":
        room = falling_room(server.connect(), name)
        room.call("clock.step", ticks=10)
        paths[name] = tmp_path / room.call("room.sync")["recording"]
        sound[name] = paths[name].stat().st_size
        room.call("clock.step", ticks=10)
        room.call("room.sync")
    server.kill()
    paths["torn"].write_bytes(paths["torn"].read_bytes()[:-3])
    rotten = paths["rotten"].read_bytes()[:-20] + bytes(20)
    paths["rotten"].write_bytes(rotten)
    paths["headless"].write_bytes(b"no recording at all")

    server = start_server("--data", tmp_path)
    assert {name: state["tick"] for name, state in states(server).items()} == {
        "torn": 10, "rotten": 10, "fine": 20}
    assert paths["torn"].stat().st_size == sound["torn"]
    set_aside = {path.read_bytes() for path in tmp_path.glob("*~damaged*")}
    assert set_aside == {rotten, b"no recording at all"}
    assert any(paths["rotten"].name in line and f"byte {sound['rotten']}" in line
               for line in server.log.splitlines())
    run_ledge("verify", *tmp_path.glob("*.ledge"))


def test_a_full_disk_is_reported_while_play_goes_on(start_server, tmp_path):
    limit = 20_000
    server = start_server("--data", tmp_path)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    room = falling_room(server.connect(), "r")
    room.call("clock.step", ticks=100)
    name = room.call("room.sync")["recording"]
    room.call("clock.step", ticks=limit)
    assert "too large" in refused(14, room.call, "room.sync")
    assert "too large" in room.call("clock.step")["recording_error"]
    assert "recording failed" in server.log
    assert "recording_error" in room.call("room.close")
    verdict = room.client.call("recording.verify", {"name": name})
    assert verdict["ok"] and not verdict["complete"] and verdict["ticks"] >= 100
    server.stop()
    assert not states(start_server("--data", tmp_path))


def test_a_sync_does_not_vouch_for_a_deleted_file(start_server, tmp_path):
    server = start_server("--data", tmp_path)
    room = Room(server.connect(), ball(1, 0, 0))
    room.step()
    (tmp_path / room.call("room.sync")["recording"]).unlink()
    assert "deleted" in refused(14, room.call, "room.sync")
    server.stop()
    assert start_server("--data", tmp_path).connect().room(room.name).clock_get()["tick"] == 1


def test_a_second_server_and_an_unusable_directory_are_refused(start_server, tmp_path):
    start_server("--data", tmp_path / "made" / "here")
    serve = "serve", "--listen", "127.0.0.1:0", "--data"
    assert "another server" in run_ledge(*serve, tmp_path / "made" / "here", status=2).stderr
    (tmp_path / "file").touch()
    assert "not a directory" in run_ledge(*serve, tmp_path / "file", status=2).stderr


def test_retention_deletes_sealed_recordings_alone(start_server, tmp_path):
    client = start_server("--data", tmp_path, "--keep-size", 1).connect()
    kept = falling_room(client, "open").call("room.sync")["recording"]
    falling_room(client, "closed").call("room.close")
    wait_until(lambda: [path.name for path in tmp_path.iterdir()] == [kept])
