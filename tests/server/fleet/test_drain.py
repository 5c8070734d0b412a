"""Draining a server, and moving its rooms to another."""
import signal

from harness import PATIENCE_S, Room, ball, busy_room, refused, wait_for_event, wait_until
from web import fetch, metrics

FOR_EVER_S = 10 * PATIENCE_S


def assert_exits(server):
    assert server.process.wait(PATIENCE_S) == 0


def test_a_draining_server_lets_its_rooms_finish_and_then_exits(start_server, tmp_path):
    server = start_server("--http", "127.0.0.1:0", "--data", tmp_path, "--threads", 2,
                          "--drain-linger", FOR_EVER_S)
    client = server.connect()
    rooms = [Room(client, ball(1, 0, 0), paused=paused) for paused in (True, False)]
    assert metrics(server)["draining"] == 0
    for _ in range(2):
        assert client.server_drain() == {"open_rooms": 2}
    assert fetch(server, "/healthz") == (503, "draining\n")
    assert metrics(server)["draining"] == 1
    assert "draining" in refused(14, Room, client)

    rooms[0].call("room.close")
    client.close()
    client = server.connect()
    running = client.room(rooms[1].name)
    tick = running.clock_get()["tick"]
    wait_until(lambda: running.clock_get()["tick"] > tick + 5)
    name = running.close()["recording"]
    assert client.recording_verify(name=name)["complete"]
    upload = client.recording_read(name=name)["data"]
    assert "draining" in refused(14, client.recording_verify, data=upload)
    client.close()
    assert_exits(server)


def test_a_client_that_stays_does_not_keep_a_drained_server(start_server):
    server = start_server("--drain-linger", 0.05)
    server.connect().hello()
    server.process.send_signal(signal.SIGUSR1)
    assert_exits(server)


def test_a_verification_under_way_is_finished(start_server, tmp_path):
    server = start_server("--data", tmp_path, "--threads", 1, "--drain-linger", 0.1)
    client = server.connect()
    spinners = [ball(number, 3 * number, 0, spin=1) for number in range(1, 200)]
    room = Room(client, *spinners, watch=False)
    room.step(24000)
    upload = client.recording_read(name=room.call("room.close")["recording"])["data"]
    verification = client.send("recording.verify", {"data": upload})
    client.send("server.drain")
    assert client.result(verification)["ticks"] == 24000
    assert_exits(server)


def test_a_live_room_moves_to_another_server(start_server):
    old, new = start_server("--threads", 1), start_server("--threads", 2, "--backend", "plain")
    here, there = old.connect(), new.connect()
    room, unmoved = busy_room(here, rate=500), busy_room(there, rate=500)
    for each in room, unmoved:
        each.call("timer.set", name="t", every=9, calls=[["sprite.push", {"id": 3, "torque": 9}]])
    room.call("clock.resume")
    here.server_drain()
    for _ in range(3):
        wait_for_event(here, "contacts")

    room.call("clock.pause")
    saved = room.call("room.snapshot")
    moved = there.room(room.name)
    arrived = moved.create(snapshot=saved["snapshot"], paused=True)
    assert (arrived["tick"], arrived["hash"]) == (saved["tick"], saved["hash"])
    room.call("room.close")
    here.close()
    assert_exits(old)

    moved.clock_resume()
    wait_until(lambda: moved.clock_get()["tick"] > saved["tick"] + 50)
    later = moved.clock_pause()
    assert unmoved.call("clock.step", until=later["tick"])["hash"] == later["hash"] != saved["hash"]
