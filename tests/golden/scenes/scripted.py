"""Matches whose rules are a script. They need rules 2."""
import random
from pathlib import Path

from harness import Room


def brawl(client):
    rng = random.Random(18)
    room = Room(client, name="brawl", watch=False, gravity=[0, -10])
    room.call("room.set", seed=18)
    room.call("script.set", source=Path(__file__).with_name("brawl.lua").read_text())
    for player in range(1, 5):
        room.call("player.join", player=player)
    room.call("input.send", player=3, name="hang", at=40)
    room.call("player.leave", player=4, at=200)
    for tick in range(0, 300, 5):
        room.call("input.send", player=rng.randint(1, 4), name="run", at=tick + 2,
                  args={"speed": rng.uniform(-6, 6)})
        room.call("input.send", player=rng.randint(1, 3), name="shoot",
                  args={"x": rng.uniform(-9, 9), "y": rng.uniform(0, 6)})
        room.step(5)
    counts = room.call("room.get")["data"]["counts"]
    assert {"begin", "end", "crushed", 1} <= set(counts), counts
    return room


SCENES = [brawl]
