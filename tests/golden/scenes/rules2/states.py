"""States that are saved, copied and carried forward: snapshots, recordings and room.copy."""
from .. import random_worlds
from ..builder import Builder, box, circle
from . import worlds
from .scripted import Refereed, source

UPRIGHT = {"up": [0, 1], "gravity": True}


def carried_forward(client):
    """One recording holds both rules, with sprites in mid-contact when they change."""
    world = random_worlds.Joints(client, 401, rules=1).play(60)
    world.call("room.restore", snapshot=world.call("room.snapshot")["snapshot"], rules=2)
    world.call("script.set", source=source("referee"))
    return world.play(50)


def carried_snapshots(client):
    kept = []
    for theme in random_worlds.THEMES:
        for seed in 402, 403:
            world = theme(client, seed, rules=1).play(theme.ticks // 2)
            world.reload(rules=2)
            world.go_on()
            kept += client.transcript
    client.transcript = kept


def every_entry(client, name="every_entry"):
    """After a few ticks, its snapshot has every kind of entry that rules 2 added."""
    room = Builder(client, name, substeps=5)
    room.call("script.set", source=source("referee"))
    room.call("player.join", player=7)
    ground = room.wall({"tiles": 2 * ["#" * 40], "size": [1, 1]}, -20, -2)
    room.ball = room.body(circle(0.5), -18, 0.5, vel=[2, 0], rolling=0.1, ttl=900, group=3)
    for x, y in (-12, 0.5), (-12, 1.5), (-9, 3), (-9.1, 3.1):
        room.body(box(1), x, y)
    room.water = room.wall(box(4), -4, 2, sensor=True, field={"buoyancy": 2, "drag": 1})
    room.body(box(1) | {"radius": 0.1}, -4, 2, damping=[0, 2])
    for x, height in (2, 1.54), (5, 1.64):  # one is crushed a tick before the other
        room.add(box(1), x, 0.5, walker=UPRIGHT | {"step": 0})
        room.crusher = room.add(box(2.9, 1), x, height, vel=[0, -6])
    room.wall(box(2, 0.2), 10, 2, one_way=[0, 1], surface_speed=1)
    room.walker = room.add(box(1), 10, 2.6, walker=UPRIGHT | {"max_rise": 9}, max_speed=30)
    for x, most in (14, 1), (16, 900):
        room.join("distance", ground, room.body(box(1), x, 5), anchor_a=[x + 20, 9],
                  spring={"hz": 9, "damping": 1, "target": 1.9, "max": 500},
                  **{"break": {"force": most}})
    room.call("tiles.set", id=ground, cells=[[0, 0, "."], [39, 1, "x"]])
    room.call("timer.set", name="once", delay=4)
    room.call("tiles.set", id=ground, cells=[[2, 1, "."]], at=5, late="next")
    room.call("input.send", player=7, name="look", args=room.walker, at=6, order=2)
    room.call("player.leave", player=7, at=7)
    return room


def edit_between_ticks(room):
    room.call("sprite.walk", id=room.walker, by=[0.1, 0.05])
    room.set({"id": room.walker, "drop": True}, {"id": room.water, "field": False})
    room.call("sprite.remove", ids=[room.water])
    room.call("room.set", substeps=6)
    room.call("sprite.push", id=room.ball, force=[9, 0], torque=1)
    room.set({"id": room.crusher, "to": [5, 3], "to_angle": 0.1})


def snapshot_entries(client):
    kept = []
    for ticks in 0, 1, 2, 3:
        room = every_entry(client)
        for _ in range(ticks):
            room.step(1)
        if ticks == 3:
            edit_between_ticks(room)
        room.reload()
        for topic in "message", "players", "timer":
            room.call("subscribe", topic=topic)
        room.go_on()
        room.call("room.get")
        room.call("room.close")
        kept += client.transcript
    client.transcript = kept


def copies(client):
    """A room is copied over one that has run ahead of it, again and again, as in prediction."""
    kept = []
    for theme in *worlds.THEMES, Refereed:
        world = theme(client, 404).play(30)
        world.reload()
        copy = Builder(client, f"{world.name}-copy", rules=1)
        for _ in range(4):
            copy.call("room.copy", from_=world.name)
            copy.attempt("clock.step", ticks=8)
            world.play(10)
        copy.call("room.snapshot")
        kept += client.transcript
    client.transcript = kept


def copied_over(client):
    room, world = every_entry(client, "copied_over").run(3), Refereed(client, 405, record=False)
    for _ in range(2):
        room.call("room.copy", from_=world.play(20).name)
        room.step(10)
    return room


def dropped_input(client):
    """The log after the last checkpoint says that an input ran out of work."""
    room = Builder(client, "dropped_input")
    room.call("script.set", source=source("brawl"))
    room.call("player.join", player=1)
    for name in "run", "hang", "run":
        room.call("input.send", player=1, name=name, args={"speed": 2}, at=44)
    return room.run(45)


def beside_an_ephemeral_room(client):
    """That one is recorded too, but must not be reopened."""
    Builder(client, "ephemeral", ephemeral=True).run(3).call("room.sync")
    room = every_entry(client).run(3)
    edit_between_ticks(room)
    return room


SCENES = [carried_forward, copied_over]
SESSIONS = [carried_snapshots, snapshot_entries, copies]
KILLED = [carried_forward, dropped_input, beside_an_ephemeral_room]
