// A recording, played by the server in a room that this page owns. The server cannot run backwards,
// so seeking opens a new room at the wanted tick.
/** @import { Connection } from "./connection.js" */

export const PLAYBACK_PREFIX = "viewer-playback-";

export class Playback {
  firstTick = 0;
  lastTick = 0;
  /** The room that is showing it. */
  room = "";
  #source;

  /**
   * @param {string} title
   * @param {{name: string} | {data: object}} source
   */
  constructor(title, source) {
    this.title = title;
    this.#source = source;
  }

  /**
   * Finds how long it is, and opens it at its start.
   * @param {Connection} connection
   */
  async open(connection) {
    // With no tick, a fork starts at the end and a playback at the beginning.
    this.lastTick = await this.#reopen(connection, { record: false });
    this.firstTick = await this.#reopen(connection, { play: true });
  }

  /**
   * @param {Connection} connection
   * @param {number} tick
   */
  async seek(connection, tick) {
    await this.#reopen(connection, { play: true, tick });
  }

  /** @param {Connection} connection */
  close(connection) {
    // Someone else may have closed it already.
    if (this.room) void Promise.allSettled([connection.call("room.close", { room: this.room })]);
  }

  /**
   * @param {Connection} connection
   * @param {object} options
   */
  async #reopen(connection, options) {
    const room = PLAYBACK_PREFIX + Math.random().toString(36).slice(2);
    const args = { room, recording: this.#source, paused: true, ...options };
    const { tick } = await connection.call("room.create", args);
    this.close(connection);
    this.room = room;
    return tick;
  }
}
