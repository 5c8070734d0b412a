"""A scene that is made of protocol calls, so that it can have joints, any shape, and edits."""

from collections import defaultdict
from itertools import count
from typing import Any

from scenes import Json

# Each step's method and argument, in the order in which they run before a tick.
STEPS = {
    "remove": ("sprite.remove", "ids"),
    "add": ("sprite.set", "sprites"),
    "join": ("joint.set", "joints"),
    "edit": ("sprite.set", "sprites"),
}


class CallScene:
    def __init__(self, ticks: int, *, warm_up_ticks: int = 1, **room: Any) -> None:
        """The first `warm_up_ticks` of the `ticks` are not timed."""
        self.ticks = ticks
        self._settings = {"room": room, "ticks": ticks, "warm_up_ticks": warm_up_ticks}
        self._items: dict[tuple[int, str], list[Any]] = defaultdict(list)
        self._sprite_ids = count(1)
        self._joint_ids = count(1)
        self._tick = 0

    def before_tick(self, tick: int) -> None:
        """Says when the following changes are made. It is tick 0 at first."""
        self._tick = tick

    def add(self, kind: str, shape: Json, x: float = 0, y: float = 0, **fields: Any) -> int:
        number = next(self._sprite_ids)
        sprite = {"id": number, "type": kind, "shape": shape, "pos": [x, y], **fields}
        self._items[self._tick, "add"].append(sprite)
        return number

    def hinge(self, a: int, b: int, on_a: list[float], on_b: list[float], **fields: Any) -> None:
        ends = {"a": a, "b": b, "anchor_a": on_a, "anchor_b": on_b}
        joint = {"id": next(self._joint_ids), "kind": "revolute", **ends, **fields}
        self._items[self._tick, "join"].append(joint)

    def edit(self, number: int, **fields: Any) -> None:
        self._items[self._tick, "edit"].append({"id": number, **fields})

    def remove(self, ids: list[int]) -> None:
        self._items[self._tick, "remove"] += ids

    def json(self) -> Json:
        calls = [
            {"tick": tick, "method": method, "args": {argument: items}}
            for tick in range(self.ticks)
            for step, (method, argument) in STEPS.items()
            if (items := self._items.get((tick, step)))
        ]
        return {**self._settings, "calls": calls}
