"""The ten benchmark scenes of Box2D 3.2, which are Erin Catto's design (https://box2d.org).

Sizes, counts and numbers of ticks are his. Each is restated as calls that both engines are given
alike, with rounded polygons squared off and collision groups as layers. Units are metres.
"""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from call_scene import CallScene
from scenes import Json

GRAVITY = [0, -10]
ALL_LAYERS = 0xFFFF_FFFF
DRUM_SPIN = math.radians(25)


def square(side: float) -> Json:
    return {"box": [side, side]}


def brick(x: float, y: float, width: float, height: float) -> Json:
    return {"box": [width, height], "offset": [x, y]}


def on_circle(radius: float, angle: float) -> list[float]:
    return [radius * math.cos(angle), radius * math.sin(angle)]


def own_layer(bit: int) -> Json:
    """Sprites that share these fields meet everything but each other."""
    return {"layer": 1 << bit, "mask": ALL_LAYERS - (1 << bit)}


def bin_bricks(reach: int, height: int) -> list[Json]:
    floor = [brick(x, 0, 1.1, 1) for x in range(-reach, reach + 1)]
    return floor + [brick(x, y, 1, 1.1) for x, y in product((-reach, reach), range(1, height + 1))]


def add_pyramid(scene: CallScene, base: int, left: float, bottom: float) -> None:
    for row in range(base):
        for column in range(base - row):
            scene.add("dynamic", square(1), left + column + row / 2, bottom + row + 0.5)


def large_pyramid() -> CallScene:
    """5,050 boxes in one stack."""
    scene = CallScene(500, gravity=GRAVITY, sleep=False)
    scene.add("static", {"box": [200, 2]}, 0, -1)
    add_pyramid(scene, 100, -49.5, 0)
    return scene


def many_pyramids() -> CallScene:
    """400 stacks of 55 boxes, on 20 shelves."""
    scene = CallScene(200, gravity=GRAVITY, sleep=False)
    heights = range(0, 220, 11)
    scene.add("static", {"compound": [{"segment": [[-110, y], [110, y]]} for y in heights]})
    for bottom, left in product(heights, range(-109, 110, 11)):
        add_pyramid(scene, 10, left, bottom)
    return scene


def joint_grid() -> CallScene:
    """A net of 100 by 100 hinged circles, which hangs from seven of them."""
    scene = CallScene(500, gravity=GRAVITY, sleep=False)
    ids: dict[tuple[int, int], int] = {}
    for x, y in product(range(100), range(0, -100, -1)):
        kind = "static" if y == 0 and 47 <= x <= 53 else "dynamic"
        ids[x, y] = scene.add(kind, {"circle": 0.4}, x, y, **own_layer(1))
        if y < 0:
            scene.hinge(ids[x, y + 1], ids[x, y], [0, -0.5], [0, 0.5])
        if x > 0:
            scene.hinge(ids[x - 1, y], ids[x, y], [0.5, 0], [-0.5, 0])
    return scene


class Bone(NamedTuple):
    """An upright capsule of a ragdoll, and the hinge to its parent."""

    height: float
    ends: tuple[float, float]
    radius: float
    pivot_height: float = 0
    limits_degrees: tuple[float, float] = (0, 0)
    friction_torque: float = 0
    damping: float = 0
    rest_angle: float = 0
    has_foot: bool = False


