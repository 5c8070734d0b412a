"""Groups, ttl and fragile sprites, and how every reader of a tick sees their removal."""
import ledge
import pytest
from harness import Room, ball, block, near

pytestmark = pytest.mark.rules(2)


def ids(room):
    return [sprite["id"] for sprite in room.call("sprite.get")["sprites"]]


def phases(contacts):
    return [(contact["a"], contact["b"], contact["phase"]) for contact in contacts]


def bullet(number, x, y, speed, **fields):
    return ball(number, x, y, 0.1, **{"sensor": True, "fragile": True, "vel": [speed, 0], **fields})


def wall(number, left, **fields):
    return block(number, left, left + 1, -9, 9, **{"type": "static", **fields})


def test_sprites_of_one_group_never_meet(client):
    room = Room(client, block(1, -9, 9, -1, 0, type="static", group=7),
                ball(2, -5, 1, type="dynamic", group=7), ball(3, 0, 1, type="dynamic", group=8),
                ball(4, 5, 1, walker={"up": [0, 1]}, vel=[0, -5], group=7),
                ball(5, -5, 9, type="dynamic", vel=[0, -900], group=7), gravity=[0, -10])
    assert {pair[:2] for pair in phases(room.step(60))} == {(1, 3)}
    assert [number for number in (2, 3, 4, 5) if room.get(number)["pos"][1] > 0] == [3]
    assert room.get(3)["asleep"]
    room.set({"id": 3, "group": 7})
    assert phases(room.step(30)) == [(1, 3, "end")]
    room.set({"id": 3, "group": False})
    assert (1, 3, "begin") in phases(room.step()) and "group" not in room.get(3)


def test_a_ricochet_passes_through_its_own_group(client):
    room = Room(client, ball(1, 0, 0, 0.1, type="dynamic", vel=[6000, 0], restitution=1, group=7),
                ball(2, -20, 0, group=7), wall(3, 10))
    assert phases(room.step()) == [(1, 3, "begin"), (1, 3, "end")]
    near(room.get(1)["vel"], [-6000, 0], 1)


def test_ttl_counts_down_even_in_a_room_where_nothing_moves(client):
    room = Room(client, wall(1, 0, ttl=4), wall(2, 5, ttl=4), wall(3, 9, ttl=4))
    room.step(3)
    assert room.get(1)["ttl"] == 1
    room.set({"id": 1, "data": "an edit keeps it"}, {"id": 2, "ttl": 2}, {"id": 3, "ttl": False})
    copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"])
    for left in ([2, 3], [3], [3]):
        room.step()
        copy.step()
        assert ids(room) == left and copy.hash() == room.hash()


def test_what_rests_on_or_hangs_from_an_expiring_sprite_falls(client):
    room = Room(client, block(1, -9, 9, -1, 0, type="static", ttl=90),
                ball(2, 0, 1, type="dynamic"), ball(3, 0, -5, type="dynamic"), gravity=[0, -10])
    room.call("joint.set", joints=[{"id": 1, "kind": "distance", "a": 1, "b": 3}])
    room.step(89)
    assert room.get(2)["asleep"] and room.get(3)["asleep"]
    [last] = room.step()
    assert last["phase"] == "stay" and last["impulse"] > 0
    near(last["normal"], [0, -1])
    assert room.call("joint.get")["joints"] == [] and room.take("broken") == []
    assert phases(room.step(6)) == [(1, 2, "end")]
    near(room.get(2)["vel"] + room.get(3)["vel"], [0, -1, 0, -1])


@pytest.mark.parametrize("kind", [{}, {"sensor": False}, {"sensor": False, "type": "dynamic"}])
@pytest.mark.parametrize("first, second", [(3, 4), (4, 3)])
def test_a_bullet_passes_sensors_and_reports_nothing_behind_the_first_solid(client, kind, first,
                                                                            second):
    # It would end the tick inside the second wall.
    room = Room(client, bullet(1, 0, 0, 6000, **kind), wall(2, 10, sensor=True), wall(first, 40),
                wall(second, 99.5), wall(5, 60, sensor=True))
    contacts = room.step()
    assert 1 not in ids(room)
    copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"])
    contacts += room.step(2)
    assert sorted(phases(contacts)) == [(1, b, phase) for b in (2, first)
                                        for phase in ("begin", "end")]
    hit = next(contact for contact in contacts if contact["b"] == first)
    near(hit["toi"], 0.399)
    near(hit["normal"], [-1, 0])
    copy.step(2)
    assert copy.hash() == room.hash()


def test_a_dynamic_bullet_pushes_nothing_after_it_has_broken(client):
    room = Room(client, bullet(1, 0, 0, 6000, type="dynamic", sensor=False, restitution=1),
                wall(2, 10), ball(3, -10, 0, type="dynamic"))
    room.step()
    assert ids(room) == [2, 3] and room.get(3)["vel"] == [0, 0]


