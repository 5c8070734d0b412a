"""A slow tick or call holds up no other room. These go by the order of answers, not by time."""
import json
import os
import random
from collections import Counter
from pathlib import Path

import msgpack
import pytest
from harness import Room, ball, busy_room, refused, wait_for_event, wait_until
from specimens import fan
from web import CONTINUATION, PING, PONG, TEXT, RawPeer, frame

CROWD = [ball(n + 1, 0, 0, type="dynamic") for n in range(500)]


@pytest.fixture
def server(start_server):
    """On one core, whatever stalls the thread that watches for slow work stalls the work too."""
    core = random.choice(list(os.sched_getaffinity(0)))
    return start_server("--threads", 1, preexec_fn=lambda: os.sched_setaffinity(0, {core}))


def ask_together(client, *calls):
    """Gives (the call's index, its result) in the order of the answers. The calls go in one write,
    so that a stall of the test cannot let one finish before the next is sent."""
    client.socket.sendall(b"".join(msgpack.packb([0, index, method, [args]])
                                   for index, (method, args) in enumerate(calls)))
    unpacker = msgpack.Unpacker()
    answers = []
    while len(answers) < len(calls):
        unpacker.feed(client.socket.recv(1 << 20))
        answers += [message for message in unpacker if message[0] == 1]
    assert [answer[2] for answer in answers] == [None] * len(calls)
    return [(answer[1], answer[3]) for answer in answers]


def order_of_answers(client, **calls):
    return [list(calls)[index] for index, _ in ask_together(client, *calls.values())]


def cpu_by_niceness(server):
    """The CPU time of its threads. The loop has the lowest niceness, and slow work a higher one."""
    times = Counter()
    for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
        niceness = os.getpriority(os.PRIO_PROCESS, int(thread.name))
        times[niceness] += int((thread / "schedstat").read_text().split()[0])
    return times


@pytest.mark.parametrize("method, args", [
    ("clock.step", {}),
    ("query.predict", {"ticks": 1}),
    ("sprite.set", {"sprites": [ball(n + 1000, 3 * n, 9) for n in range(30_000)]}),
], ids=["a tick", "a prediction", "a large call"])
def test_another_room_is_answered_first_and_the_slow_room_in_order(client, method, args):
    crowd, other = Room(client, *CROWD, watch=False), Room(client, watch=False)
    assert order_of_answers(client, slow=(method, {"room": crowd.name, **args}),
                            after=("clock.get", {"room": crowd.name}),
                            quick=("clock.get", {"room": other.name})) == ["quick", "slow", "after"]


def test_a_slow_call_without_a_room_holds_up_no_room(client):
    other = Room(client, watch=False)
    lines = {"chain": fan()["chain"][:1400]}
    slow = "collide", {"a": {"shape": lines, "angle": 3.14}, "b": {"shape": lines}}
    quick = "clock.get", {"room": other.name}
    assert order_of_answers(client, slow=slow, quick=quick) == ["quick", "slow"]


def test_a_call_without_a_room_sees_the_slow_calls_before_it(client):
    snapshot = Room(client, *[ball(n + 1, 3 * n, 0) for n in range(30_000)], name="a",
                    watch=False).call("room.snapshot")["snapshot"]
    client.notify("room.create", {"room": "b", "snapshot": snapshot, "paused": True})
    client.notify("room.close", {"room": "a"})
    assert [state["room"] for state in client.call("room.list")["rooms"]] == ["b"]


def test_a_room_that_is_always_behind_can_be_listed_called_and_paused(server, client):
    spinners = [{**body, "type": "kinematic", "spin": 1} for body in CROWD]
    crowd = Room(client, *spinners, watch=False, rate=1000)
    crowd.call("clock.resume")
    lister = server.connect()
    wait_until(lambda: lister.call("room.list")["rooms"][0]["tick"] > 1)
    answers = ask_together(client, *[("clock.get", {"room": crowd.name})] * 200)
    assert len({state["tick"] for _, state in answers}) < 100
    assert crowd.call("clock.pause")["paused"]


def test_a_large_message_that_is_no_call_ends_the_connection_in_its_turn(client):
    room = Room(client, watch=False)
    before = client.send("clock.get", {"room": room.name})
    closing = [0, before + 1, "room.close", [{"room": room.name}]]
    client.socket.sendall(msgpack.packb([7, "x", [0] * 200_000]) + msgpack.packb(closing))
    assert client.result(before)["tick"] == 0
    assert wait_for_event(client, "error")["code"] == 3


def test_a_long_json_string_is_converted_off_the_loop(start_server):
    server = start_server("--threads", 1, "--http", "127.0.0.1:0")
    text = json.dumps([0, 1, "clock.get", [{"room": "a", "x": {"$base64": "A" * (16 << 20)}}]])
    with RawPeer(server) as peer:
        peer.send(frame(TEXT, text.encode(), final=False) + frame(PING))
        assert peer.read_frame()[0] == PONG
        before = cpu_by_niceness(server)
        peer.send(frame(CONTINUATION) + frame(TEXT, b'[0, 2, "clock.get", [{"room": "a"}]]'))
        assert [peer.read_json()[1] for _ in range(2)] == [1, 2]
        spent = cpu_by_niceness(server) - before
    assert spent[min(before)] < spent.total() / 2


def test_hashes_and_events_do_not_depend_on_where_the_work_runs(start_server):
    outcomes = []
    for milliseconds in (0, 60_000):
        room = busy_room(start_server("--slow-work-ms", milliseconds).connect(), name="a")
        outcomes.append((room.step(120), room.hash()))
    assert outcomes[0] == outcomes[1] and outcomes[0][0]


def test_a_room_is_served_while_a_slow_one_is_still_reopening(start_server, tmp_path):
    flags = "--threads", 1, "--data", tmp_path
    server = start_server(*flags)
    crowd = Room(server.connect(), *CROWD, name="crowd", watch=False)
    crowd.step()
    synced = crowd.call("room.sync")["hash"]
    for number in range(9):
        Room(crowd.client, name=f"small{number}").call("room.sync")
    server.kill()
    client = start_server(*flags).connect()
    refused(6, client.call, "room.create", {"room": "small7"})
    slow = client.send("clock.get", {"room": "crowd"})
    assert client.call("clock.get", {"room": "small8"})["paused"]
    assert len(client.call("room.list")["rooms"]) == 10 and client.result(slow)["hash"] == synced
