// One round, played and recorded by the engine in this page. The rules come with the level.
/** @import { LocalClient, Sprite, Vec } from "ledge-client/local" */

/** As in golf.lua. */
export const [BALL, FENCE, WALL, POND, HOLE] = [1, 2, 3, 4, 5];
export const HARDEST_PUTT = 6;

const ROOM = "round";
const PLAYER = 1;

export class Round {
  /** @type {Sprite[]} */
  sprites = [];
  data = { strokes: 0, holed: false };
  #local;
  #rate;
  /** Time that has passed, and is not yet a whole tick. */
  #ticksDue = 0;

  /** @param {LocalClient} local @param {Uint8Array} snapshot */
  constructor(local, snapshot) {
    this.#local = local;
    const options = { room: ROOM, snapshot, paused: true, record: true };
    this.#rate = local.callNow("room.create", options).rate;
    this.#look();
  }

  get ball() {
    return this.sprites.find(({ id }) => id === BALL);
  }

  /** @param {Vec} velocity */
  putt([x, y]) {
    this.#local.callNow("input.send", { room: ROOM, player: PLAYER, name: "putt", args: { x, y } });
    this.#look();
  }

  /** Ticks run only while the ball rolls, so thinking adds nothing to the recording. */
  advance(/** @type {number} */ seconds) {
    if (!this.ball || this.ball.asleep) return;
    this.#ticksDue += seconds * this.#rate;
    for (; this.#ticksDue >= 1; this.#ticksDue--) this.#local.callNow("clock.step", { room: ROOM });
    this.#look();
  }

  /** Ends the round, and returns its recording. */
  close() {
    const name = this.#local.callNow("room.close", { room: ROOM }).recording ?? "";
    const { data } = this.#local.callNow("recording.read", { name });
    this.#local.callNow("recording.remove", { name });
    return data;
  }

  #look() {
    this.sprites = this.#local.callNow("sprite.get", { room: ROOM }).sprites;
    const { data } = this.#local.callNow("room.get", { room: ROOM });
    this.data = /** @type {Round["data"]} */ (data);
  }
}
