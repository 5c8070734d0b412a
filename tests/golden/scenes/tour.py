"""Short matches that between them use every shape, joint and command."""
import math
import random
import struct

from harness import Room, ball, block

STAR = [[0, 10], [3, 3], [10, 3], [5, -2], [6, -9], [0, -5], [-6, -9], [-5, -2], [-10, 3], [-3, 3]]


def solid_shapes(size):
    star = [[x * size / 10, y * size / 10] for x, y in STAR]
    return [
        {"circle": size},
        {"box": [2 * size, size]},
        {"rect": [0, -size, size, 2 * size]},
        {"capsule": [[-size / 2, 0], [size / 2, 0]], "radius": size / 2},
        {"polygon": star[::2]},
        {"polygon": star},
        {"tiles": ["#.#", "###"], "size": [size * 0.7, size * 0.7]},
        {"compound": [{"circle": size / 2},
                      {"box": [2 * size, size / 3], "offset": [size / 2, 0], "angle": 0.5}]},
    ]


def shapes(client):
    """Kinematic sprites of every shape drift and dash through each other, in pixels."""
    rng = random.Random(1)
    lines = [{"segment": [[-20, 0], [20, 5]]}, {"chain": STAR[:6]}, {"chain": STAR, "loop": True}]
    room = Room(client, *[{
        "id": number, "shape": shape, "pos": [rng.uniform(0, 130), rng.uniform(0, 130)],
        "vel": [rng.uniform(-30, 30), rng.uniform(-30, 30)], "spin": rng.uniform(-2, 2),
        "sensor": number % 7 == 0, "layer": 1 + number % 2, "mask": 3 - (number % 5 == 0),
    } for number, shape in enumerate(2 * (solid_shapes(14) + lines), 1)], name="shapes")
    room.set(block(30, 0, 130, 60, 62, type="static", one_way=[0, -1], data={"ledge": [1, 2.5]}))
    for turn in range(1, 7):
        room.step(10)
        room.set({"id": turn, "to": [rng.uniform(0, 130), rng.uniform(0, 130)], "to_angle": turn},
                 ball(40 + turn, -50, 20 * turn, 2, vel=[5000, 100]))
        room.call("sprite.move", packed=struct.pack("<Ifff", 10 + turn, 20 * turn, 65, 1),
                  teleport=turn % 2 == 0)
        room.call("sprite.remove", ids=[39 + turn])
    room.step(10)
    return room


