"""Small, valid calls that cost a great deal. Each must end within the server's caps.

With `-m "" -rP` all of them run, and print what they cost.
"""
import contextlib
import ctypes
import itertools
import math
import re
import signal
import time
from pathlib import Path

import msgpack
import pytest
from harness import Room, ball, near, refused, wait_until
from limits import start_capped
from specimens import checkerboard, dots, fan, heap_of, ragged, ring, slanted_comb

heavy = pytest.mark.heavy


@pytest.fixture
def server(start_server, request):
    return start_capped(start_server, request, *getattr(request, "param", []))


@pytest.fixture
def measured(server):
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)) == 0

    @contextlib.contextmanager
    def measure():
        start = time.clock_gettime(clock.value)
        yield
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak_kib = int(re.search(r"VmHWM:\s*(\d+)", status)[1])
        print(f"{time.clock_gettime(clock.value) - start:.2f} s of CPU, {peak_kib >> 10} MiB")

    return measure


@pytest.fixture
def collide(client, measured):
    def call(a, b, **pose_a):
        with measured():
            return client.call("collide", {"a": {"shape": a, **pose_a}, "b": {"shape": b}})

    return call


@pytest.fixture
def tick(client, measured):
    """Steps a new room once, and returns it with its packed contacts."""
    def step(*sprites, **options):
        room = Room(client, *sprites, watch=False, **options)
        room.call("subscribe", topic="contacts", packed=True)
        with measured():
            room.call("clock.step")
        return room, len(room.take("contacts")[-1]["packed"]) // 20

    return step


def ground(shape):
    return {"id": 9999, "type": "static", "shape": shape}


