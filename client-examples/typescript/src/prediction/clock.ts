// Which tick to show. Every answer from the server says how far the room had come when its call
// arrived, and so how far ahead of this machine's clock an input must aim to be in time. That lead
// holds the round trip and its jitter. The clock runs a little faster or slower until it has it.

/** About three seconds of probes. */
const SAMPLES = 32;
/** The few slowest calls are ignored, so that one stall does not add to everyone's latency. */
const OUTLIER_SHARE = 1 / 16;
const MARGIN_TICKS = 1;
/** The most that the pace differs from the room's, as a share of it. */
const MAX_SLEW = 0.1;
const SLEW_PER_TICK_OF_ERROR = 0.05;
/** Further off than these, the clock jumps. */
const MAX_TICKS_BEHIND = 4;
const MAX_TICKS_AHEAD = 30;

export class PredictionClock {
  /** The tick on screen, with its fraction. */
  position = 0;
  /** The median of the measured round trips. */
  roundTripMs = 0;
  #ticksPerMs = 0;
  #samples: { lead: number; roundTripMs: number }[] = [];
  #lead = 0;
  #restartedMs = -Infinity;
  #advancedMs?: number;

  get isRunning(): boolean {
    return this.#ticksPerMs > 0;
  }

  /** After a pause, a resume, a change of pace or a restore, which an event has just told of. */
  restart(nowMs: number, tick: number, ticksPerSecond: number): void {
    this.#ticksPerMs = ticksPerSecond / 1000;
    this.#samples = [];
    this.#lead = tick + 1 - (nowMs - this.roundTripMs) * this.#ticksPerMs;
    this.#restartedMs = nowMs;
    this.#advancedMs = undefined;
  }

  /** A call that was sent at `sentMs` found the room at `tick`. */
  measure(sentMs: number, answeredMs: number, tick: number): void {
    if (sentMs < this.#restartedMs) return;
    const lead = tick + 1 - sentMs * this.#ticksPerMs;
    const count = this.#samples.push({ lead, roundTripMs: answeredMs - sentMs });
    if (count > SAMPLES) this.#samples.shift();
    const ranked = (key: "lead" | "roundTripMs", share: number): number =>
      this.#samples.map((sample) => sample[key]).sort((a, b) => b - a)[
        Math.floor(share * this.#samples.length)
      ] ?? 0;
    this.#lead = ranked("lead", OUTLIER_SHARE);
    this.roundTripMs = ranked("roundTripMs", 0.5);
  }

  /** An input that is sent now is in time for any tick from this one on. */
  target(nowMs: number): number {
    return nowMs * this.#ticksPerMs + this.#lead - 1 + MARGIN_TICKS;
  }

  /** Moves `position` on, and returns the ticks that have passed since it last did. */
  advance(nowMs: number): number {
    const passed = (nowMs - (this.#advancedMs ?? nowMs)) * this.#ticksPerMs;
    const error = this.target(nowMs) - (this.position + passed);
    const slew = Math.max(-MAX_SLEW, Math.min(MAX_SLEW, error * SLEW_PER_TICK_OF_ERROR));
    const jumps =
      this.#advancedMs === undefined || error > MAX_TICKS_BEHIND || error < -MAX_TICKS_AHEAD;
    this.position += jumps ? passed + error : passed * (1 + slew);
    this.#advancedMs = nowMs;
    return passed;
  }
}
