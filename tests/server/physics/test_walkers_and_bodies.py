"""What walkers and dynamic sprites do to each other under rules 2, in pixels with y down."""
import pytest
from harness import Room, ball, block, near
from platformer import FLOOR, GRAVITY, faller, player

pytestmark = pytest.mark.rules(2)

WALKER_MASS = 12 * 24
WALL = block(9, 100, 104, -200, 0, type="static")


def crate(number, left, size=16, bottom=0, **fields):
    return block(number, left, left + size, bottom - size, bottom, type="dynamic", **fields)


def walk_right(room, by_calls, ticks):
    room.set({"id": 1, "vel": [0 if by_calls else 120, 15]})
    for _ in range(ticks):
        if by_calls:
            room.call("sprite.walk", id=1, by=[2, 0.25])
        room.step()


@pytest.mark.parametrize("by_calls", [False, True])
@pytest.mark.parametrize("restitution", [0, 1])
def test_it_strikes_a_ball_as_a_body_of_its_mass(room, by_calls, restitution):
    room.set(player(1, 0, 0), ball(2, 15, -12, 8, type="dynamic", restitution=restitution))
    walk_right(room, by_calls, 1)
    share = WALKER_MASS / (WALKER_MASS + room.get(2)["mass"])
    near(room.get(2)["vel"], [120 * share * (1 + restitution), 0], 0.1)


@pytest.mark.parametrize("by_calls", [False, True])
@pytest.mark.parametrize("density, least, most",
                         [(0.01, 112, 120), (1, 100, 110), (1e3, -0.1, 0.1)])
def test_a_heavier_crate_goes_slower_or_not_at_all(client, by_calls, density, least, most):
    room = Room(client, FLOOR, player(1, 0, 0), crate(2, 6, density=density, fixed_angle=True),
                gravity=GRAVITY)
    walk_right(room, by_calls, 60)
    assert least <= room.get(2)["pos"][0] - 14 <= most
    near(room.get(1)["pos"][0], room.get(2)["pos"][0] - 14, 2.01)


@pytest.mark.parametrize("by_calls", [False, True])
@pytest.mark.parametrize("density", [0.01, 1])
def test_a_row_of_crates_stops_it_at_a_wall(client, by_calls, density):
    crates = [crate(2 + n, 20 + 18 * n, density=density) for n in range(3)]
    room = Room(client, FLOOR, WALL, player(1, 0, 0), *crates, gravity=GRAVITY)
    walk_right(room, by_calls, 180)
    places = [room.get(n)["pos"][0] for n in (1, 2, 3, 4)]
    near([places[1] - places[0], places[3]], [14, 92], 0.2)
    # Contacts between bodies are soft, and give under the load.
    for left, right in zip(places[1:], places[2:]):
        near(right - left, 16, 1)
    assert "crushed" not in room.get(1)


@pytest.mark.parametrize("by_calls", [False, True])
@pytest.mark.parametrize("densities", [[0.01, 1], [0.1, 0.1, 2], [0.5] * 10])
def test_a_row_of_crates_goes_as_fast_as_one_of_its_mass(client, by_calls, densities):
    def travel(row):
        room = Room(client, FLOOR, player(1, 0, 0), gravity=GRAVITY)
        room.set(*(crate(2 + n, 6 + 16 * n, density=density, fixed_angle=True)
                   for n, density in enumerate(row)))
        walk_right(room, by_calls, 60)
        return room.get(1)["pos"][0]

    near(travel(densities), travel([sum(densities)]), 3)


def test_a_conveyor_does_not_force_it_through_a_crate(client):
    room = Room(client, {**FLOOR, "surface_speed": 120}, WALL, player(1, 0, 0), crate(2, 20),
                gravity=GRAVITY)
    room.step(180)
    near([room.get(1)["pos"][0], room.get(2)["pos"][0]], [78, 92], 1)


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_pusher_moves_a_walker_and_a_crate_in_either_order(client, order):
    room = Room(client, FLOOR, block(3, -10, 0, -30, -1, vel=[120, 0]), gravity=GRAVITY)
    room.set(player(1, 30 * order[0], 0), crate(2, 30 * order[1] - 8, fixed_angle=True))
    for _ in range(90):
        room.step()
        assert "crushed" not in room.get(1)
    wanted = [186, 200] if order[0] == 1 else [202, 188]
    near([room.get(1)["pos"][0], room.get(2)["pos"][0]], wanted, 3)


