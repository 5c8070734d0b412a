// A recording, played in a room that lasts no longer than the page's connection. A room cannot run
// backwards, so seeking opens a new one.
//
// Restores cut a recording into epochs, and a tick's number may come in several. A position counts
// the ticks of all epochs in the order in which they were played.
/** @import { Clock } from "../protocol.js" */
/** @import { Connection } from "../connection/connection.js" */

export const PLAYBACK_PREFIX = "viewer-playback-";

export class Playback {
  /** The room that is showing it. */
  room = "";
  /** @type {number | undefined} The position that it is on its way to. */
  sought;
  /** @type {{firstTick: number, lastTick: number, start: number}[]} `start` is a position. */
  epochs = [];
  lastPosition = 0;
  /** @type {string | undefined} Why it ends early. */
  damage;
  /** @type {{name: string} | {data: object}} */
  #recording;

  /**
   * @param {Connection} connection
   * @param {string} title
   * @param {{name: string} | {data: object}} recording
   */
  constructor(connection, title, recording) {
    this.connection = connection;
    this.title = title;
    this.#recording = recording;
  }

  /** Finds how long it is, and opens it where there is first something to see. */
  async open() {
    const { epochs = [], damage } = await this.#reopen({});
    this.damage = damage;
    let start = 0;
    for (const [firstTick, lastTick] of epochs) {
      this.epochs.push({ firstTick, lastTick, start });
      start += lastTick - firstTick + 1;
    }
    this.lastPosition = start - 1;
    if (await this.#isEmpty()) await this.#seekFirstSprites();
  }

  /** @param {Clock | undefined} clock */
  positionOf(clock) {
    const epoch = this.epochs[clock?.epoch ?? 0];
    return clock && epoch ? epoch.start + clock.tick - epoch.firstTick : 0;
  }

  /** @param {number} position */
  locate(position) {
    const epoch = this.epochs.filter(({ start }) => start <= position).length - 1;
    const { firstTick, start } = this.epochs[epoch];
    return { epoch, tick: firstTick + position - start };
  }

  /** @param {number} position */
  async seek(position) {
    await this.#reopen(this.locate(position));
  }

  close() {
    // It may have gone already.
    if (this.room) void Promise.allSettled([this.#call("room.close")]);
  }

  /** Doubles its stride until it meets sprites, and then bisects. */
  async #seekFirstSprites() {
    let [empty, filled] = [0, Infinity];
    while (filled - empty > 1 && empty < this.lastPosition) {
      const middle = Math.floor((empty + filled) / 2);
      const position = Math.min(middle, 2 * empty + 1, this.lastPosition);
      await this.seek(position);
      if (await this.#isEmpty()) empty = position;
      else filled = position;
    }
    if (filled === Infinity) {
      // There is no next tick, but trying for one makes the calls that came after the last.
      await Promise.allSettled([this.#call("clock.step")]);
    } else if (await this.#isEmpty()) {
      await this.seek(filled);
    }
  }

  async #isEmpty() {
    const { sprites = [] } = await this.#call("sprite.get");
    return sprites.length === 0;
  }

  /**
   * @template {"room.close" | "clock.step" | "sprite.get"} Method
   * @param {Method} method
   */
  #call(method) {
    return this.connection.call(method, { room: this.room });
  }

  /** @param {{epoch?: number, tick?: number}} place */
  async #reopen(place) {
    const room = PLAYBACK_PREFIX + Math.random().toString(36).slice(2);
    const settings = { recording: this.#recording, play: true, paused: true, ephemeral: true };
    const clock = await this.connection.call("room.create", { room, ...settings, ...place });
    this.close();
    this.room = room;
    return clock;
  }
}
