// The guess about other players: one who has been sending a held input goes on sending it.
import { createDecoder } from "../wire.js";
import type { LoggedCall } from "./follower.js";

/** An input that arrives late leaves a gap, so a hold is not over after one tick without it. */
const GAP_TICKS = 2;

export interface Input {
  player: number;
  name: string;
  args?: unknown;
  at: number;
  order?: number;
}

export class HeldInputs {
  readonly #latest = new Map<string, Input>();
  readonly #decoder = createDecoder();

  constructor(
    readonly names: readonly string[],
    readonly ownPlayer: number | undefined,
  ) {}

  /** Takes the calls that came before that tick. True if someone has let go. */
  observe(tick: number, calls: LoggedCall[]): boolean {
    for (const [method, args] of this.names.length > 0 ? calls : []) {
      if (method !== "input.send") continue;
      const input = { at: tick, ...(this.#decoder.decode(args) as Omit<Input, "at">) };
      if (input.player !== this.ownPlayer && this.names.includes(input.name))
        this.#latest.set(`${input.player} ${input.name}`, input);
    }
    const count = this.#latest.size;
    for (const [key, { at }] of this.#latest) if (at + GAP_TICKS < tick) this.#latest.delete(key);
    return this.#latest.size < count;
  }

  /** What the others are expected to send for that tick, beyond what the log has. */
  guess(tick: number): Input[] {
    const held = [...this.#latest.values()].filter(({ at }) => at < tick);
    return held.map((input) => ({ ...input, at: tick }));
  }

  clear(): void {
    this.#latest.clear();
  }
}
