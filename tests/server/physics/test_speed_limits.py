"""max_speed on sprites that are not dynamic."""
import pytest
from harness import Room, ball, block, near
from platformer import GRAVITY, faller, player


@pytest.mark.parametrize("order", [{"vel": [3600, 4800]}, {"to": [60, 80]}])
def test_a_kinematic_sprite_keeps_to_its_limit(room, order, rules):
    room.set(ball(1, 0, 0, max_speed=60, **order))
    room.step()
    near(room.get(1)["pos"], [60, 80] if rules == 1 else [0.6, 0.8], 1e-9)


@pytest.mark.rules(2)
def test_a_near_target_is_reached_exactly_and_a_teleport_is_not_capped(room):
    room.set(ball(1, 0.7, 0, max_speed=60, to=[0.1, 0.3]), ball(2, 0, 9, max_speed=0, vel=[5, 0]))
    room.set({"id": 2, "pos": [500, 9]})
    room.step(2)
    assert (room.get(1)["pos"], room.get(2)["pos"]) == ([0.1, 0.3], [500, 9])


@pytest.mark.parametrize("order", [{"vel": [1e6, 0]}, {"to": [1e4, 0]}])
@pytest.mark.rules(2)
def test_a_body_feels_only_the_capped_speed(room, order):
    room.set(block(1, -1, 0, 0, 1, max_speed=3), block(2, 0, 1, 0, 1, type="dynamic"))
    room.step()
    room.set({"id": 1, **order})
    room.step()
    near(room.get(2)["vel"], [3, 0], 0.1)


@pytest.mark.rules(2)
@pytest.mark.parametrize("limits, order, moved", [
    ({}, {"vel": [6e4, 0]}, [2, 0]),
    ({}, {"vel": [-6e4, 6e4]}, [-2, 2]),
    ({}, {"to": [500, -500]}, [2, -2]),
    ({"max_rise": 300, "max_fall": 600}, {"vel": [60, -6e4]}, [1, -5]),
    ({"max_rise": 300, "max_fall": 600}, {"vel": [6e4, 6e4]}, [2, 10]),
    ({"up": None}, {"vel": [3e4, 4e4]}, [1.2, 1.6])])
def test_a_walker_has_a_limit_across_up_and_two_along_it(room, limits, order, moved):
    room.set(player(1, 0, 12, max_speed=120, walker={"up": [0, -1], **limits}, **order))
    room.step()
    near(room.get(1)["pos"], moved, 1e-9)


@pytest.mark.rules(2)
def test_walks_and_vel_share_a_ticks_worth_even_through_a_snapshot(client):
    room = Room(client, player(1, 0, 12, max_speed=120, vel=[120, 0]))
    near(room.call("sprite.walk", id=1, by=[1.5, 0])["pos"], [1.5, 0], 1e-9)
    copy = Room(client, snapshot=room.call("room.snapshot")["snapshot"])
    for _ in range(2):
        near(room.call("sprite.walk", id=1, by=[-50, 50])["pos"], [1, 2], 1e-9)
    copy.step()
    near(copy.get(1)["pos"], [2, 0], 1e-9)
    room.step()
    near(room.call("sprite.walk", id=1, by=[50, 0])["pos"], [3, 2], 1e-9)


@pytest.mark.rules(2)
def test_what_a_blocked_walk_has_used_is_hashed(client):
    room = Room(client, player(1, 0, 12, max_speed=120), block(2, 6, 9, -50, 50))
    before = room.hash()
    assert room.call("sprite.walk", id=1, by=[1, 0])["pos"] == [0, 0]
    assert room.hash() != before


@pytest.mark.rules(2)
def test_max_fall_is_a_terminal_velocity(client):
    settings = {"up": [0, -1], "gravity": True, "max_fall": 200}
    room = Room(client, faller(1, 0, 0, walker=settings, vel=[900, 0]), gravity=GRAVITY)
    room.step(60)
    near(room.get(1)["vel"], [900, 200], 1e-9)
