// What to draw: poses between two ticks, and corrections spread over time. When a rollback moves a
// sprite, the difference becomes an offset that hides the jump, and then decays.
import type { Sprite, Vec } from "../types.js";

type Sprites = ReadonlyMap<number, Sprite>;
type Pose = [x: number, y: number, angle: number];

/** An offset is dropped after this many half-lives. */
const HALF_LIVES = 10;
const NO_OFFSET: Pose = [0, 0, 0];

/** What to add to `to` to get `from`, turning the shorter way. */
function difference(from: Sprite, to: Sprite): Pose {
  const [[fromX, fromY], [toX, toY]] = [from.pos ?? [0, 0], to.pos ?? [0, 0]];
  const turn = (from.angle ?? 0) - (to.angle ?? 0);
  return [fromX - toX, fromY - toY, turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))];
}

function plus(pose: Pose, other: Pose, share: number): Pose {
  return [pose[0] + other[0] * share, pose[1] + other[1] * share, pose[2] + other[2] * share];
}

export class Smoother {
  readonly #offsets = new Map<number, { pose: Pose; sinceMs: number }>();

  constructor(
    readonly halfLifeMs: number,
    readonly snapDistance: number,
  ) {}

  /** Both are the same tick: as it was shown, and as a rollback has found it. */
  correct(before: Sprites, after: Sprites, nowMs: number): void {
    for (const [id, sprite] of after) {
      const old = before.get(id);
      const jump = old ? difference(old, sprite) : NO_OFFSET;
      if (!this.#isNear(jump)) this.#offsets.delete(id);
      else if (this.halfLifeMs > 0 && jump.some((part) => part !== 0))
        this.#offsets.set(id, { pose: this.#withOffset(jump, id, nowMs), sinceMs: nowMs });
    }
  }

  clear(): void {
    this.#offsets.clear();
  }

  /** The sprites of `current`, taken `back` of the way to `previous`, with their offsets. */
  blend(previous: Sprites, current: Sprites, back: number, nowMs: number): Map<number, Sprite> {
    for (const [id, { sinceMs }] of this.#offsets) {
      if (!current.has(id) || nowMs - sinceMs > HALF_LIVES * this.halfLifeMs)
        this.#offsets.delete(id);
    }
    const shown = new Map(current);
    for (const [id, sprite] of current) {
      const old = previous.get(id) ?? sprite;
      if (old === sprite && !this.#offsets.has(id)) continue;
      const step = difference(old, sprite);
      const shift = this.#withOffset(
        plus(NO_OFFSET, step, this.#isNear(step) ? back : 0),
        id,
        nowMs,
      );
      const [x, y] = sprite.pos ?? [0, 0];
      const pos: Vec = [x + shift[0], y + shift[1]];
      shown.set(id, { ...sprite, pos, angle: (sprite.angle ?? 0) + shift[2] });
    }
    return shown;
  }

  #isNear([x, y]: Pose): boolean {
    return Math.hypot(x, y) <= this.snapDistance;
  }

  #withOffset(pose: Pose, id: number, nowMs: number): Pose {
    const offset = this.#offsets.get(id);
    if (!offset) return pose;
    return plus(pose, offset.pose, 0.5 ** ((nowMs - offset.sinceMs) / this.halfLifeMs));
  }
}
