// The page's copy of a room, kept current by events.
/** @import { Clock, Contact, ContactsEvent, Joint, Sprite, SpritesEvent } from "../protocol.js" */
/** @import { Vec } from "../protocol.js" */
/** @import { Figure } from "../drawing/figure.js" */
import { decodeBytes } from "../connection/bytes.js";
import { figureOf } from "../drawing/figure.js";

const MOTION_BYTES = 28;
const CONTACT_BYTES = 20;
const PACKED_END = 2;

/**
 * A sprite. The pose is kept apart from its other fields, so that moving it allocates nothing.
 * @typedef {{id: number, x: number, y: number, angle: number, figure: Figure, fields: Sprite}} Body
 */

/** @typedef {Pick<Contact, "a" | "b" | "mtv" | "points">} Touch */

export class Scene {
  /** @type {Map<number, Body>} */
  bodies = new Map();
  /** @type {Map<string, Touch>} Those of the last tick, by their pair of ids. */
  contacts = new Map();
  /** @type {Joint[]} */
  joints = [];
  /** @type {Clock | undefined} */
  clock;
  /** The first that was not 0, so that a game which turns its gravity does not turn the picture. */
  gravityY = 0;
  /** @type {Set<number>} Sprites that the camera has yet to hear of. */
  arrivals = new Set();

  clear() {
    Object.assign(this, new Scene());
  }

  takeArrivals() {
    const bodies = [...this.arrivals].flatMap((id) => this.bodies.get(id) ?? []);
    this.arrivals.clear();
    return bodies;
  }

  /**
   * Moves it ahead of the next event. Its contacts described where it was.
   * @param {number} id
   * @param {Vec} pos
   */
  move(id, [x, y]) {
    const body = this.bodies.get(id);
    if (!body) return;
    Object.assign(body, { x, y });
    for (const [pair, { a, b }] of this.contacts)
      if (a === id || b === id) this.contacts.delete(pair);
  }

  /** @param {SpritesEvent} event */
  applySprites(event) {
    const before = this.bodies;
    if (event.full) this.bodies = new Map();
    for (const id of [...(event.gone ?? []), ...(event.removed ?? [])]) {
      this.bodies.delete(id);
      this.arrivals.delete(id);
    }
    /** @type {Map<string, Figure>} A crowd has few distinct shapes. */
    const figures = new Map();
    for (const change of event.sprites ?? []) {
      if (!before.has(change.id)) this.arrivals.add(change.id);
      this.#change(change, figures);
    }
    const packed = decodeBytes(event.packed);
    for (let at = 0; at < packed.byteLength; at += MOTION_BYTES) {
      const body = this.bodies.get(packed.getUint32(at, true));
      if (!body) continue;
      body.x = packed.getFloat32(at + 4, true);
      body.y = packed.getFloat32(at + 8, true);
      body.angle = packed.getFloat32(at + 12, true);
    }
  }

  /** @param {ContactsEvent} event */
  applyContacts(event) {
    if (event.full) this.contacts.clear();
    for (const contact of event.contacts ?? []) this.#touch(contact, contact.phase === "end");
    const packed = decodeBytes(event.packed);
    for (let at = 0; at < packed.byteLength; at += CONTACT_BYTES) {
      /** @type {Touch} */
      const contact = {
        a: packed.getUint32(at, true),
        b: packed.getUint32(at + 4, true),
        mtv: [packed.getFloat32(at + 12, true), packed.getFloat32(at + 16, true)],
      };
      this.#touch(contact, packed.getUint16(at + 8, true) === PACKED_END);
    }
  }

  /**
   * @param {Touch} contact
   * @param {boolean} hasEnded
   */
  #touch(contact, hasEnded) {
    const pair = `${contact.a} ${contact.b}`;
    if (hasEnded) this.contacts.delete(pair);
    else this.contacts.set(pair, contact);
  }

  /**
   * @param {Sprite} change
   * @param {Map<string, Figure>} figures
   */
  #change(change, figures) {
    const old = this.bodies.get(change.id);
    let figure = old?.figure;
    const shape = old?.fields.shape;
    if (change.cells && shape?.tiles) {
      for (const [column, row, tile] of change.cells) {
        const line = shape.tiles[row];
        shape.tiles[row] = line.slice(0, column) + tile + line.slice(column + 1);
      }
      figure = figureOf(shape);
      delete change.cells;
    }
    if (change.shape) {
      const key = JSON.stringify(change.shape);
      figure = figures.get(key) ?? figureOf(change.shape);
      figures.set(key, figure);
    }
    if (!figure) return;
    const [x, y] = change.pos ?? [old?.x ?? 0, old?.y ?? 0];
    const angle = change.angle ?? old?.angle ?? 0;
    const fields = Object.assign(old?.fields ?? {}, change);
    this.bodies.set(change.id, { id: change.id, x, y, angle, figure, fields });
  }
}
