"""Subscribing to each topic, plain and packed, at each rate."""
import random
import struct

import pytest
from harness import Room, ball, block, near, refused, wait_for_event
from ledge import SpriteMirror, unpack_contacts, unpack_sprites


def watch(server, room, topic, **args):
    """Another client's handle on the room, past its full picture."""
    handle = server.connect().room(room.name)
    handle.subscribe(topic=topic, **args)
    assert events_of(handle, topic)[0]["full"]
    return handle


def events_of(handle, topic):
    handle.clock_get()
    return handle.take(topic)


def test_a_full_picture_is_sent_even_if_empty(client):
    room = Room(client, watch=False)
    for topic in ("contacts", "sprites", "clock"):
        room.call("subscribe", topic=topic)
        (event,) = room.take(topic)
        assert (event["room"], event["tick"], event["full"]) == (room.name, 0, True)
        assert topic == "clock" or event[topic] == []


def test_a_late_subscriber_gets_current_contacts_as_stays(server, room):
    room.set(ball(1, 0, 0), ball(2, 1, 0))
    stay = room.step(3)[-1]
    late = server.connect().room(room.name)
    late.subscribe(topic="contacts")
    late.subscribe(topic="sprites")
    assert events_of(late, "contacts")[0]["contacts"] == [stay]
    assert events_of(late, "sprites")[0]["sprites"] == room.call("sprite.get")["sprites"]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("method, args", [
    ("sprite.remove", {"ids": [2]}),
    ("sprite.set", {"sprites": [{"id": 1, "pos": [50, 0]}, {"id": 2, "shape": {"circle": 9}}]}),
    ("sprite.set", {"sprites": [{"id": 2, "pos": [0, 0.5], "one_way": [0, 1]}]}),
    ("sprite.move", {"packed": struct.pack("<Ifff", 1, 50, 0, 0), "teleport": True}),
    ("sprite.walk", {"id": 1, "by": [-50, 0]})])
def test_a_full_picture_shows_contacts_as_their_tick_left_them(server, room, method, args, packed):
    def picture(**view):
        late = server.connect().room(room.name)
        late.subscribe(topic="contacts", packed=packed, **view)
        return unpack_contacts(events_of(late, "contacts")[0])

    room.set(ball(1, 0, 0, walker={}), ball(2, 1, 0, sensor=True))
    room.step(2)
    before = picture()
    near(before[0]["mtv"], [-1, 0])
    assert picture(unmoved=True) == before
    for _ in range(2):
        room.call(method, **args)
        assert picture() == before and picture(unmoved=True) == []
    room.step()
    assert [contact["mtv"] for contact in picture()] != [before[0]["mtv"]]


def test_an_unmoved_picture_lacks_only_what_has_moved_and_only_until_a_tick(server, room):
    def pairs():
        room.call("subscribe", topic="contacts", unmoved=True)
        return [(contact["a"], contact["b"]) for contact in room.take("contacts")[-1]["contacts"]]

    room.set(ball(1, 0, 0), ball(2, 1, 0), ball(3, 9, 0), ball(4, 10, 0))
    room.step()
    room.set({"id": 1, "angle": 1}, {"id": 3, "pos": [9, 0], "vel": [1, 0]})
    assert pairs() == [(3, 4)]
    assert [contact["phase"] for contact in room.step()] == ["stay", "stay"]
    assert pairs() == [(1, 2), (3, 4)]
    assert "unmoved" in refused(3, room.call, "subscribe", topic="sprites", unmoved=True)


def test_a_paused_room_keeps_nothing_of_sprites_that_come_and_go(start_server):
    room = Room(start_server("--max-memory", "8M").connect(), ball(1, 0, 0), ball(2, 1, 0))
    room.step()
    zigzag = {"chain": [[x, x % 2] for x in range(2000)]}
    for sprite_id in range(3, 60):
        room.set({"id": sprite_id, "shape": zigzag, "pos": [0, sprite_id]})
        room.call("sprite.remove", ids=[sprite_id])
    assert len(room.call("sprite.get")["sprites"]) == 2


def test_every_subscriber_gets_the_same_events(server, room):
    watchers = [watch(server, room, "contacts") for _ in range(5)]
    room.set(ball(1, -5, 0, vel=[30, 0]), ball(2, 0, 0))
    contacts = room.step(20)
    assert len(contacts) > 5
    for watcher in watchers:
        events = events_of(watcher, "contacts")
        assert all(event["contacts"] and "full" not in event for event in events)
        assert [contact for event in events for contact in event["contacts"]] == contacts


def test_each_subscriber_has_its_own_rate(server, room):
    rates = [({}, 1), ({"every": 7}, 7), ({"hz": 20}, 3), ({"hz": 0.5}, 120), ({"hz": 1000}, 1)]
    watchers = [watch(server, room, "clock", **args) for args, _ in rates]
    room.step(120)
    for watcher, (_, period) in zip(watchers, rates):
        ticks = [event["tick"] for event in events_of(watcher, "clock")]
        assert ticks == list(range(period, 121, period))


@pytest.mark.parametrize("packed", [False, True])
def test_a_lower_rate_keeps_every_begin_and_end_and_the_latest_stay(server, room, packed):
    watcher = watch(server, room, "contacts", every=10, packed=packed)
    room.set(ball(1, -4.1, 0, vel=[54, 0]), ball(2, 0, 0), ball(3, 0, 1.9))
    contacts = room.step(10)
    expected = [contact
                for contact in contacts if contact["phase"] != "stay" or contact["tick"] == 10]
    assert {contact["phase"] for contact in expected} == {"begin", "stay", "end"}
    (event,) = events_of(watcher, "contacts")
    assert ("packed" in event) == packed
    for got, want in zip(unpack_contacts(event), expected, strict=True):
        near(got.pop("mtv", [0, 0]), want.get("mtv", [0, 0]))
        assert got == {key: want[key] for key in got}


