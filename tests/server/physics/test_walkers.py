"""The character controller of rules 2 among solids and other walkers, in pixels with y down."""
import itertools

import pytest
from harness import Room, ball, block, near
from platformer import FLOOR, GRAVITY, faller, player, touching

pytestmark = pytest.mark.rules(2)


def crusher(left, right, speed=60):
    return block(50, left, right, -70, -30, vel=[0, speed])


@pytest.mark.parametrize("speed", [6, 60, 900])
@pytest.mark.parametrize("shape", ["box", "capsule"])
def test_a_crusher_leaves_a_walker_on_its_floor_and_says_so(room, speed, shape):
    thin_floor = {"id": 100, "type": "static", "shape": {"segment": [[-99, 0], [99, 0]]}}
    room.set(thin_floor, player(1, 0, 0, shape=shape), crusher(-10, 10, speed))
    for _ in range(30 * 60 // speed):
        contacts = room.step()
        walker = room.get(1)
        near(walker["pos"], [0, -12], 1e-6)
        assert walker.get("crushed", False) == (room.get(50)["pos"][1] + 20 > -23.99)
    assert touching(contacts) == {(1, 50), (1, 100)}
    room.set({"id": 50, "vel": [0, -120]})
    room.step(20)
    assert "crushed" not in room.get(1)
    near(room.get(1)["pos"], [0, -12], 1e-6)


def test_a_crusher_that_goes_right_through_leaves_it_where_it_was(room):
    room.set(FLOOR, player(1, 0, 0), crusher(-99, 99))
    for _ in range(80):
        room.step()
        near(room.get(1)["pos"], [0, -12], 1e-6)


@pytest.mark.parametrize("edge, x, crushed", [(1, -5, False), (-3, 0, True)])
def test_it_slides_clear_of_a_corner_within_its_step(room, edge, x, crushed):
    room.set(FLOOR, player(1, 0, 0), crusher(edge, 99))
    room.step(29)
    near(room.get(1)["pos"], [x, -12], 1e-6)
    assert room.get(1).get("crushed", False) == crushed


def test_a_lift_takes_it_round_a_ceilings_corner_and_a_pusher_over_a_step(room):
    room.set(block(2, -99, 99, 0, 8, vel=[0, -60]), player(1, 0, 0), block(3, 3, 99, -40, -30),
             block(4, 900, 999, 0, 8), player(5, 920, 0), block(6, 930, 999, -4, 0),
             block(7, 900, 910, -40, -6, vel=[60, 0]))
    room.step(30)
    near(room.get(1)["pos"], [-3, -42], 1e-6)
    near(room.get(5)["pos"], [946, -16], 1e-6)


@pytest.mark.parametrize("speed", [60, 3000, 30000])
def test_a_thin_pusher_of_any_speed_takes_a_row_to_the_wall_and_no_further(room, speed):
    room.set(FLOOR, block(2, 100, 101, -99, 0, type="static"), player(3, 40, 0), player(4, 10, 0),
             block(5, -1, 0, -30, -1, vel=[speed, 0]))
    room.step(80)
    near([room.get(3)["pos"][0], room.get(4)["pos"][0]], [94, 82], 1e-6)


def test_a_rising_ledge_goes_through_a_walker_that_has_no_room(room):
    room.set(block(2, -99, 99, 0, 2, vel=[0, -60], one_way=[0, -1]), player(1, 0, 0, vel=[0, 0]),
             block(3, -99, 99, -40, -30, type="static"))
    room.step(20)
    assert "crushed" not in room.get(1)
    near(room.get(1)["pos"], [0, -18], 1e-3)


def body(height, from_feet):
    """The fields of a walker of this height with its feet at 0."""
    if from_feet:
        return {"id": 1, "shape": {"rect": [-6, -height, 12, height]}}
    return {"id": 1, "shape": {"box": [12, height]}, "pos": [0, -height / 2]}


@pytest.mark.parametrize("from_feet", [False, True])
@pytest.mark.parametrize("gap, thickness", [(20, 30), (9, 30), (9, 1)])
def test_one_that_stands_up_in_a_tunnel_stays_in_it_and_can_walk_out(room, from_feet, gap,
                                                                     thickness):
    room.set(FLOOR, block(2, -40, 40, -gap - thickness, -gap, type="static"),
             {**body(8, from_feet), "walker": {"up": [0, -1], "step": 6}})
    room.step()
    room.set({**body(24, from_feet), "vel": [0, -300]})
    start = room.get(1)["pos"]
    assert touching(room.step(5)) == {(1, 2), (1, 100)}
    assert room.get(1)["crushed"] and room.get(1)["pos"] == start
    room.set({"id": 1, "vel": [60, 15]})
    room.step(60)
    assert "crushed" not in room.get(1) and room.get(1)["pos"][0] > 46
    near(room.get(1)["pos"][1], start[1], 1e-6)


def test_one_that_grows_in_the_open_rises_with_its_rider(room):
    room.set(FLOOR, player(1, 0, 0), player(2, 0, -24), block(3, 6, 9, -99, 0))
    room.step()
    room.set({"id": 1, "shape": {"box": [20, 60]}})
    room.step()
    near(room.get(1)["pos"], [-4, -30], 1e-6)
    near(room.get(2)["pos"][1], -72, 1e-6)


def stack(ids, shape="box"):
    return [player(number, 0, -24 * level, shape=shape) for level, number in enumerate(ids)]


def assert_stacked(room, ids, x, feet):
    for level, number in enumerate(ids):
        assert "crushed" not in room.get(number)
        near(room.get(number)["pos"], [x, feet - 12 - 24 * level], 1e-6)


@pytest.mark.parametrize("ids", [*itertools.permutations([1, 2, 3]), range(399, 199, -1)])
@pytest.mark.parametrize("vel", [[0, -60], [90, 240], [-1200, -1200]])
def test_a_stack_rides_a_lift(room, ids, vel):
    room.set(block(100, -50, 50, 0, 4, vel=vel), *stack(ids))
    room.step(6)
    assert_stacked(room, ids, vel[0] / 10, vel[1] / 10)


@pytest.mark.parametrize("by_calls", [False, True])
@pytest.mark.parametrize("shape", ["box", "capsule"])
def test_a_walker_takes_its_riders_up_a_step_and_a_slope(room, by_calls, shape):
    hill = [[20, 0], [20, -4], [40, -4], [60, -14], [200, -14], [200, 0]]
    room.set(FLOOR, {"id": 9, "type": "static", "shape": {"polygon": hill}},
             *stack([2, 3, 1], shape))
    room.set({"id": 2, "vel": [0 if by_calls else 120, 15]})
    for _ in range(45):
        if by_calls:
            room.call("sprite.walk", id=2, by=[2, 0])
        room.step()
    assert_stacked(room, [2, 3, 1], 90, -14)


def test_a_jump_lifts_a_stack_until_that_meets_the_ceiling(room):
    room.set(FLOOR, block(9, -99, 99, -90, -82, type="static"), *stack([3, 1, 2]))
    room.set({"id": 3, "vel": [0, -240]})
    room.step(9)
    assert_stacked(room, [3, 1, 2], 0, -10)


@pytest.mark.parametrize("speed", [-120, 120])
def test_a_queue_moves_as_one(room, speed):
    room.set(FLOOR, *(player(n, 12 * n, 0, vel=[speed, 15]) for n in (1, 2, 3)))
    room.step()
    near([room.get(n)["pos"][0] - 12 * n for n in (1, 2, 3)], [speed / 60] * 3, 1e-9)


def test_walkers_that_are_made_in_one_place_part(room):
    room.set(FLOOR, *(player(n, 0, 0) for n in range(1, 7)))
    room.step(3)
    places = sorted(room.get(n)["pos"][0] for n in range(1, 7))
    assert min(right - left for left, right in zip(places, places[1:])) > 11.99


def test_gravity_adds_to_vel_and_solids_take_from_it(client):
    room = Room(client, FLOOR, block(2, -99, 99, -70, -60), block(3, 36, 40, -99, 0),
                faller(1, 0, 0, vel=[60, -300]), gravity=GRAVITY)
    room.step(4)
    near([*room.get(1)["vel"], *room.get(1)["pos"]], [60, -240, 4, -29.5], 1e-9)
    room.step(6)
    near([*room.get(1)["vel"], room.get(1)["pos"][1]], [60, 0, -48], 1e-9)
    room.step(18)
    near([*room.get(1)["vel"], room.get(1)["ground"]], [60, 0, 100], 1e-9)
    room.step(3)
    near([*room.get(1)["vel"], *room.get(1)["pos"]], [0, 0, 30, -12], 1e-9)


def test_it_slides_into_a_steep_wedge_and_has_ground_there(client):
    faces = [{"id": 3 + side, "type": "static", "shape": {"segment": [[0, 0], [40 * side, -200]]}}
             for side in (-1, 1)]
    room = Room(client, faller(1, 9, -100), *faces, gravity=GRAVITY)
    room.step(10)
    assert not room.get(1)["ground"]
    room.step(50)
    near([*room.get(1)["pos"], *room.get(1)["vel"]], [0, -42, 0, 0], 1e-3)
    assert room.call("sprite.walk", id=1, by=[0, 0])["ground"]["normal"] == [0, -1]


def test_drop_goes_through_one_ledge(client):
    ledges = [block(2 + n, -99, 99, 40 * n, 40 * n + 4, one_way=[0, -1]) for n in range(2)]
    room = Room(client, faller(1, 0, 0), *ledges, gravity=GRAVITY)
    room.set({"id": 1, "drop": True})
    assert not touching(room.step())
    room.step(60)
    assert (room.get(1)["pos"], room.get(1)["ground"]) == ([0, 28], 3)


def test_a_conveyor_carries_it_and_its_rider_beyond_max_speed(room):
    room.set({**FLOOR, "surface_speed": 120}, player(1, 0, 0, vel=[60, 15], max_speed=30),
             player(2, 0, -24))
    assert room.call("sprite.walk", id=1, by=[0, 0])["ground"]["vel"] == [120, 0]
    room.step(60)
    assert_stacked(room, [1, 2], 150, 0)


def test_it_has_its_ground_as_soon_as_it_is_put_there(room):
    room.set(player(1, 0, 0), block(2, -50, 50, 0, 8), block(3, 100, 200, 0, 8))
    assert room.get(1)["ground"] == 2
    room.set({"id": 1, "pos": [150, -12]}, {"id": 3, "to": [152, 4]})
    assert room.get(1)["ground"] == 3
    assert room.call("sprite.walk", id=1, by=[0, 0])["ground"]["vel"] == [120, 0]
    room.set({"id": 1, "pos": [0, -13]})
    assert not room.get(1)["ground"]


def test_ground_that_is_made_under_it_carries_it_from_the_first_tick(room):
    room.set(player(1, 0, 0))
    room.set(block(2, -50, 50, 0, 8, vel=[120, 600]))
    room.step()
    near(room.get(1)["pos"], [2, -2], 1e-9)


@pytest.mark.parametrize("speed", [-120, 120])
@pytest.mark.parametrize("driven_by", ["vel", "surface_speed", "walking"])
def test_stacks_side_by_side_stay_whole(room, speed, driven_by):
    ground = {"vel": {"vel": [speed, 0]}, "surface_speed": {"surface_speed": speed}, "walking": {}}
    pace = speed if driven_by == "walking" else 0
    room.set(block(100, -999, 999, 0, 8, **ground[driven_by]))
    for n in range(1, 5):
        room.set(player(n, 12 * n, 0, vel=[pace, 15]), player(10 + n, 12 * n, -24))
    room.step(30)
    for n in range(1, 5):
        assert_stacked(room, [n, 10 + n], 12 * n + speed / 2, 0)


def test_water_holds_up_a_walker_with_gravity_only(client):
    water = block(9, -99, 99, 0, 200, type="static", sensor=True, field={"buoyancy": 2, "drag": 5})
    room = Room(client, water, faller(1, 0, 0), player(2, 50, 99, vel=[0, 0]), gravity=GRAVITY)
    room.step(300)
    near([room.get(1)["pos"][1], room.get(2)["pos"][1]], [0, 87], 0.1)


def test_a_full_picture_shows_a_rider_where_the_tick_left_it(server, room):
    def picture():
        late = server.connect().room(room.name)
        late.subscribe(topic="contacts")
        late.clock_get()
        return late.take("contacts")[0]["contacts"]

    room.set(FLOOR, *stack([1, 2, 3]))
    room.step(2)
    before = picture()
    room.call("sprite.walk", id=1, by=[50, -20])
    assert_stacked(room, [1, 2, 3], 50, -20)
    assert len(before) == 3 and picture() == before


@pytest.mark.parametrize("solids, ticks", [
    ([block(2, -8, -6, -50, 50, vel=[60, 0]), block(3, 6, 8, -50, 50, vel=[-1, 0])], 11),
    ([ball(2, -16, 0.5, 10, vel=[60, 0]), ball(3, 16, 0.5, 10, vel=[-60, 0])], 20)])
def test_two_solids_that_close_on_a_walker_do_not_throw_it_out(room, solids, ticks):
    room.set(ball(1, 0, 0, 6, walker={}), *solids)
    room.step(ticks)
    assert room.get(1)["crushed"]
    near(room.get(1)["pos"], [0, 0], 0.5)


def test_a_top_down_walker_is_pushed_along_a_slanting_wall(room):
    room.set(ball(1, 0, 0, 6, walker={}), block(2, -9, -6, -99, 99, vel=[60, 0]),
             {"id": 3, "type": "static", "shape": {"segment": [[0, -10], [80, 50]]}})
    room.step(40)
    assert "crushed" not in room.get(1)
    near(room.get(1)["pos"], [40, 27.5], 1e-6)


@pytest.mark.parametrize("ceiling_width", [4, 8])
@pytest.mark.parametrize("speed", [60, 900])
def test_a_lift_does_not_carry_a_crushed_walker_through_a_narrow_ceiling(client, ceiling_width,
                                                                         speed):
    room = Room(client, block(2, -30, 30, 0, 8),
                block(3, 6 - ceiling_width, 6, -29, -13, type="static"),
                block(4, -20, -6, -200, 200, type="static"),
                block(5, 6, 20, -200, 200, type="static"),
                player(1, 0, 12) | {"shape": {"rect": [-6, -12, 12, 12]}})
    room.step()
    room.set({"id": 1, "shape": {"rect": [-6, -24, 12, 24]}}, {"id": 2, "vel": [0, -speed]})
    room.step(20)
    assert room.get(1)["crushed"]
    near(room.get(1)["pos"], [0, 0])
