"""Scenes that rigid body solvers find hard. Their designs are Erin Catto's, from Box2D's samples.

They are cut down to verify quickly, and pin what the engine does, good or bad.
"""
import math

from .builder import Builder, box, circle, polar, rod


def pyramid(room, rows, x, side, spacing=1, **top):
    for row in range(rows):
        for k in range(rows - row):
            room.body(box(side), x + (k + row / 2) * side * spacing, side * (0.5 + row * spacing),
                      **(top if row == rows - 1 else {}))


def links(room, kind, shape, count, x, y, **joint):
    """A row of unit links from a post. Returns the post and the last link."""
    post = last = room.wall(circle(0.1), x, y, mask=0)
    for k in range(count):
        link = room.body(shape, x + k + 0.5, y, density=20)
        room.pin(kind, last, link, x + k, y, **joint)
        last = link
    return post, last


def car(room, x, y, speed):
    outline = [[-1.5, -0.5], [1.5, -0.5], [1.5, 0], [0, 0.9], [-1.1, 0.9], [-1.5, 0.2]]
    chassis = room.body({"polygon": outline}, x, y + 1, friction=0.2)
    for axle in x - 1, x + 1:
        wheel = room.body(circle(0.4), axle, y + 0.4, density=2, friction=1.5)
        room.pin("wheel", chassis, wheel, axle, y + 0.4, spring={"hz": 5, "damping": 0.7},
                 limits=[-0.25, 0.25], motor={"speed": speed, "max": 5})


def columns(client, name="columns", **options):
    room = Builder(client, name, **options)
    room.wall({"segment": [[-100, 0], [100, 0]]})
    for x, count, side, stagger in (0, 12, 1, 0.01), (20, 10, 0.2, 0), (40, 18, 1, 0.01):
        for k in range(count):
            room.body(box(side), x + stagger * (-1) ** k, side * (k + 0.5), friction=0.3)
    for k in range(4):
        room.body(circle(0.5), -10, 0.75 + 1.25 * k, restitution=0.8, density=1 + 4 * k)
    for k in range(10):
        room.body(rod(2, 0.25), -20, 0.5 + 0.75 * k)
    return room.run(300)


def awake_columns(client):
    return columns(client, "awake_columns", sleep=False)


def arch(client):
    room = Builder(client, "arch")
    room.floor()
    for k in range(13):
        start, end = math.pi * k / 13, math.pi * (k + 1) / 13
        room.body({"polygon": [polar(5, start), polar(7, start), polar(7, end), polar(5, end)]})
    for k in range(2):
        room.body(box(3, 1), 0, 7.5 + k)
    return room.run(240)


def card_house(client):
    room = Builder(client, "card_house")
    room.floor(friction=0.7)
    for level in range(3):
        for k in range(3 - level):
            x, y = 0.35 * (k + level / 2), 0.18 + 0.37 * level
            flat = [(x + 0.25, y + 0.185, math.pi / 2)] if k + level < 2 else []
            for *pos, angle in (x, y, -0.436), (x + 0.175, y, 0.436), *flat:
                room.body(box(0.002, 0.4), *pos, angle=angle, friction=0.7)
    return room.run(120)


def dominoes(client):
    room = Builder(client, "dominoes")
    room.floor()
    for k in range(12):
        room.body(box(0.25, 1), k, 0.5)
    room.call("sprite.push", id=2, impulse=[0.2, 0], point=[0, 1])
    return room.run(700)


