// The packed forms: little-endian records for bulk.
import type { Contact, ContactsEvent, Phase, Sprite, Sprites, SpritesEvent } from "./types.js";

const MOVE_BYTES = 16;
const HIT_BYTES = 16;
const CONTACT_BYTES = 20;
const MOTION_BYTES = 28;
const PHASES: Phase[] = ["begin", "stay", "end"];

export type Move = [id: number, x: number, y: number, angle: number];

/** Packs records for `sprite.move`. */
export function packMoves(moves: readonly Move[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(moves.length * MOVE_BYTES));
  moves.forEach(([id, x, y, angle], index) => {
    const at = index * MOVE_BYTES;
    view.setUint32(at, id, true);
    view.setFloat32(at + 4, x, true);
    view.setFloat32(at + 8, y, true);
    view.setFloat32(at + 12, angle, true);
  });
  return new Uint8Array(view.buffer);
}

function viewOf(packed: Uint8Array = new Uint8Array()): DataView {
  return new DataView(packed.buffer, packed.byteOffset, packed.byteLength);
}

export type Ray = [x0: number, y0: number, x1: number, y1: number];
/** A miss has id 0. */
export type RayHit = [id: number, fraction: number, normalX: number, normalY: number];

/** Packs records for `query.rays`. */
export function packRays(rays: readonly Ray[]): Uint8Array {
  const numbers = rays.flat();
  const view = new DataView(new ArrayBuffer(4 * numbers.length));
  numbers.forEach((number, index) => {
    view.setFloat32(4 * index, number, true);
  });
  return new Uint8Array(view.buffer);
}

/** The answer of `query.rays`: a hit for each ray. */
export function unpackHits(packed: Uint8Array): RayHit[] {
  const view = viewOf(packed);
  return Array.from({ length: view.byteLength / HIT_BYTES }, (_, index) => {
    const at = index * HIT_BYTES;
    const float = (offset: number): number => view.getFloat32(at + offset, true);
    return [view.getUint32(at, true), float(4), float(8), float(12)];
  });
}

/** An event's contacts, packed or not. Of the geometry, a packed one has only `mtv`. */
export function unpackContacts(event: ContactsEvent): Contact[] {
  const contacts = [...(event.contacts ?? [])];
  const view = viewOf(event.packed);
  for (let at = 0; at < view.byteLength; at += CONTACT_BYTES) {
    const contact: Contact = {
      tick: event.tick - view.getUint16(at + 10, true),
      a: view.getUint32(at, true),
      b: view.getUint32(at + 4, true),
      phase: PHASES[view.getUint16(at + 8, true)] as Phase,
    };
    if (contact.phase !== "end") {
      contact.mtv = [view.getFloat32(at + 12, true), view.getFloat32(at + 16, true)];
    }
    contacts.push(contact);
  }
  return contacts;
}

/** An event's new and changed sprites, packed or not. */
export function unpackSprites(event: SpritesEvent | Sprites): Sprite[] {
  const sprites = [...(event.sprites ?? [])];
  const view = viewOf(event.packed);
  for (let at = 0; at < view.byteLength; at += MOTION_BYTES) {
    const float = (offset: number): number => view.getFloat32(at + offset, true);
    sprites.push({
      id: view.getUint32(at, true),
      pos: [float(4), float(8)],
      angle: float(12),
      vel: [float(16), float(20)],
      spin: float(24),
    });
  }
  return sprites;
}
