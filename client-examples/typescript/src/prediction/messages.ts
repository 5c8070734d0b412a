// A message is emitted each time that its tick is predicted, and once more when it is confirmed.
// A rollback can change its tick and its index, so it is known again by its name and identity.
import type { EmittedEvent } from "../types.js";

/** How many ticks later than predicted a message may still turn up, as the same one. */
const PATIENCE_TICKS = 15;

interface Given {
  key: string;
  tick: number;
  /** The present prediction has emitted it. */
  isMatched: boolean;
}

/** The predicted messages that have been given out, and not yet confirmed. */
export class MessageFilter {
  readonly #keyOf: (message: EmittedEvent) => string;
  #given: Given[] = [];

  constructor(identify = (message: EmittedEvent): unknown => message.data) {
    this.#keyOf = (message) => JSON.stringify([message.name, identify(message)]);
  }

  /** Whether a predicted message is new. */
  admitPredicted(message: EmittedEvent): boolean {
    const key = this.#keyOf(message);
    const given = this.#given.find((each) => each.key === key && !each.isMatched);
    if (given) Object.assign(given, { tick: message.tick, isMatched: true });
    else this.#given.push({ key, tick: message.tick, isMatched: true });
    return !given;
  }

  /** Whether a confirmed message is new. */
  admitConfirmed(message: EmittedEvent): boolean {
    const key = this.#keyOf(message);
    const index = this.#given.findIndex((each) => each.key === key);
    if (index >= 0) this.#given.splice(index, 1);
    return index < 0;
  }

  /** The prediction starts again from that tick. */
  rollBack(confirmedTick: number): void {
    for (const given of this.#given) given.isMatched = false;
    this.expire(confirmedTick);
  }

  /** Forgets those that never came true. */
  expire(confirmedTick: number): void {
    this.#given = this.#given.filter(({ tick }) => tick + PATIENCE_TICKS >= confirmedTick);
  }

  /** A snapshot has skipped to that tick, so nothing before it will be confirmed. */
  skipTo(tick: number): void {
    this.#given = this.#given.filter((given) => given.tick > tick);
  }
}
