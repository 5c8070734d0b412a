"""Many rooms and clients at once, and long work among them."""
import socket

import pytest
from harness import Room, ball, block, refused, wait_until

ENDLESS = 10**6


def pile():
    balls = [ball(n, n % 8 * 2.1, 2 + n // 8 * 2.1, type="dynamic") for n in range(1, 41)]
    return [block(99, -50, 50, -1, 0, type="static"), *balls]


def busy_room(client):
    return Room(client, *pile(), gravity=[0, -10], sleep=False, watch=False)


def start_endless_step(server, room):
    stepper = server.connect()
    step = stepper.send("clock.step", {"room": room.name, "ticks": ENDLESS})
    wait_until(lambda: room.call("clock.get")["tick"] > 0)
    return stepper, step


def test_hashes_do_not_depend_on_the_thread_count(start_server):
    hashes = set()
    for threads in (1, 2, 5):
        client = start_server("--threads", threads).connect()
        rooms = [busy_room(client) for _ in range(6)]
        steps = [client.send("clock.step", {"room": room.name, "ticks": 40}) for room in rooms]
        hashes |= {client.result(step)["hash"] for step in steps}
    assert len(hashes) == 1


def test_a_large_room_on_several_threads_has_the_same_hashes_and_contacts(start_server):
    pair = {"compound": [{"circle": 0.5, "offset": [x, 0]} for x in (-0.3, 0.3)]}
    shapes = [{"circle": 0.8}, {"box": [1.4, 1.4]}, pair]
    bodies = [
        {"id": n, "type": "dynamic", "shape": shapes[n % 3], "vel": [n % 7 - 3, -8],
         "pos": [n % 100 * 1.7 - 85, 1 + n // 100 * 1.7]}
        for n in range(1, 1500)
    ]
    joints = [{"id": n, "kind": "distance", "a": n, "b": n + 1} for n in range(1, 1499, 2)]
    runs = []
    for threads in (1, 4):
        client = start_server("--threads", threads).connect()
        room = Room(client, block(9999, -200, 200, -1, 0, type="static"), *bodies,
                    gravity=[0, -10])
        room.call("joint.set", joints=joints)
        runs.append((room.step(12), room.hash()))
    assert runs[0] == runs[1]
    assert len(runs[0][0]) > 1000


def test_one_connection_drives_many_rooms_in_order(start_server):
    client = start_server("--threads", 4).connect()
    names = [f"r{number:02}" for number in range(24)]
    for name in names:
        client.notify("room.create", {"room": name, "paused": True})
        for _ in range(20):
            client.notify("clock.step", {"room": name})
    asks = [client.send("clock.get", {"room": name}) for name in names]
    assert [state["room"] for state in client.call("room.list")["rooms"]] == names
    assert [client.result(ask)["tick"] for ask in asks] == [20] * len(names)


@pytest.mark.parametrize("method, ticks", [("clock.step", ENDLESS), ("query.predict", 3600)])
def test_long_work_holds_up_only_its_own_clients_calls_to_its_room(start_server, method, ticks):
    client = start_server("--threads", 1).connect()
    room, other = busy_room(client), Room(client)
    room.set(*[ball(n, n % 40, n // 40, 0.6, vel=[1, 1]) for n in range(1000, 3000)])
    client.send(method, {"room": room.name, "ticks": ticks})
    client.notify("sprite.explode", {"room": room.name})
    other.call("clock.resume")
    wait_until(lambda: other.call("clock.get")["tick"] >= 2)
    assert not client.take("error")


def test_a_step_stops_when_its_client_leaves_and_keeps_its_ticks(server):
    room = busy_room(server.connect())
    stepper, step = start_endless_step(server, room)
    later = stepper.send("sprite.remove", {"room": room.name, "ids": [1]})
    stepper.socket.shutdown(socket.SHUT_WR)
    refused(14, stepper.result, step)
    refused(14, stepper.result, later)
    ticks = {room.call("clock.get")["tick"] for _ in range(20)}
    assert len(ticks) == 1 and 0 < ticks.pop() < ENDLESS and room.get(1)


@pytest.mark.parametrize("method, code", [("room.close", 5), ("clock.resume", 9)])
def test_another_client_can_end_a_step(server, method, code):
    room = busy_room(server.connect())
    stepper, step = start_endless_step(server, room)
    room.call(method)
    refused(code, stepper.result, step)


def test_calls_sent_just_before_leaving_still_run(server, room):
    with server.connect() as hasty:
        for number in range(1, 201):
            hasty.notify("sprite.set", {"room": room.name, "sprites": [ball(number, 0, 0)]})
    wait_until(lambda: len(room.call("sprite.get")["sprites"]) == 200)


def test_the_server_stops_cleanly_in_the_midst_of_work(server):
    room = busy_room(server.connect())
    start_endless_step(server, room)
    Room(server.connect(), *pile(), paused=False)
    assert server.stop() == 0