FOOT = {"polygon": [[-0.045, -0.2], [0.125, -0.2], [0.125, -0.147], [-0.045, -0.122]]}
LIMB = (-0.125, 0.125)
HIP = Bone(0.95, (-0.02, 0.02), 0.095)
TORSO = Bone(1.2, (-0.135, 0.135), 0.09, 1, (-45, 0), 0.025)
HEAD = Bone(1.475, (-0.038, 0.039), 0.075, 1.4, (-54, 18), 0.0125, damping=0.1)
THIGH = Bone(0.775, LIMB, 0.06, 0.9, (-9, 72), 0.05)
SHIN = Bone(0.475, (-0.155, 0.125), 0.045, 0.625, (-90, -3.6), 0.025, has_foot=True)
UPPER_ARM = Bone(1.225, LIMB, 0.035, 1.35, (-18, 144), 0.025)
FOREARM = Bone(0.975, LIMB, 0.03, 1.1, (-36, 54), 0.005, damping=0.1, rest_angle=math.pi / 4)
# Each bone with its parent. Of two like bones, the parent is the one that was made last.
SKELETON = [(HIP, None), (TORSO, HIP), (HEAD, TORSO)]
SKELETON += 2 * [(THIGH, HIP), (SHIN, THIGH)] + 2 * [(UPPER_ARM, TORSO), (FOREARM, UPPER_ARM)]


def add_ragdoll(scene: CallScene, x: float, y: float, layer_bit: int) -> list[int]:
    ids = []
    latest: dict[Bone, int] = {}
    for bone, parent in SKELETON:
        shape: Json = {"capsule": [[0, end] for end in bone.ends], "radius": bone.radius}
        if bone.has_foot:
            shape = {"compound": [shape, FOOT]}
        fields = {"angle": bone.rest_angle, "friction": 0.2, "damping": bone.damping}
        made = scene.add("dynamic", shape, x, y + bone.height, **fields, **own_layer(layer_bit))
        ids.append(made)
        latest[bone] = made
        if parent:
            scene.hinge(
                latest[parent],
                made,
                [0, bone.pivot_height - parent.height],
                [0, bone.pivot_height - bone.height],
                limits=[math.radians(limit) for limit in bone.limits_degrees],
                spring={"hz": 5, "damping": 0.5},
                motor={"speed": 0, "max": bone.friction_torque},
            )
        # A joint rests at the angle at which it was made, so the bone is straightened afterwards.
        if bone.rest_angle:
            scene.edit(made, angle=0)
    return ids


def rain() -> CallScene:
    """25 ragdolls appear over five floors every 8 ticks, and each is removed 320 ticks later."""
    scene = CallScene(1000, gravity=GRAVITY)
    floors = range(0, 225, 45)
    for y in floors:
        scene.add("static", {"compound": [brick(i / 2, y, 0.5, 0.5) for i in range(-250, 251)]})
    columns: list[list[int]] = [[] for _ in range(40)]
    for tick in range(0, scene.ticks, 8):
        scene.before_tick(tick)
        column = tick // 8 % len(columns)
        scene.remove(columns[column])
        left = 6.25 * column - 121.875
        columns[column] = [
            bone
            for y, i in product(floors, range(5))
            for bone in add_ragdoll(scene, left + i / 2, y + 40, i + 1)
        ]
    return scene


def smash() -> CallScene:
    """A fast, heavy box flies into 9,600 small ones. There is no gravity."""
    scene = CallScene(300)
    scene.add("dynamic", square(8), -20, 0, vel=[40, 0], density=8)
    for column, row in product(range(120), range(-40, 40)):
        scene.add("dynamic", square(0.4), 30 + 0.4 * column, 0.4 * row)
    return scene


def spinner() -> CallScene:
    """A motor drives a bar through 6,076 capsules, circles and boxes inside a round chain."""
    scene = CallScene(500, gravity=GRAVITY)
    # Clockwise, because Box2D's chains are solid from one side only.
    rim = [on_circle(40, math.radians(-degrees)) for degrees in range(360)]
    wall = scene.add("static", {"chain": [[x, y + 32] for x, y in rim], "loop": True}, friction=0.1)
    tip = [(0.6, 20.08), (0.48, 20.2), (-0.48, 20.2), (-0.6, 20.08)]
    outline = [[sign * x, sign * y] for sign in (1, -1) for x, y in tip]
    bar = scene.add("dynamic", {"polygon": outline}, 0, 12, friction=0)
    scene.hinge(wall, bar, [0, 12], [0, 0], motor={"speed": 5, "max": 1e30})
    capsule = {"capsule": [[-0.25, 0], [0.25, 0]], "radius": 0.25}
    shapes: list[Json] = [capsule, {"circle": 0.35}, square(0.7)]
    material = {"friction": 0.1, "restitution": 0.1, "density": 0.25}
    for i in range(6076):
        row, column = divmod(i, 92)
        scene.add("dynamic", shapes[i % 3], column / 2 - 23, row / 2 + 2, **material)
    return scene