def test_a_bullet_flies_on_through_a_vase_that_another_broke_first(client):
    room = Room(client, bullet(1, 0, 1, 6000), bullet(2, 20, -1, 6000, sensor=False),
                wall(3, 40, fragile=True))
    assert phases(room.step()) == [(2, 3, "begin"), (2, 3, "end")]
    assert ids(room) == [1]


def test_a_bullet_that_meets_two_sprites_at_once_hits_both(client):
    room = Room(client, bullet(1, 0, 0, 600), block(2, 5, 6, 0, 1), block(3, 5, 6, -1, 0))
    assert [pair[1] for pair in phases(room.step()) if pair[2] == "begin"] == [2, 3]


def test_every_view_gets_the_hit_of_a_bullet_that_is_gone(client):
    def scene(fragile):
        room = Room(client, bullet(1, 4.87, 0, 3, fragile=fragile), wall(2, 5), ball(3, 0, 3))
        room.call("subscribe", topic="contacts", as_="area", area=[0, -1, 9, 2])
        room.call("subscribe", topic="contacts", as_="far", area=[0, 5, 9, 2])
        room.call("subscribe", topic="contacts", as_="follow", follow=3, range=8)
        room.call("subscribe", topic="contacts", as_="ids", ids=[1])
        room.call("subscribe", topic="contacts", as_="packed", packed=True)
        room.take("contacts")
        seen = {"predicted": room.call("query.predict", ticks=1, mask=1)["contacts"]}
        room.call("clock.step")
        room.call("subscribe", topic="contacts", as_="late")
        events = room.take("contacts")
        return room, seen | {event.get("as"): ledge.unpack_contacts(event) for event in events}

    room, seen = scene(True)
    assert seen == scene(False)[1] and "far" not in seen and len(seen) == 7
    near(seen["area"][0]["mtv"], [-0.02, 0])
    room.set(bullet(1, 0, 0, 0))  # the id is free at once
    assert phases(room.step()) == 6 * [(1, 2, "end")]


@pytest.mark.parametrize("packed", [False, True])
def test_a_sprites_view_follows_ttl(client, packed):
    room = Room(client, ball(1, 0, 0, vel=[60, 0], ttl=3))
    room.call("subscribe", topic="sprites", packed=packed)
    room.step(3)
    events = room.take("sprites")
    assert [sprite["ttl"] for event in events for sprite in event["sprites"]] == [3, 2, 1]
    assert events[-1]["removed"] == [1]


@pytest.mark.parametrize("first", [{"type": "static"}, {"type": "kinematic"},
                                   {"type": "static", "fragile": True}, {"walker": {}}])
@pytest.mark.parametrize("behind", [{"type": "dynamic"}, {"walker": {}}])
@pytest.mark.parametrize("x", [50, 100.5])  # on the bullet's way, and where it ends the tick
def test_a_kinematic_bullet_pushes_nothing_behind_what_it_hit(client, first, behind, x):
    room = Room(client, bullet(1, 0, 0, 6000, sensor=False), block(2, 10, 11, -9, 9, **first),
                ball(3, x, 0, **behind))
    assert {pair[:2] for pair in phases(room.step(3))} == {(1, 2)}
    assert 1 not in ids(room)
    assert room.get(3)["pos"] == [x, 0] and room.get(3)["vel"] == [0, 0]


def test_a_kinematic_bullet_strikes_the_first_bodies_on_its_way_and_no_others(client):
    room = Room(client, block(1, -1, 0, -9, 9, fragile=True, vel=[6000, 0]),
                ball(2, 10, -5, type="dynamic"), ball(3, 10, 5, type="dynamic"),
                ball(4, 50, 0, type="dynamic"), wall(5, 200))
    assert {pair[:2] for pair in phases(room.step())} == {(1, 2), (1, 3)}
    for number, speed in (2, 6000), (3, 6000), (4, 0):
        near(room.get(number)["vel"], [speed, 0], 1)


def test_a_kinematic_bullet_neither_shoves_nor_crushes_the_walker_that_it_hits(client):
    room = Room(client, bullet(1, 0, 0, 6000, sensor=False), ball(2, 50, 0, walker={}),
                wall(3, 53))
    [hit] = [contact for contact in room.step() if contact["phase"] == "begin"]
    assert (hit["a"], hit["b"]) == (1, 2) and ids(room) == [2, 3]
    near(hit["toi"], 0.489)
    assert room.get(2)["pos"] == [50, 0] and not room.get(2).get("crushed")


def test_a_body_flies_on_through_a_vase_that_another_broke_first(client):
    room = Room(client, ball(1, 0, 5, type="dynamic", vel=[6000, 0]),
                ball(2, 20, -5, type="dynamic", vel=[6000, 0]), wall(3, 40, fragile=True))
    assert {pair[:2] for pair in phases(room.step())} == {(2, 3)}
    near(room.get(1)["pos"] + room.get(1)["vel"], [100, 5, 6000, 0])