def bodies(client):
    """Bodies of every shape fall into a bin, are shot at, and go to sleep, in metres."""
    rng = random.Random(2)
    room = Room(client, name="bodies", gravity=[0, -10])
    room.set({"id": 1, "type": "static", "pos": [-6, -1],
              "shape": {"tiles": ["############"] + 7 * ["#          #"], "size": [1, 1]}},
             {"id": 2, "type": "static", "shape": {"chain": [[-5, 3], [-3, 1], [-2, 1.1]]}},
             block(3, 2, 4, 1, 1.1, one_way=[0, 1], vel=[0, 0.1]),
             block(4, 20, 30, -1, 0, type="static"),
             *[block(5 + row, 24, 25, row, row + 1, type="dynamic") for row in range(3)])
    room.set(*[{
        "id": number, "type": "dynamic", "shape": shape, "angle": rng.uniform(-3, 3),
        "pos": [number % 6 * 1.5 - 4, number // 6 * 1.5], "density": rng.uniform(0.5, 5),
        "friction": rng.random(), "restitution": rng.choice([0, 0, 0.6]), "damping": 0.1,
        "spin_damping": 0.2, "fixed_angle": number == 20, "gravity_scale": 1 + number % 2 / 4,
    } for number, shape in enumerate(2 * solid_shapes(0.5), 18)])
    room.step(70)
    room.set(ball(50, -4.5, 0.5, 0.1, type="dynamic", vel=[300, 10], restitution=1, max_speed=200))
    room.call("sprite.push", id=19, impulse=[1, 3], force=[20, 0], torque=2, point=[0, 0])
    room.step(50)
    room.call("room.set", gravity=[1, -8])
    room.call("sprite.remove", ids=[3, 50])
    room.step(40)
    return room


def floors(client):
    """Bodies tumble over every kind of seam, and heaps and towers come to rest, at 20 Hz."""
    rng = random.Random(3)
    room = Room(client, name="floors", gravity=[0, -10], rate=20)
    bumps = [[x, rng.uniform(-0.03, 0.03)] for x in range(30)]
    room.set(*[block(1 + x, x, x + 1, -1, 0, type="static") for x in range(30)],
             *[block(31 + x, x, x + 1, 9, 10, type="static", one_way=[0, 1]) for x in range(30)],
             *[block(61 + x, x, x + 1, 19.9, 20, vel=[0, 0.1]) for x in range(30)],
             {"id": 91, "type": "static", "pos": [0, 30], "shape": {"chain": bumps}},
             {"id": 92, "type": "static", "pos": [0, 40], "shape": {"tiles": ["#" * 30, "#.#"],
                                                                    "size": [1, 1]}})
    thrown = [{"box": [1, 1]}, {"polygon": [[-0.4, -0.3], [0.6, -0.3], [-0.4, 0.5]]},
              {"circle": 0.4}, {"capsule": [[0, -0.2], [0, 0.2]], "radius": 0.3}]
    room.set(*[{
        "id": 100 + number, "type": "dynamic", "shape": thrown[number % 4], "layer": 2, "mask": 1,
        "pos": [rng.uniform(1, 5), number % 5 * 10 + rng.uniform(-1.5, 3.5)],
        "vel": [rng.uniform(1, 20), rng.uniform(-20, 8)], "angle": rng.uniform(-1, 1),
        "spin": rng.uniform(-3, 3), "friction": rng.choice([0, 0.6]),
        "restitution": rng.choice([0, 0, 0.5]),
    } for number in range(80)])
    room.set(block(200, 40, 70, -1, 0, type="static"),
             *[block(201 + box, 41 + box / 50, 42 + box / 50, 0, 1, type="dynamic")
               for box in range(6)],
             *[block(210 + box, 60 + box % 4, 61 + box % 4, box // 4, box // 4 + 1, type="dynamic")
               for box in range(12)],
             ball(230, 62, 3.5, 0.5, type="dynamic", vel=[0.3, 0], damping=0.5))
    ramp = [[x, max(x - 5, 0) ** 2 / 80] for x in range(50)]
    room.set({"id": 93, "type": "static", "pos": [0, -60], "shape": {"chain": ramp},
              "one_way": [0, 1]},
             *[block(180 + n, 3, 3.8, -60, -59.2, type="dynamic", vel=[6 * n + 6, 0], friction=0,
                     layer=2, mask=1) for n in range(6)])
    room.step(10)
    room.call("room.restore", snapshot=room.call("room.snapshot")["snapshot"])
    room.step(15)
    room.call("sprite.remove", ids=list(range(100, 186)))
    room.step(55)
    room.set(ball(231, 50, 1, 0.2, type="dynamic", vel=[200, 0]))
    room.step(10)
    return room


def joints(client):
    """Every kind of joint, with and without its spring, limits and motor, at 30 Hz."""
    room = Room(client, ball(1, 0, 0, 0.2, type="static"), name="joints", gravity=[0, -10], rate=30)
    extras = {"spring": {"hz": 2, "damping": 0.3}, "limits": [0.1, 1.5],
              "motor": {"speed": 1, "max": 9}}
    number = 1
    for kind in "distance", "revolute", "prismatic", "weld", "wheel":
        for options in {}, {"spring": extras["spring"]} if kind == "weld" else extras:
            number += 2
            room.set(*[block(number + link, 3 * number + link, 3 * number + link + 0.9, 0, 0.3,
                             type="dynamic", spin=1) for link in (0, 1)])
            room.call("joint.set", joints=[
                {"id": number, "kind": kind, "a": 1, "b": number, "anchor_a": [3 * number, 0.15],
                 "anchor_b": [-0.45 if kind != "distance" else 0.3, 0], **options},
                {"id": number + 1, "kind": "revolute", "a": number, "b": number + 1,
                 "anchor_a": [0.5, 0], "anchor_b": [-0.5, 0], "collide": True}])
    room.step(40)
    room.call("room.restore", snapshot=room.call("room.snapshot")["snapshot"])
    room.call("joint.set", joints=[{"id": 9, "motor": False}, {"id": 11, "axis": [1, 1]}])
    room.call("joint.remove", ids=[4])
    room.call("sprite.remove", ids=[7])
    room.step(30)
    return room


def walkers(client):
    """A platformer with timers, waiting calls and a restore, in pixels with y down."""
    room = Room(client, name="walkers", gravity=[0, 600])
    ground = [[0, 0], [60, 0], [100, -20], [130, -20], [130, -24], [200, -24], [200, 40], [0, 40]]
    room.set({"id": 1, "type": "static", "shape": {"polygon": ground}},
             block(2, -60, -10, 0, 4, one_way=[0, -1], vel=[-5, -5]),
             block(3, 10, 18, -16, 0, walker={"up": [0, -1], "step": 6}, vel=[90, 60]),
             ball(4, -30, -6, 5, walker={"up": [0, -1], "max_slope": math.pi / 4}, vel=[0, 60]),
             ball(5, 100, -60, 5, walker={}, vel=[20, 50]), ball(6, 160, -40, 4, type="dynamic"))
    room.call("timer.set", name="hop", hz=1.7,
              calls=[["sprite.push", {"id": 6, "impulse": [0, -9000]}]])
    room.call("timer.set", name="stride", every=9, times=4,
              calls=[["sprite.walk", {"id": 5, "by": [-6, 2]}]])
    room.call("sprite.walk", id=4, by=[0, 8], drop=True, at=70)
    room.set({"id": 3, "vel": [-40, 60]}, at=100, order=1)
    room.step(40)
    snapshot = room.call("room.snapshot")["snapshot"]
    room.step(20)
    room.call("room.restore", snapshot=snapshot)
    room.call("sprite.walk", id=3, by=[5, 0])
    room.step(50)
    room.call("timer.remove", name="hop")
    room.step(30)
    return room


SCENES = [shapes, bodies, floors, joints, walkers]
