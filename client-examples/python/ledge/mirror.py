"""A local copy of what a `sprites` view shows."""
from typing import Any

from .packed import unpack_sprites
from .types import Shape, Sprite, SpritesEvent

# An event says `false` when one of these is cleared, and a whole sprite then leaves it out.
_CLEARABLE = ("walker", "one_way", "max_speed", "data", "group", "ttl", "fragile", "rolling",
              "surface_speed", "field", "crushed")


def _with_cells(shape: Shape, cells: list[tuple[int, int, str]]) -> Shape:
    rows = list(shape["tiles"])
    for column, row, tile in cells:
        rows[row] = rows[row][:column] + tile + rows[row][column + 1:]
    edited = shape.copy()
    edited["tiles"] = rows
    return edited


class SpriteMirror(dict[int, Sprite]):
    """Sprites by id. Give `apply` every event of one view."""

    def apply(self, event: SpritesEvent) -> None:
        if event.get("full"):
            self.clear()
        for number in (*event.get("gone", ()), *event.get("removed", ())):
            self.pop(number, None)
        for change in unpack_sprites(event):
            sprite: Any = self.setdefault(change["id"], {"id": change["id"]})
            sprite.update(change)
            if "cells" in sprite:
                sprite["shape"] = _with_cells(sprite["shape"], sprite.pop("cells"))
            for field in _CLEARABLE:
                if sprite.get(field) is False:
                    del sprite[field]
            if "walker" not in sprite:
                sprite.pop("ground", None)
