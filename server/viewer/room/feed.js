// Keeps a scene equal to one room, asking for no more events than the page can show.
//
// Answers queue behind events, so a late answer shows that a backlog is growing. The feed then
// stops its views, passes over what is on its way, and starts afresh at half the rate.
/** @import { Clock, Events, Methods, Vec } from "../protocol.js" */
/** @import { Connection } from "../connection/connection.js" */
/** @import { Output } from "../controls/output.js" */
/** @import { Scene } from "./scene.js" */

const SCREEN_HZ = 60;
// Past this many sprites or contacts, contacts come less often, and packed, without their points.
const CROWD = 1000;
const CROWD_CONTACTS_SLOWER = 6;
const LATE_MS = 400;
const SLOWEST_HZ = 2;
const CALM_REFRESHES_TO_SPEED_UP = 40;
const REFRESHES_PER_GRAVITY = 4; // the answer holds the room's whole script
const TOPICS = ["sprites", "contacts", "clock", "print"];

export class Feed {
  showsContacts = true;
  #connection;
  #scene;
  #output;
  #onChange;
  #isCrowded = true;
  #isStopped = false;
  #hz = SCREEN_HZ;
  #calmRefreshes = 0;
  #refreshes = 0;
  /** @type {Set<{sinceMs: number}>} Calls that have no answer yet, oldest first. */
  #waiting = new Set();
  /** The arguments of each view, as last sent. */
  #views = new Map();
  /** The hash of the paused room when its picture was taken whole, if it is unchanged since. */
  #picturedHash = "";

  /**
   * @param {Connection} connection
   * @param {string} room
   * @param {Scene} scene
   * @param {Output} output
   * @param {() => void} onChange
   */
  constructor(connection, room, scene, output, onChange) {
    this.#connection = connection;
    this.room = room;
    this.#scene = scene;
    this.#output = output;
    this.#onChange = onChange;
    connection.onEvent = (topic, body) => this.#receive(topic, body);
  }

  /**
   * @template {keyof Methods} Method
   * @param {Method} method
   * @param {object} [args]
   */
  call(method, args) {
    const call = { sinceMs: performance.now() };
    this.#waiting.add(call);
    const answer = this.#connection.call(method, { ...args, room: this.room });
    return answer.finally(() => this.#waiting.delete(call));
  }

  /** Fetches what no event tells of: joints, and changes made to a room that is not ticking. */
  async refresh() {
    const asksGravity = this.#views.size === 0 || ++this.#refreshes % REFRESHES_PER_GRAVITY === 0;
    const [clock, { joints }, settings] = await Promise.all([
      this.call("clock.get"),
      this.call("joint.get"),
      // A token need not allow this.
      asksGravity && this.#scene.gravityY === 0 ? this.call("room.get").catch(() => null) : null,
    ]);
    if (this.#isStopped) return;
    Object.assign(this.#scene, { clock, joints });
    this.#scene.gravityY ||= settings?.gravity[1] ?? 0;
    if (++this.#calmRefreshes % CALM_REFRESHES_TO_SPEED_UP === 0) {
      this.#hz = Math.min(SCREEN_HZ, this.#hz * 2);
    }
    if (clock.paused && clock.hash !== this.#picturedHash) this.#views.clear();
    this.#picturedHash = clock.paused ? clock.hash : "";
    await this.#tune(clock);
    // Only now is the size of a new room known.
    if (this.#views.size > 0) await this.#tune(clock);
    this.#onChange();
  }

  /**
   * A paused room sends no events, so the scene is told here.
   * @param {{id: number, pos: Vec}} sprite It may have more fields.
   */
  async move(sprite) {
    await this.call("sprite.set", { sprites: [sprite] });
    if (this.#isStopped || !this.#scene.clock?.paused) return;
    this.#scene.move(sprite.id, sprite.pos);
    // Another client may undo the move, and so bring the old hash back.
    this.#picturedHash = "";
    this.#onChange();
  }

  stop() {
    this.#isStopped = true;
    this.#closeViews();
  }

  #isBehind() {
    const [oldest] = this.#waiting;
    return oldest !== undefined && performance.now() - oldest.sinceMs > LATE_MS;
  }

  #slowDown() {
    this.#hz = Math.max(SLOWEST_HZ, this.#hz / 2);
    this.#calmRefreshes = 0;
    this.#closeViews();
  }

  #closeViews() {
    this.#views.clear();
    // The room or the connection may have gone, and the views with it.
    void Promise.allSettled(TOPICS.map((topic) => this.call("unsubscribe", { topic })));
  }

  /** @param {Clock} clock */
  async #tune(clock) {
    if (this.#isStopped) return;
    const size = Math.max(this.#scene.bodies.size, this.#scene.contacts.size);
    if (this.#views.size > 0) this.#isCrowded = size > (this.#isCrowded ? CROWD / 2 : CROWD);
    const ticksPerSecond = clock.paused ? 0 : clock.rate * clock.scale;
    /** @param {number} hz */
    const every = (hz) => Math.max(1, Math.round(ticksPerSecond / hz));
    const contacts = this.#isCrowded
      ? { every: every(this.#hz / CROWD_CONTACTS_SLOWER), packed: true }
      : { every: every(this.#hz) };
    if (!this.showsContacts) this.#scene.contacts.clear();
    await Promise.all([
      this.#watch("sprites", { every: every(this.#hz), packed: true, cells: true }),
      this.#watch("contacts", this.showsContacts ? { ...contacts, unmoved: true } : null),
      this.#watch("clock", { every: every(this.#hz) }),
      // A token need not allow this.
      Promise.allSettled([this.#watch("print", {})]),
    ]);
  }

  /**
   * @param {string} topic
   * @param {object | null} view
   */
  async #watch(topic, view) {
    if (this.#views.get(topic) === JSON.stringify(view)) return;
    this.#views.set(topic, JSON.stringify(view));
    await this.call(view ? "subscribe" : "unsubscribe", { topic, ...view }).catch((error) => {
      this.#views.delete(topic);
      throw error;
    });
  }

  /**
   * @param {string} topic
   * @param {Events["sprites"] & Events["contacts"] & Events["clock"] & Events["print"]
   *   & Events["error"]} body
   */
  #receive(topic, body) {
    if (body.room !== this.room || this.#isStopped) return;
    this.#output.receive(topic, body);
    if (this.#views.size === 0) return;
    const isRoutine = topic === "sprites" && !body.full;
    if (isRoutine && this.#hz > SLOWEST_HZ && this.#isBehind()) return this.#slowDown();
    if (topic === "sprites") this.#scene.applySprites(body);
    if (topic === "contacts" && this.showsContacts) this.#scene.applyContacts(body);
    if (topic === "clock") this.#scene.clock = body;
    if (topic === "clock" && body.hash !== this.#picturedHash) this.#picturedHash = "";
    // A room of the same name may open before the next refresh.
    if (topic === "closed") {
      this.#views.clear();
      this.#scene.clear();
    }
    this.#onChange();
  }
}
