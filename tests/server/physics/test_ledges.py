"""What one-way ledges meet, and what they let pass."""
import math

import pytest
from harness import Room, ball, block, near

# Each has its top along y = 0, from x = 0 to 100.
LEDGES = [
    {"rect": [0, 0, 100, 4]}, {"segment": [[0, 0], [100, 0]]},
    {"tiles": ["#####", "##.##"], "size": [20, 2]},
    {"polygon": [[0, 0], [100, 0], [100, 4], [50, 1], [0, 4]]},
    {"compound": [{"rect": [0, 0, 50, 2]}, {"rect": [50, 0, 50, 2]}, {"rect": [0, 2, 100, 40]}]},
]
STOREYS = {"id": 2, "one_way": [0, -1],
           "shape": {"tiles": ["####", "", "", "####"], "size": [10, 10]}}


def begins(contacts):
    return [contact for contact in contacts if contact["phase"] == "begin"]


@pytest.mark.parametrize("speed", [30, 6000])
def test_a_ledge_meets_only_what_comes_from_its_solid_side(client, speed):
    ledge = block(2, 0, 100, 0, 4, type="static", one_way=[0, -1])
    assert Room(client, ball(1, 50, 10, 2, vel=[0, -speed]), ledge).step(60) == []
    assert Room(client, ball(1, -10, 2, 2, vel=[speed, 0]), ledge).step(60) == []
    for x in (50, -1):  # the second only clips the corner
        contacts = Room(client, ball(1, x, -10, 2, vel=[0, speed]), ledge).step(60)
        assert (contacts[0]["phase"], contacts[-1]["phase"]) == ("begin", "end")
        for contact in contacts[:-1]:
            near([*contact["normal"], contact["mtv"][0]], [0, -1, 0])


def test_a_rising_ledge_meets_what_is_above_it(room):
    room.set(ball(1, 0, -5), block(2, -9, 9, 0, 1, one_way=[0, -1], vel=[0, -18]), ball(3, 0, 1))
    assert {(contact["a"], contact["b"]) for contact in room.step(20)} == {(1, 2)}


@pytest.mark.parametrize("shape", LEDGES)
@pytest.mark.parametrize("start, way, meets", [
    ((109.9, -20), (0, 1), True),  # falls on the very edge
    ((50, -20), (0, 1), True),  # falls on a seam
    ((-30, -8), (1, 0), False),  # flies level into the corner
    ((-40, 6), (1, -0.4), False),  # rises into the corner
    ((-25, -0.03), (1, 0), False),  # meets the corner all but side on
    ((50, 60), (0, -1), False),
])
def test_contacts_and_sweeps_agree_on_what_lands(client, shape, start, way, meets):
    for ticks, angle, ids in ((1, 0, (1, 2)), (80, 2, (2, 1)), (7, 0, (2, 1))):
        turn = complex(math.cos(angle), math.sin(angle))
        pos, by = complex(*start) * turn, complex(*way) * turn * 80
        room = Room(client, {"id": ids[0], "shape": shape, "angle": angle, "one_way": [0, -1]},
                    ball(ids[1], pos.real, pos.imag, 10,
                         vel=[by.real * 60 / ticks, by.imag * 60 / ticks]))
        hits = room.call("query.sweep", shape={"circle": 10}, pos=[pos.real, pos.imag],
                         by=[by.real, by.imag], ignore=[ids[1]])["hits"]
        assert len(begins(room.step(ticks))) == len(hits) == meets


def test_what_slides_down_a_ledges_side_catches_on_no_seam(room):
    room.set(ball(1, -0.3, 1.1, vel=[0, -1]), {"id": 2, "shape": LEDGES[-1], "one_way": [0, -1]})
    room.step()
    room.set({"id": 1, "shape": {"circle": 0.5}, "vel": [0, 6]})
    assert room.step(30) == []


def test_a_sprite_lands_on_one_storey_while_it_passes_through_another(client):
    room = Room(client, block(1, 10, 20, 2, 27, vel=[0, 120]), STOREYS)
    assert [contact["tick"] for contact in begins(room.step(8))] == [2]
    contacts = Room(client, ball(1, -6, 0, 2, to=[30, 50]), STOREYS).step()
    assert [contact["phase"] for contact in contacts] == ["begin", "end"]
    near(contacts[0]["toi"], 28 / 50)


@pytest.mark.parametrize("ticks_up, meets", [(9, False), (12, True)])
def test_a_jump_must_clear_the_ledge_to_land_on_it(room, ticks_up, meets):
    room.set(ball(1, 50, 30, 10, vel=[0, -240]), block(2, 0, 100, 0, 4, one_way=[0, -1]))
    assert room.step(ticks_up) == []
    room.set({"id": 1, "vel": [0, 240]})
    assert len(begins(room.step(20))) == meets


@pytest.mark.parametrize("y, meets", [(5, True), (-5, False)])
def test_the_solid_side_turns_with_a_ledge_within_a_tick(room, y, meets):
    paddle = {"id": 2, "shape": {"rect": [0, 0, 10, 0.1]}, "one_way": [0, 1]}
    room.set(ball(1, -4, y), {**paddle, "to_angle": math.copysign(3, y)})
    assert len(begins(room.step())) == meets


@pytest.mark.parametrize("shape", LEDGES[2:])
@pytest.mark.parametrize("y, vel_y, lands", [
    (-60, 0, True), (-60, 9000, True), (60, -400, True),
    (60, -249, False),  # its centre only just clears the top
    (5, 0, False),  # it starts mostly below the top
])
def test_a_body_lands_on_top_of_a_ledge_or_meets_none_of_its_parts(client, shape, y, vel_y, lands):
    for x in (3, 40, 50):
        room = Room(client, ball(1, x, y, 10, type="dynamic", vel=[0, vel_y]),
                    {"id": 2, "type": "static", "shape": shape, "one_way": [0, -1]},
                    gravity=[0, 500])
        assert bool(room.step(120)) == lands
        if lands:
            near(room.get(1)["pos"][1], -10, 0.3)


@pytest.mark.parametrize("start, end, meets", [
    ([-9.9, -11], [-9.9, -7], True),  # a step down on to the very edge
    ([50, -11], [50, 5], True),  # a step down to past the middle
    ([-11, -9], [-7, -9], False),  # a step in from the side
    ([50, 15], [50, -9], False),  # a step up from below
    ([50, 500], [50, -9], True),  # from afar
])
def test_a_short_teleport_shows_which_side_a_sprite_came_from(client, start, end, meets):
    room = Room(client, {"id": 1, "shape": {"box": [20, 20]}, "pos": start},
                block(2, 0, 100, 0, 4, one_way=[0, -1]))
    room.step()
    room.set({"id": 1, "pos": end})
    predicted = room.call("query.predict", ticks=1)["contacts"]
    twin = Room(client, snapshot=room.call("room.snapshot")["snapshot"], watch=False)
    twin.step()
    assert room.step() == predicted and len(predicted) == meets
    assert twin.hash() == room.hash()