def tumbler() -> CallScene:
    """2,025 boxes in a square drum that a motor turns."""
    scene = CallScene(750, gravity=GRAVITY)
    axle = scene.add("static", {"circle": 0.1}, mask=0)
    sides = [brick(x, 0, 1, 20) for x in (10, -10)] + [brick(0, y, 20, 1) for y in (10, -10)]
    drum = scene.add("dynamic", {"compound": sides}, 0, 10, density=50)
    scene.hinge(axle, drum, [0, 10], [0, 0], motor={"speed": DRUM_SPIN, "max": 1e8})
    for row, column in product(range(45), repeat=2):
        scene.add("dynamic", square(0.25), 0.4 * column - 9, 0.4 * row + 1)
    return scene


def ring_sector(inner: float, outer: float, from_degrees: float, to_degrees: float) -> Json:
    corners = [(inner, from_degrees), (outer, from_degrees)]
    corners += [(outer, to_degrees), (inner, to_degrees)]
    return {"polygon": [on_circle(radius, math.radians(degrees)) for radius, degrees in corners]}


def washer() -> CallScene:
    """8,100 boxes in a round, kinematic drum with four vanes."""
    scene = CallScene(500, gravity=GRAVITY)
    parts = []
    for degrees in range(0, 360, 10):
        parts.append(ring_sector(16, 18, degrees - 1, degrees + 11))
        if degrees % 90 == 0:
            parts.append(ring_sector(14, 16, degrees, degrees + 10))
    scene.add("kinematic", {"compound": parts}, 0, 10, spin=DRUM_SPIN, vel=[0.001, -0.002])
    for row, column in product(range(90), repeat=2):
        scene.add("dynamic", square(0.2), 0.21 * column - 9.9, 0.21 * row + 0.1)
    return scene


def junkyard() -> CallScene:
    """A kinematic pusher goes through 8,000 pentagons in a bin."""
    scene = CallScene(800, gravity=GRAVITY)
    scene.add("static", {"compound": bin_bricks(80, 50)})
    golden_ratio = (1 + math.sqrt(5)) / 2
    turns = sorted(i * golden_ratio % 1 for i in range(5))
    pentagon = {"polygon": [on_circle(0.25, math.tau * turn) for turn in turns]}
    for column, row in product(range(-100, 100), range(40)):
        scene.add("dynamic", pentagon, 0.75 * column - 0.1 * (-1) ** row, row + 15)
    pusher = scene.add("kinematic", {"polygon": [[-2, 0], [2, 0], [2, 8], [-2, 8]]})
    for tick in range(scene.ticks):
        scene.before_tick(tick)
        scene.edit(pusher, to=[60 * math.sin(tick / 300), 0])
    return scene


def compounds() -> CallScene:
    """3,000 bodies of two triangles each fall into a tall bin."""
    scene = CallScene(500, gravity=GRAVITY)
    ground = {"segment": [[-800, -80], [800, -80]]}
    scene.add("static", {"compound": [*bin_bricks(40, 100), ground]})
    left = {"polygon": [[-1, 0], [0.5, 1], [0, 2]]}
    right = {"polygon": [[1, 0], [-0.5, 1], [0, 2]]}
    for x, row in product(range(-19, 20, 2), range(150)):
        place = (x + 0.25 * (-1) ** row, 2.25 * row + 5.575)
        scene.add("dynamic", {"compound": [left, right]}, *place, friction=0.5)
    return scene


SCENES: list[Callable[[], CallScene]] = [
    large_pyramid,
    many_pyramids,
    joint_grid,
    rain,
    smash,
    spinner,
    tumbler,
    washer,
    junkyard,
    compounds,
]
