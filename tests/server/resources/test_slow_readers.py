"""A client that stops reading loses what it can spare, then its connection, and harms nobody."""
import random
import socket

import ledge
import pytest
from harness import Room, ball, wait_until

# Far more than the kernel holds for a socket, which is a few megabytes.
FLOOD_TICKS = 400


def stalled_client(server):
    client = server.connect()
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    return client


def crowd():
    """200 pairs that stay in contact as they drift."""
    return [ball(n, 10 * (n // 2) + n % 2, 0, vel=[0.1, 0.1]) for n in range(2, 402)]


def subscribe(client, room, topic, **view):
    client.call("subscribe", {"room": room.name, "topic": topic, **view})


def catch_up(client, room):
    """Reads until a round trip brings no event."""
    count = None
    while count != len(client.events):
        count = len(client.events)
        client.call("clock.get", {"room": room.name})


def test_a_stalled_reader_lags_and_keeps_every_begin_and_end(start_server):
    server = start_server("--lag-queue", "256K", "--threads", 2)
    room = Room(server.connect(), *crowd(), watch=False)
    room.call("subscribe", topic="contacts", phases=["begin", "end"])
    slow = stalled_client(server)
    subscribe(slow, room, "contacts", **{"as": "slow"})
    changes = room.step(FLOOD_TICKS)
    room.call("sprite.remove", ids=[2])
    changes += room.step(2)
    assert len(changes) == 201

    catch_up(slow, room)
    told = list(slow.events)
    lags = [(event.body, after.body) for event, after in zip(told, told[1:])
            if event.topic == "lagged"]
    assert lags and len(slow.events[-1].body["contacts"]) == 199
    for lagged, picture in lags:
        assert (lagged["topic"], lagged["as"], picture["full"]) == ("contacts", "slow", True)
    contacts = [contact for event in slow.take("contacts") for contact in event["contacts"]]
    assert [contact for contact in contacts if contact["phase"] != "stay"] == changes
    assert len(contacts) < 200 * FLOOD_TICKS


def test_a_stalled_reader_changes_nothing_for_the_others(start_server):
    server = start_server("--lag-queue", "256K")

    def play(with_stalled_reader):
        room = Room(server.connect(), *crowd(), watch=False)
        room.call("subscribe", topic="sprites", packed=True)
        if with_stalled_reader:
            slow = stalled_client(server)
            subscribe(slow, room, "sprites", packed=True)
            subscribe(slow, room, "contacts")
        room.step(FLOOD_TICKS)
        assert not room.take("lagged")
        return room.hash(), [event["packed"] for event in room.take("sprites")]

    assert play(True) == play(False)


@pytest.mark.parametrize("every", [1, 2])
def test_applying_sprite_events_ends_equal_to_the_room(start_server, every):
    server, rng = start_server("--lag-queue", "64K", "--threads", 2), random.Random(every)
    room = Room(server.connect(), *crowd(), watch=False)
    snapshot = room.call("room.snapshot")["snapshot"]
    reader, known, lags = stalled_client(server), ledge.SpriteMirror(), 0
    subscribe(reader, room, "sprites", every=every)
    for turn in range(12):
        for number in rng.sample(range(2, 402), 5):
            room.call("sprite.remove", ids=[number, rng.randrange(2, 402)])
            room.set(ball(number, 0, rng.uniform(0, 99), data=rng.choice([False, "a", "b"]),
                          type=rng.choice(["static", "kinematic", "dynamic"])))
        room.step(2 * FLOOD_TICKS * every if turn == 4 else 2)
        if turn % 4 == 0:
            room.call("room.restore", snapshot=snapshot)
        catch_up(reader, room)
        lags += len(reader.take("lagged"))
        for event in reader.take("sprites"):
            known.apply(event)
        assert known == {sprite["id"]: sprite for sprite in room.call("sprite.get")["sprites"]}
    assert lags > 0


def test_at_the_hard_limit_the_reader_is_cut_off(start_server):
    server = start_server("--lag-queue", "64K", "--max-queue", "1M")
    room = Room(server.connect(), *crowd(), watch=False)
    slow = stalled_client(server)
    requests = [slow.send("sprite.get", {"room": room.name}) for _ in range(200)]
    wait_until(lambda: "does not read" in server.log)
    with pytest.raises(ConnectionError):
        slow.result(requests[-1])
    assert room.get(2)


def test_many_stalled_readers_cannot_use_up_the_rooms_memory(start_server):
    server = start_server("--max-memory", "16M")
    room = Room(server.connect(), *crowd(), watch=False)
    for number in range(20):
        subscribe(stalled_client(server), room, "contacts", **{"as": str(number)})
    room.step(FLOOD_TICKS)
    assert "does not read" in server.log and "out of memory" not in server.log


def test_a_step_waits_for_its_own_client_who_loses_nothing(start_server):
    server = start_server("--lag-queue", "256K")
    room = Room(server.connect(), *crowd(), watch=False)
    slow = stalled_client(server)
    subscribe(slow, room, "contacts")
    step = slow.send("clock.step", {"room": room.name, "ticks": FLOOD_TICKS})
    # Each of these calls gives the step a turn, if it will take one.
    ticks = [room.call("clock.get")["tick"] for _ in range(2 * FLOOD_TICKS)]
    assert 0 < ticks[-1] < FLOOD_TICKS
    assert slow.result(step)["tick"] == FLOOD_TICKS
    assert [event["tick"] for event in slow.take("contacts")] == list(range(FLOOD_TICKS + 1))
    assert not slow.take("lagged")