def test_the_clock_is_the_last_event_of_its_tick(client):
    room = Room(client, ball(1, 0, 0, spin=1), ball(2, 1, 0), watch=False)
    for topic in ("clock", "timer", "sprites", "contacts"):
        room.call("subscribe", topic=topic)
    room.call("timer.set", name="each", every=1)
    client.events.clear()
    room.call("clock.step", ticks=3)
    assert [event.body["tick"] for event in client.events] == [1] * 4 + [2] * 4 + [3] * 4
    assert [event.topic for event in client.events][3::4] == ["clock"] * 3


def test_sprites_come_whole_then_as_changes_then_as_removed(server, room):
    def next_tick():
        room.step()
        (event,) = events_of(watcher, "sprites")
        return event

    watcher = watch(server, room, "sprites")
    room.set(ball(1, 0, 0, vel=[60, 0]), ball(2, 9, 9, max_speed=5))
    assert next_tick()["sprites"] == room.call("sprite.get")["sprites"]
    assert next_tick()["sprites"] == [{"id": 1, "pos": [2, 0]}]
    room.call("sprite.remove", ids=[1])
    room.set({"id": 2, "data": "hit", "max_speed": False})
    event = next_tick()
    assert event["sprites"] == [{"id": 2, "data": "hit", "max_speed": False}]
    assert event["removed"] == [1] and not event.get("gone")


def test_sprites_that_only_moved_are_packed(server, room):
    room.set(ball(1, 0, 0, vel=[60, 120], spin=30), ball(2, 9, 9, vel=[60, 0]), ball(3, -9, 0))
    watcher = watch(server, room, "sprites", packed=True)
    room.set({"id": 2, "layer": 4})
    room.step()
    (event,) = events_of(watcher, "sprites")
    assert len(event["packed"]) == 28
    assert unpack_sprites(event) == [
        {"id": 2, "pos": [10, 9], "layer": 4},
        {"id": 1, "pos": [1, 2], "angle": 0.5, "vel": [60, 120], "spin": 30}]


@pytest.mark.parametrize("every", [1, 5])
def test_a_client_that_applies_sprites_events_ends_equal_to_sprite_get(server, client, every):
    rng, mirror = random.Random(every), SpriteMirror()
    room = Room(client, block(99, -50, 50, 10, 12, type="static"), gravity=[0, 100])
    watcher = watch(server, room, "sprites", every=every)
    mirror[99] = room.get(99)
    for tick in range(1, 101):
        number = rng.randint(1, 8)
        if rng.random() < 0.3:
            room.call("sprite.remove", ids=[number])
        if rng.random() < 0.7:
            kind, walks = rng.choice([("dynamic", False), ("kinematic", False), ("kinematic", {})])
            room.set(ball(number, rng.uniform(-9, 9), 0, rng.choice([1, 2]),
                          type=kind, walker=walks,
                          data=rng.choice([None, False, tick]), max_speed=rng.choice([False, 50])))
        room.step()
        if tick % every == 0:
            for event in events_of(watcher, "sprites"):
                mirror.apply(event)
            assert mirror == {sprite["id"]: sprite for sprite in room.call("sprite.get")["sprites"]}


def test_labels_hold_several_views_and_the_same_label_replaces_one(client):
    def labels(ticks):
        room.take("clock")
        room.step(ticks)
        return sorted(event.get("as", "") for event in room.take("clock"))

    room = Room(client)
    room.call("subscribe", topic="clock")
    room.call("subscribe", topic="clock", as_="slow", every=2)
    assert labels(2) == ["", "", "slow"]
    room.call("subscribe", topic="clock", as_="slow", every=1)
    assert labels(2) == ["", "", "slow", "slow"]
    room.call("unsubscribe", topic="clock")
    assert labels(1) == ["slow"]
    room.call("unsubscribe", topic="clock", as_="slow")
    assert labels(1) == []


def test_a_bad_subscription_is_named_and_leaves_the_old_view(room):
    for key, args in [("topic", {"topic": "gossip"}), ("topic", {"topic": None}),
                      ("every", {"every": 0}), ("every", {"every": 1.5}), ("hz", {"hz": 0}),
                      ("hz", {"every": 1, "hz": 1}), ("area", {"area": [0, 0, 1]}),
                      ("range", {"follow": 1}), ("phases", {"phases": ["middle"]}),
                      ("packed", {"packed": 1}), ("as", {"as": 5})]:
        assert key in refused(3, room.call, "subscribe", **{"topic": "contacts", **args}), args
    room.set(ball(1, 0, 0), ball(2, 1, 0))
    assert len(room.step()) == 1


def test_a_running_room_sends_events_unasked_and_survives_its_subscribers(server, room):
    room.set(ball(1, 0, 0), ball(2, 1, 0))
    leaver, stayer = watch(server, room, "contacts"), watch(server, room, "contacts")
    room.call("clock.resume")
    assert wait_for_event(leaver.client, "contacts")["tick"] == 1
    leaver.client.close()
    assert [wait_for_event(stayer.client, "contacts")["tick"] for _ in range(5)] == [1, 2, 3, 4, 5]