@pytest.mark.parametrize("lift", [0, -90])
def test_it_carries_a_crate_on_its_head(client, lift):
    room = Room(client, block(100, -99, 999, 0, 8), faller(1, 0, 0), crate(2, -8, bottom=-24),
                gravity=GRAVITY)
    room.step(10)
    room.set({"id": 1, "vel": [30, 0]}, {"id": 100, "vel": [0, lift]})
    room.step(60)
    near(room.get(1)["pos"], [30, lift - 12], 1)
    near(room.get(2)["pos"], [30, lift - 32], 2)


def test_it_rides_a_crate_that_rides_a_lift_and_does_not_drag_it(client):
    room = Room(client, block(100, -99, 99, 0, 8, vel=[0, -60]), crate(2, -40, 80),
                faller(1, -30, -80, vel=[60, 0]), gravity=GRAVITY)
    room.step(60)
    near(room.get(2)["pos"], [0, -100], 0.5)
    near(room.get(1)["pos"], [30, -152], 0.5)


@pytest.mark.parametrize("density", [0.001, 1, 100])
def test_it_stands_still_on_a_crate_which_falls_asleep(client, density):
    room = Room(client, FLOOR, crate(2, -8, density=density), faller(1, 3, -30), gravity=GRAVITY)
    room.step(180)
    near(room.get(1)["pos"], [3, -28], 0.3)
    assert room.get(2)["asleep"] and room.get(1)["ground"] == 2


@pytest.mark.parametrize("walkers", [[], [player(1, 0, 0, vel=[0, 300])], [faller(1, 0, 0)],
                                     [faller(1, 0, 0), faller(4, 0, -24)]])
def test_only_its_weight_under_gravity_presses_on_its_ground(client, walkers):
    room = Room(client, ball(3, 0, -200, type="static", mask=0), *walkers,
                crate(2, -10, 20, bottom=20, fixed_angle=True), gravity=GRAVITY)
    room.call("joint.set", joints=[{"id": 1, "kind": "distance", "a": 3, "b": 2}])
    room.step(20)
    mass = 400 + WALKER_MASS * sum("gravity" in walker["walker"] for walker in walkers)
    near(room.call("joint.get")["joints"][0]["force"] / 900, mass, 0.02 * mass)


def test_a_seesaw_tips_towards_the_walker_and_two_balance_it(client):
    def tilt(*places):
        room = Room(client, ball(8, 0, 4, type="static", mask=0), gravity=GRAVITY)
        room.set(block(9, -100, 100, 0, 8, type="dynamic"),
                 *(faller(n + 1, x, 0) for n, x in enumerate(places)))
        room.call("joint.set", joints=[{"id": 1, "kind": "revolute", "a": 8, "b": 9}])
        room.step(15)
        assert room.get(1)["ground"] == 9
        return room.get(9)["angle"]

    # Half of torque over inertia, times the square of a quarter of a second.
    wanted = WALKER_MASS * 900 * 60 / (1600 * 200**2 / 12 + WALKER_MASS * 60**2) / 32
    near([tilt(60), tilt(-60), tilt(60, -60)], [wanted, -wanted, 0], 0.15 * wanted)


def test_a_falling_crate_falls_no_faster_for_its_rider(client):
    room = Room(client, crate(2, -8, bottom=16), faller(1, 0, 0), crate(3, 50, bottom=16),
                gravity=GRAVITY)
    room.step(30)
    near(room.get(2)["pos"][1], room.get(3)["pos"][1], 0.01)
    near(room.get(1)["pos"][1], room.get(2)["pos"][1] - 20, 0.01)


@pytest.mark.parametrize("owner", [1, 2])
def test_a_struck_body_bounces_by_the_restitution_of_the_parts_that_meet(client, owner):
    def speed_after(of_sprite, of_part):
        sprites = [{"id": 1, "shape": {"circle": 1}, "walker": {}, "vel": [60, 0]},
                   {"id": 2, "shape": {"circle": 1}, "type": "dynamic", "pos": [2.5, 0]}]
        parts = [{"circle": 0.1, "offset": [0, side]} for side in (-3, 3)]
        sprites[owner - 1] |= {"restitution": of_sprite,
                               "shape": {"compound": [*parts, {"circle": 1, **of_part}]}}
        room = Room(client, *sprites)
        room.step()
        return room.get(2)["vel"][0]

    bouncy, dead = speed_after(1, {}), speed_after(0, {})
    assert bouncy > 1.5 * dead > 0
    near(speed_after(0, {"restitution": 1}), bouncy)
    near(speed_after(1, {"restitution": 0}), dead)
