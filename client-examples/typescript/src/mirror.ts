import { unpackSprites } from "./packed.js";
import type { Shape, Sprite, SpritesEvent, TileCell } from "./types.js";

// An event says `false` when one of these is cleared, and a whole sprite then leaves it out.
const CLEARABLE = [
  "walker", "one_way", "max_speed", "data", "group", "ttl", "fragile", "rolling", "surface_speed",
  "field", "crushed",
] as const;

function withCells(shape: Shape, cells: TileCell[]): Shape {
  const tiles = [...(shape.tiles ?? [])];
  for (const [column, row, tile] of cells) {
    const old = tiles[row] ?? "";
    tiles[row] = old.slice(0, column) + tile + old.slice(column + 1);
  }
  return { ...shape, tiles };
}

/** A local copy of what a `sprites` view shows, by id. Give `apply` every event of that view. */
export class SpriteMirror extends Map<number, Sprite> {
  apply(event: SpritesEvent): void {
    if (event.full) this.clear();
    for (const id of [...(event.gone ?? []), ...(event.removed ?? [])]) this.delete(id);
    for (const change of unpackSprites(event)) {
      const sprite = { ...this.get(change.id), ...change };
      if (sprite.cells && sprite.shape) sprite.shape = withCells(sprite.shape, sprite.cells);
      delete sprite.cells;
      for (const field of CLEARABLE) {
        if (sprite[field] === false) Reflect.deleteProperty(sprite, field);
      }
      if (!sprite.walker) delete sprite.ground;
      this.set(sprite.id, sprite);
    }
  }
}
