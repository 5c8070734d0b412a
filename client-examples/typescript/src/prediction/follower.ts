import { LedgeError } from "../errors.js";
import type { LocalClient } from "../local.js";
import type { LogEvent } from "../types.js";
import { EncodedArgs } from "../wire.js";

/** A call of a packed log. */
export type LoggedCall = [method: string, args: Uint8Array];

/** A local room that a server's packed `log` keeps equal to the server's. */
export class Follower {
  tick = 0;
  /** False until the first snapshot, and from a wrong hash until the next. */
  isInStep = false;

  constructor(
    readonly local: LocalClient,
    readonly room: string,
  ) {
    local.callNow("room.create", { room, paused: true });
  }

  /** Throws a LedgeError if this engine cannot load the snapshot. */
  restore(snapshot: Uint8Array): void {
    this.tick = this.local.callNow("room.restore", { room: this.room, snapshot }).tick;
    this.isInStep = true;
  }

  /** Applies the event's calls and runs its tick. False if that does not give its hash. */
  step(event: LogEvent): boolean {
    const { local, room } = this;
    try {
      for (const [method, args] of (event.calls ?? []) as LoggedCall[]) {
        // The method may be any that changes a room; its type is not known here.
        local.callNow(method as "room.set", new EncodedArgs(room, args));
      }
      const { tick, hash } = local.callNow("clock.step", { room });
      this.tick = tick;
      this.isInStep = hash === event.hash;
    } catch (error) {
      if (!(error instanceof LedgeError)) throw error;
      this.isInStep = false;
    }
    return this.isInStep;
  }
}
