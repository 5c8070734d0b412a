"""Views of a place, of a followed sprite, and of chosen ids or phases."""
import random

import pytest
from harness import Room, ball, block, refused


def ids_of(event):
    return [sprite["id"] for sprite in event["sprites"]]


def phases(contacts):
    return [(contact["a"], contact["b"], contact["phase"]) for contact in contacts]


def test_an_area_tells_who_entered_left_and_was_removed(client):
    room = Room(client, ball(1, 5, 5), ball(2, 6, 6, layer=0), ball(3, 50, 5), ball(4, 10.9, 5))
    room.call("subscribe", topic="sprites", area=[0, 0, 10, 10])
    (picture,) = room.take("sprites")
    assert picture["full"] and ids_of(picture) == [1, 2, 4]
    room.set({"id": 1, "pos": [90, 0]}, {"id": 3, "pos": [5, 5]})
    room.call("sprite.remove", ids=[2])
    room.step()
    (event,) = room.take("sprites")
    assert (event["sprites"], event["gone"], event["removed"]) == ([room.get(3)], [1], [2])


def test_a_followed_sprite_carries_its_view_along(client):
    room = Room(client, ball(1, 0, 0), ball(2, 9, 0), ball(3, 9, 9), ball(4, 100, 0))
    room.call("subscribe", topic="sprites", follow=1, range=10)
    assert ids_of(room.take("sprites")[0]) == [1, 2]
    room.set({"id": 1, "pos": [95, 0]})
    room.step()
    room.call("sprite.remove", ids=[1])
    room.step()
    moved, bereft = room.take("sprites")
    assert (ids_of(moved), moved["gone"]) == ([1, 4], [2])
    assert (bereft["gone"], bereft["removed"]) == ([4], [1])


def test_labels_tell_views_apart_and_the_same_label_replaces(client):
    room = Room(client, ball(1, 0, 0, vel=[1, 0]), ball(2, 9, 0, vel=[1, 0]))
    for label, ids in (("x", [2]), ("y", [2]), ("x", [1])):
        room.call("subscribe", topic="sprites", as_=label, ids=ids)
    room.take("sprites")
    room.step()
    assert sorted((e["as"], ids_of(e)) for e in room.take("sprites")) == [("x", [1]), ("y", [2])]
    room.call("unsubscribe", topic="sprites", as_="y")
    room.step()
    assert [event["as"] for event in room.take("sprites")] == ["x"]


def test_a_contact_begins_on_entering_a_view_and_ends_on_leaving_it(client):
    room = Room(client, ball(1, 50, 0), ball(2, 51, 0), watch=False)
    room.call("subscribe", topic="contacts", area=[-5, -5, 10, 10])
    assert room.step() == []
    room.set({"id": 1, "pos": [0, 0]}, {"id": 2, "pos": [1, 0]})
    assert phases(room.step(2)) == [(1, 2, "begin"), (1, 2, "stay")]
    room.set({"id": 1, "pos": [50, 0]}, {"id": 2, "pos": [51, 0]})
    assert phases(room.step(2)) == [(1, 2, "end")]


def test_a_floor_in_view_does_not_show_its_distant_contacts(client):
    floor = block(9, -100, 100, -2, 0, type="static")
    room = Room(client, ball(1, 0, 0), ball(2, 80, 0), floor, watch=False)
    room.call("subscribe", topic="contacts", area=[-5, -5, 10, 10])
    assert phases(room.step()) == [(1, 9, "begin")]


def test_a_bullet_that_crosses_a_view_within_a_tick_is_seen_to_hit(client):
    wall = block(2, 50, 51, -9, 9, type="static")
    room = Room(client, ball(1, 0, 0, vel=[6000, 0]), wall, watch=False)
    room.call("subscribe", topic="contacts", area=[45, -5, 10, 10])
    assert phases(room.step()) == [(1, 2, "begin"), (1, 2, "end")]


def test_ids_and_phases_pick_contacts(client):
    room = Room(client, ball(1, 0, 0), ball(2, 1.5, 0), ball(3, 3, 0), watch=False)
    room.call("subscribe", topic="contacts", ids=[3], phases=["begin", "end"])
    assert phases(room.step(3)) == [(2, 3, "begin")]
    room.call("sprite.remove", ids=[1, 3])
    assert phases(room.step()) == [(2, 3, "end")]


def test_unsubscribing_delivers_the_begins_that_were_waiting(client):
    room = Room(client, ball(1, 0, 0), ball(2, 1, 0), watch=False)
    room.call("subscribe", topic="contacts", every=100)
    assert room.step(3) == []
    room.call("unsubscribe", topic="contacts")
    assert phases(room.step()) == [(1, 2, "begin")]


@pytest.mark.parametrize("field, args", [
    ("range", {"follow": 1}),
    ("range", {"range": 5}),
    ("follow", {"follow": 1, "range": 5, "area": [0, 0, 1, 1]}),
    ("area", {"area": [0, 0, -1, 1]}),
    ("area", {"area": [0, 0, 1, 1], "topic": "clock"}),
    ("phases[1]", {"phases": ["begin", "middle"], "topic": "contacts"}),
    ("phases", {"phases": ["begin"]}),
    ("as", {"as_": "x" * 129}),
])
def test_a_senseless_view_is_refused_by_name(room, field, args):
    assert refused(3, room.call, "subscribe", **{"topic": "sprites", **args}).startswith(field)


@pytest.mark.parametrize("view", [
    {"area": [10, 10, 20, 20]},
    {"follow": 1, "range": 12, "every": 3, "packed": True},
    {"area": [0, 0, 30, 30], "ids": list(range(1, 20)), "hz": 15},
])
def test_begins_and_ends_pair_up_in_a_crowd(client, view):
    rng = random.Random(1)

    def anywhere(number):
        speed = rng.choice([20, 20, 400])
        return ball(number, rng.uniform(0, 40), rng.uniform(0, 40), rng.uniform(1, 3),
                    vel=[rng.uniform(-speed, speed), rng.uniform(-speed, speed)])

    room = Room(client, *map(anywhere, range(1, 60)), watch=False)
    room.call("subscribe", topic="contacts", **view)
    touching, ends = set(), 0
    for _ in range(30):
        room.call("sprite.remove", ids=[rng.randrange(1, 60)])
        room.set(*map(anywhere, rng.sample(range(1, 60), 25)))
        for a, b, phase in phases(room.step(4)):
            assert ((a, b) in touching) == (phase != "begin")
            touching = touching - {(a, b)} if phase == "end" else touching | {(a, b)}
            ends += phase == "end"
    room.call("subscribe", topic="contacts", **view, as_="now")
    assert ends > 50 and touching == {(a, b) for a, b, _ in phases(room.step(0))}