def confined(client):
    room = Builder(client, "confined", gravity=[0, 0])
    for x, across, width in (0, 3, 2.6), (20, 7, 6):
        room.wall({"compound": [{**rod(width + 1, 0.5), "angle": side * math.pi / 2,
                                 "offset": polar(width / 2 + 0.5, (side + 1) * math.pi / 2)}
                                for side in range(4)]}, x)
        for k in range(across ** 2):
            room.body(circle(0.5), x + 0.72 * (k % across - across // 2) - 0.08,
                      0.72 * (k // across - across // 2) - 0.08)
    return room.run(150)


def mass_ratios(client):
    room = Builder(client, "mass_ratios")
    room.floor()
    pyramid(room, 5, -60, 2, density=200, vel=[0, -6])
    for x, foot in (-25, box(1)), (0, {"polygon": [[-0.5, -0.5], [0.5, -0.5], [0, 0.5]]}):
        room.body(foot, x - 9, 0.5)
        room.body(foot, x + 9, 0.5)
        room.body(box(20), x, 16)
    cart = room.body(box(2, 0.5), 20, 2.25, density=1000)
    for x in 19.1, 20.9:
        room.pin("revolute", cart, room.body(circle(0.1), x, 1.85, density=50), x, 1.85)
    pyramid(room, 4, 30, 1, spacing=0.75)
    pyramid(room, 8, 45, 0.05)
    return room.run(300)


def bridge(client):
    room = Builder(client, "bridge")
    hinge = {"motor": {"speed": 0, "max": 200}, "spring": {"hz": 2, "damping": 0.7}}
    post, last = links(room, "revolute", box(1, 0.25), 24, 0, 20, **hinge)
    room.pin("revolute", last, post, 24, 20, **hinge)
    room.body({"polygon": [[-0.5, 0], [0.5, 0], [0, 1.5]]}, 8, 22, density=20)
    room.body(circle(0.5), 15, 25, density=20)
    _, last = links(room, "revolute", rod(1, 0.125), 12, 60, 20, motor={"speed": 0, "max": 100})
    room.pin("revolute", last, room.body(circle(4), 76, 20, density=20, mask=0), 72, 20)
    links(room, "weld", rod(1, 0.125), 8, 100, 20)
    return room.run(400)


def scissor_lift(client):
    room = Builder(client, "scissor_lift")
    ground = room.floor()
    left = right = ground
    for level in range(3):
        rising, falling = [room.body(rod(5, 0.15), 0, 0.6 + 0.75 * level, angle=angle)
                           for angle in (0.15, -0.15)]
        y = 0.225 + 0.75 * level
        room.pin("revolute", left, rising, -2.47, y)
        if level:
            room.pin("revolute", right, falling, 2.47, y)
        else:
            room.pin("wheel", right, falling, 2.47, y, axis=[1, 0])
        room.join("revolute", rising, falling)
        left, right = falling, rising
    deck = room.body(box(6, 0.4), 0, 2.9)
    room.pin("revolute", deck, left, -2.47, 2.475)
    room.pin("wheel", deck, right, 2.47, 2.475, axis=[1, 0])
    room.join("distance", ground, 4, anchor_a=[-2.5, 1.2], anchor_b=[0.5, 0], limits=[0.2, 5.5],
              motor={"speed": 0.25, "max": 2000})
    car(room, 0, 3.5, 0)
    return room.run(400)


def driving(client):
    room = Builder(client, "driving")
    hills = [[15 + 5 * k, y] for k, y in enumerate([0, 0.3, 1, 2.5, 0, 0, -1, -1.5, -1, 0])]
    ground = room.wall({"chain": [[-9, -20], [-9, 0], *hills, [90, 0], [90, -20]], "loop": True})
    room.pin("revolute", ground, room.body(box(16, 0.5), 75, 1, spin=1), 75, 1,
             limits=[-0.14, 0.14])
    post, last = links(room, "revolute", rod(1, 0.125), 10, 90, -0.125)
    room.pin("revolute", last, post, 100, -0.125)
    room.wall({"chain": [[100, 0], [130, 0], [130, 9]]})
    car(room, 0, 0, -35)
    return room.run(900)


def ragdolls(client):
    room = Builder(client, "ragdolls")
    room.wall({"segment": [[-50, 0], [50, 0]]})
    for x, y in (0, 6), (0.3, 9), (9, 25):
        def bone(parent, joint_y, length, radius):
            """Hangs from its parent at joint_y, or stands on it if `length` is negative."""
            number = room.body(rod(abs(length), radius), x, y + joint_y - length / 2,
                               angle=math.pi / 2, layer=2, mask=1, spin=joint_y)
            room.pin("revolute", parent, number, x, y + joint_y, limits=[-0.9, 0.5],
                     motor={"speed": 0, "max": 0.02}, spring={"hz": 5, "damping": 0.5})
            return number
        hip = room.body(circle(0.1), x, y + 1)
        torso = bone(hip, 1.05, -0.35, 0.09)
        bone(torso, 1.45, -0.1, 0.08)
        for radius in 0.04, 0.05:
            bone(bone(hip, 0.9, 0.35, radius), 0.55, 0.35, radius)
            bone(bone(torso, 1.35, 0.25, radius), 1.1, 0.25, radius)
    return room.run(400)


def falling_hinges(client):
    room = Builder(client, "falling_hinges")
    room.floor()
    for k in range(24):
        number = room.body(box(0.5), 2.5 * (k // 12) + 0.1 * (k % 12), 0.25 + 0.5 * (k % 12),
                           angle=0.1 if k % 2 else -0.1)
        if k % 2:
            room.join("revolute", number - 1, number, anchor_a=[-0.25, 0.25],
                      anchor_b=[-0.25, -0.25], limits=[-0.3, 0.6],
                      spring={"hz": 1, "damping": 1}, motor={"speed": 0, "max": 0.25})
    return room.run(360)


def unstable_joints(client):
    room = Builder(client, "unstable_joints")
    room.floor()
    hub = room.body(circle(5), 0, 40, gravity_scale=0)
    for side in range(4):
        x, y = polar(5, side * math.pi / 2)
        blade = room.body(box(9), 2 * x, 40 + 2 * y, gravity_scale=0, vel=[int(side == 1), 0])
        room.pin("weld", hub, blade, x, 40 + y)
    hub = room.body(circle(0.1), 0, 3)
    for side in -1, 1:
        room.join("prismatic", hub, room.body(circle(2), 3.5 * side, 3), anchor_a=[3 * side, 0],
                  spring={"hz": 10, "damping": 2})
    return room.run(400)


def bounce_house(client):
    room = Builder(client, "bounce_house", gravity=[0, 0])
    for x, shape in (0, circle(0.5)), (30, box(4, 0.2)), (60, rod(1, 0.25)):
        room.wall({"chain": [[-10, -10], [10, -10], [10, 10], [-10, 10]], "loop": True}, x)
        room.body(shape, x, vel=[10, 20], restitution=1, friction=0)
    return room.run(1200)


def skinny_boxes(client):
    room = Builder(client, "skinny_boxes")
    room.wall({"segment": [[-200, 0], [200, 0]]}, friction=0.9)
    room.wall(box(0.2, 2), 0, 1, friction=0.9)
    for spin in range(-50, 51, 10):
        room.body(box(4, 0.1), 0, 8, vel=[0, -100], spin=spin, friction=0.9, layer=2, mask=1)
    room.wall({"chain": [[-4, 8], [0, 0], [0, 8]]}, 0, 50)
    room.body(circle(0.3), -0.45, 60.75, vel=[0, -200], friction=0.2)
    return room.run(180)


def ghost_bumps(client):
    room = Builder(client, "ghost_bumps")
    for k in range(64):
        room.wall(box(1, 0.5), k - 2, -0.25, friction=0)
    for speed in 2, 10, 30:
        for shape, y in (box(1, 2), 1), (circle(0.5), 0.5), (rod(1, 0.25), 0.25):
            room.body(shape, 0, y, vel=[speed, 0], friction=0, layer=2, mask=1)
    return room.run(120)


def materials(client):
    room = Builder(client, "materials")
    room.floor()
    room.wall(box(30, 0.5), -60, 6, angle=-0.25, friction=0.2)
    for k in range(5):
        room.body(circle(0.5), 3 * k, 20, restitution=k / 4)
        room.body(box(1), -62 - 2.5 * k, 7.4 + 0.64 * k, angle=-0.25, friction=k / 5)
        room.body(circle(0.5), 40 + k - 0.52 * (k == 0), 9, vel=[3 * (k == 0), 0], restitution=1,
                  friction=0, gravity_scale=0)
    room.body(box(1), 20, 5, restitution=1)
    return room.run(600)


def smash(client):
    room = Builder(client, "smash", gravity=[0, 0])
    room.body(box(0.5, 10), vel=[30, 0], density=2000)
    for k in range(20):
        room.body(circle(0.1), 0.36 + 0.001 * k, 0.4 * k - 3.8)
    for y, side, rows in (20, 0.4, 1), (40, 2, 8):
        room.body(box(side), -2, y, vel=[40, 0], density=8)
        for k in range(10 * rows):
            room.body(box(0.4), 0.4 * (k // rows), y + 0.4 * (k % rows - (rows - 1) / 2))
    return room.run(30)


def crushed_pile(client):
    room = Builder(client, "crushed_pile")
    room.floor()
    for x in -0.73, 0.73:
        room.wall(box(1, 60), x, 30, friction=0)
    for k in range(80):
        room.body(box(0.2), 0.21 * (k % 2 - 0.5), 3 + 0.21 * (k // 2))
    return room.run(100)


SCENES = [columns, awake_columns, arch, card_house, dominoes, confined, mass_ratios, bridge,
          scissor_lift, driving, ragdolls, falling_hinges, unstable_joints, bounce_house,
          skinny_boxes, ghost_bumps, materials, smash, crushed_pile]
