// What the backend, the bots and the browser know of arena.lua. Lengths are pixels, with y down.
import type { Sprite, Vec } from "ledge-client";

export const ROOM = "arena";
export const MAX_PLAYERS = 16;
export const FULL_HEALTH = 4;
/** The level's sprites have lower ids. */
export const FIRST_PLAYER = 1000;

/** The script keeps one for each player, in the room's data. */
export interface Status {
  name: string;
  health: number;
  score: number;
  aim: number;
}

export type Statuses = Record<number, Status | undefined>;

/** What the backend gives a player who asks to join. */
export interface Ticket {
  id: number;
  token: string;
  httpPort: number;
}

export interface Placed extends Sprite {
  pos: Vec;
}

export function playersAmong(sprites: Iterable<Sprite>): Placed[] {
  return [...sprites].filter((sprite): sprite is Placed => Boolean(sprite.walker));
}

/** The layer of level.tmx that a sprite was drawn in. */
export function layerOf(sprite: Sprite): string | undefined {
  return (sprite.data as { layer: string } | undefined)?.layer;
}

export function angleBetween(from: Vec, to: Vec): number {
  return Math.atan2(to[1] - from[1], to[0] - from[0]);
}
