"""The pieces of a platform game, in pixels with y down."""
from harness import block

GRAVITY = [0, 900]
FLOOR = block(100, -1000, 1000, 0, 16, type="static")
SHAPES = {"box": {"box": [12, 24]}, "capsule": {"capsule": [[0, -6], [0, 6]], "radius": 6}}


def player(number, x, feet, shape="box", **fields):
    """A walker 12 wide and 24 tall, whose `vel` keeps it on the ground."""
    return {"id": number, "shape": SHAPES[shape], "pos": [x, feet - 12], "vel": [0, 15],
            "walker": {"up": [0, -1]}, **fields}


def faller(number, x, feet, **fields):
    """The same, under the room's gravity."""
    settings = {"up": [0, -1], "gravity": True}
    return player(number, x, feet, **{"vel": [0, 0], "walker": settings, **fields})


def touching(contacts):
    """The pairs that are in contact at the end of the last tick that these tell of."""
    last = max((contact["tick"] for contact in contacts), default=0)
    phases = {(c["a"], c["b"]): c["phase"] for c in contacts if c["tick"] == last}
    return {pair for pair, phase in phases.items() if phase != "end"}
