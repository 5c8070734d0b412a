"""max_speed on sprites that are not dynamic."""
import pytest
from harness import ball, block, near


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