def field(count, **fields):
    return [ball(n + 1, 3 * (n % 300), 3 * (n // 300), **fields) for n in range(count)]


def test_loading_a_slanted_comb(room, measured):
    with measured():
        room.set(ground(slanted_comb()))
    assert room.call("query.point", point=[-99.5, 100.5])["ids"] == [9999]


def test_two_checkerboards_deep_in_each_other(collide):
    assert collide(checkerboard(), checkerboard(), pos=[3.3, 4.4], angle=0.3)["approx"]


@heavy
def test_two_checkerboards_that_fit_exactly(collide):
    assert not collide(checkerboard(), checkerboard(odd=1))["hit"]


@heavy
def test_two_chains_whose_lines_all_touch(collide):
    assert not collide(fan(), fan(), angle=math.pi)["hit"]


@heavy
def test_two_slanted_chains_that_never_touch(collide):
    zigzag = {"chain": [[n % 2 * 1e4 + n / 8, n % 2 * 1e4] for n in range(4096)]}
    assert not collide(zigzag, zigzag, pos=[600, 0])["hit"]


@heavy
def test_two_slanted_combs_in_each_other(collide):
    assert not collide(slanted_comb(), slanted_comb(), pos=[80, 8120], angle=math.pi)["hit"]


def test_a_long_chain_that_goes_round_and_round_a_map(collide):
    assert not collide({"chain": ring(4, 1100) * 1024}, checkerboard(), pos=[512, 512])["hit"]


@heavy
def test_an_overlap_that_outlasts_its_work_goes_by_the_boxes(collide):
    found = collide(heap_of(checkerboard(32)), heap_of(checkerboard(32, odd=1)))
    assert found["hit"] and found["approx"]
    near(found["mtv"], [0, -32])
    near(found["points"][0], [16, 16])


@heavy
def test_a_ray_that_outlasts_its_work_is_refused(client, measured):
    room = Room(client, ground(heap_of({"tiles": ["#." * 512], "size": [1, 1]})))
    with measured():
        message = refused(8, room.call, "query.ray", from_=[-1, 0], to=[2000, 0])
    assert "too many parts of sprite 9999" in message


@heavy
def test_an_overlap_is_bounded_as_a_whole(client, measured):
    posts = [ball(n + 1, n % 100 * 30, n // 100 * 30, 10, type="static") for n in range(10_000)]
    scribble = {"chain": [[n * 1237 % 3000, n * n % 2999] for n in range(4096)]}
    room = Room(client, *posts, watch=False)
    with measured():
        assert "too much work" in refused(8, room.call, "query.overlap", shape=scribble)


def test_a_map_swept_into_a_map(client, measured):
    room = Room(client, ground(checkerboard()))
    with measured():
        hits = room.call("query.sweep", shape=checkerboard(), pos=[-2024, 0], by=[4000, 8])["hits"]
    near(hits[0]["fraction"], 0.25)


@heavy
def test_a_sweep_that_outlasts_its_work_is_refused(client, measured):
    room = Room(client, ground(dots()))
    with measured():
        message = refused(8, room.call, "query.sweep", shape=dots(), pos=[-2000, 1], by=[4000, 0])
    assert "too many parts of sprite 9999" in message


@heavy
def test_a_sweep_through_everything(client, measured):
    room = Room(client, *field(100_000))
    with measured():
        found = room.call("query.sweep", shape={"rect": [-9, -9, 1, 1e4]}, by=[1e9, 0], all=True)
    assert len(found["hits"]) == 100_000


def test_a_large_body_shot_at_a_map(tick):
    shot = {"id": 1, "type": "dynamic", "shape": {"box": [900, 900]}, "pos": [-1000, 512]}
    room, _ = tick({**shot, "vel": [2e5, 0]}, ground(checkerboard()))
    near(room.get(1)["pos"], [-450, 512], 1)


def test_a_long_rod_whirling_over_a_map(tick):
    rod = {"id": 1, "shape": {"box": [2000, 1]}, "pos": [512, -10], "spin": 1e9}
    assert tick(rod, ground(checkerboard()))[1] > 0


@heavy
def test_two_long_loops_whirling_one_in_the_other(tick):
    inner = {"id": 1, "shape": {"chain": ring(), "loop": True}, "spin": 1e4}
    outer = {"id": 2, "shape": {"chain": ring(radius=101), "loop": True}, "spin": -1e4}
    assert tick(inner, outer)[1] == 0


def test_a_walker_that_crosses_a_map_in_a_tick(tick):
    walker = {"id": 1, "shape": {"box": [2, 2]}, "pos": [0, -1], "walker": {"up": [0, -1]}}
    room, _ = tick({**walker, "vel": [6e4, 10]}, ground(checkerboard()))
    near(room.get(1)["pos"], [1000, -1])


def test_a_body_with_many_corners_deep_in_a_map_is_a_fault(client, measured):
    body = {"id": 1, "type": "dynamic", "shape": {"polygon": ring(radius=500)}, "pos": [512, 512]}
    room = Room(client, body, ground(checkerboard()))
    before = room.hash()
    with measured():
        assert "1 and 9999 would touch at too many parts" in refused(8, room.step)
    assert room.hash() == before


@heavy
def test_a_dynamic_checkerboard_deep_in_another(tick):
    body = {"id": 1, "type": "dynamic", "shape": checkerboard(), "pos": [0.3, 0.3]}
    assert tick(body, ground(checkerboard()), rules=1)[1] == 1


# Its margin follows its radius, and so takes in hundreds of tiles round each of its own.
@heavy
def test_a_dynamic_checkerboard_deep_in_another_is_a_fault_from_rules_2(client, measured):
    body = {"id": 1, "type": "dynamic", "shape": checkerboard(), "pos": [0.3, 0.3]}
    room = Room(client, body, ground(checkerboard()), watch=False, rules=2)
    before = room.hash()
    with measured():
        assert "too many parts" in refused(8, room.step)
    assert room.hash() == before


@heavy
def test_a_hundred_thousand_sprites_on_one_point_are_a_fault(client, measured):
    room = Room(client, *(ball(n + 1, 0, 0) for n in range(100_000)))
    with measured():
        assert "pairs" in refused(8, room.step)


@heavy
@pytest.mark.parametrize("kind, rules", [("kinematic", 2), ("dynamic", 1)])
def test_two_thousand_sprites_on_one_point(tick, kind, rules):
    sprites = [ball(n + 1, 0, 0, type=kind) for n in range(2000)]
    assert tick(*sprites, rules=rules)[1] == 2000 * 1999 // 2


# Some pairs are pushed clear within the tick, so the contacts are those that still overlap.
@heavy
def test_two_thousand_bodies_on_one_point_part_without_speed_from_rules_2(tick):
    room, contacts = tick(*(ball(n + 1, 0, 0, type="dynamic") for n in range(2000)), rules=2)
    bodies = room.call("sprite.get")["sprites"]
    assert max(math.hypot(*body["vel"]) for body in bodies) < 1e-3
    pairs = itertools.combinations([body["pos"] for body in bodies], 2)
    assert contacts >= sum(math.dist(a, b) < 1.99 for a, b in pairs) > 0


@heavy
def test_one_body_at_the_greatest_speed_among_three_thousand(tick):
    bodies = field(3000, type="dynamic")
    bodies[0]["vel"] = [1e9, 1e7]
    assert tick(*bodies)[1] > 0


@heavy
def test_a_thousand_walkers_on_one_point(tick):
    assert tick(*(ball(n + 1, 0, 0, walker={"up": [0, -1]}) for n in range(1000)))[1] > 0


# If every body went on bouncing, the impacts that they foresee would not fit.
@heavy
@pytest.mark.parametrize("server", [["--max-memory", "500M"]], indirect=True)
def test_a_thousand_bodies_shot_at_one_point(tick):
    shots = [ball(n + 1, x, y, type="dynamic", restitution=1, vel=[-120 * x, -120 * y])
             for n, (x, y) in enumerate(ring(1000))]
    assert tick(*shots)[1] > 1000


@heavy
def test_the_longest_history_of_a_thousand_moving_sprites(client, measured):
    room = Room(client, *field(1000, vel=[1, 0]), history=3600)
    with measured():
        room.step(3600)
        assert room.call("query.point", point=[0, 0], tick=1)["ids"] == [1]


@heavy
def test_a_prediction_of_a_large_room(client, measured):
    room = Room(client, *field(100_000), ball(10**6, -2.5, 0, vel=[60, 0]))
    with measured():
        assert len(room.call("query.predict", ticks=1)["contacts"]) == 1


@heavy
def test_twenty_heaps_of_circles_on_one_point(tick):
    assert tick(*({"id": n + 1, "shape": heap_of({"circle": 1})} for n in range(20)))[1] == 190


def skip_message(unpacker):
    with contextlib.suppress(msgpack.OutOfData):
        unpacker.skip()
        return True


@heavy
def test_4096_different_views_of_everything(client, measured):
    room = Room(client, *field(1000, vel=[1, 0]), watch=False)
    unread = msgpack.Unpacker()  # decoding the full pictures would take a minute
    for number in range(4096):
        client.notify("subscribe", {"room": room.name, "topic": "sprites", "packed": True,
                                    "as": str(number), "area": [-9, -9, 1e4 + number, 1e4]})
        while not skip_message(unread):
            unread.feed(client.socket.recv(1 << 20))
    with measured():
        room.call("clock.step")
    assert len(room.take("sprites")) == 4096


@heavy
def test_1024_timers_that_each_move_a_thousand_sprites(client, measured):
    room = Room(client, *field(1000))
    calls = [["sprite.set", {"sprites": [{"id": n + 1, "angle": 1} for n in range(1000)]}]]
    for number in range(1024):
        room.call("timer.set", name=str(number), every=1, calls=calls)
    with measured():
        room.step()
    assert room.get(1000)["angle"] == 1


def test_small_shapes_that_stand_for_large_ones_stop_at_the_memory_limit(start_server, request):
    room = Room(start_capped(start_server, request, "--max-memory", "64M").connect())
    before = room.hash()
    maps = [{"id": n + 1, "shape": ragged()} for n in range(1000)]
    assert "memory" in refused(8, room.set, *maps) and room.hash() == before


def test_questions_that_nobody_will_read_the_answers_to_are_not_answered(start_server, request):
    server = start_capped(start_server, request, "--max-queue", "16M")
    room, deaf = Room(server.connect(), *field(20_000), watch=False), server.connect()
    server.process.send_signal(signal.SIGSTOP)  # so that it has them all before it hangs up
    for _ in range(1500):
        deaf.send("sprite.get", {"room": room.name})
    deaf.notify("sprite.set", {"room": room.name, "sprites": [{"id": 1, "data": "asked"}]})
    server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: room.get(1).get("data"))
    assert "does not read" in server.log
