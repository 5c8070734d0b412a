// What the backend, the bots and the browser agree on. Lengths are pixels, with y down.
import type { Sprite, Vec } from "ledge-client";

export const ROOM = "arena";
export const TILE = 40;
export const MAP = [
  "########################",
  "#......................#",
  "#......................#",
  "#...........#..........#",
  "#...###.....#....###...#",
  "#...#..............#...#",
  "#......................#",
  "#.........####.........#",
  "#.........####.........#",
  "#......................#",
  "#...#..............#...#",
  "#...###....#.....###...#",
  "#..........#...........#",
  "#......................#",
  "#......................#",
  "########################",
];

export const RADIUS = 14;
export const SPEED = 220;
export const FULL_HEALTH = 3;

/** A player's sprite carries this in `data`, so it reaches everyone along with the positions. */
export interface Status {
  name: string;
  health: number;
  score: number;
  shot?: { from: Vec; to: Vec; tick: number };
}

/** What the backend gives a player who joins. */
export interface Ticket {
  id: number;
  token: string;
  httpPort: number;
}

export interface Shot {
  /** The point aimed at. */
  at: Vec;
  /** The tick that was on the shooter's screen. */
  tick: number;
}

export interface Player extends Sprite {
  pos: Vec;
  data: Status;
}

export function playersAmong(sprites: Iterable<Sprite>): Player[] {
  return [...sprites].filter((sprite): sprite is Player => sprite.data !== undefined);
}

export function distance(a: Vec, b: Vec): number {
  return Math.hypot(b[0] - a[0], b[1] - a[1]);
}

/** The vector of that length that points from one place at another. */
export function towards(from: Vec, to: Vec, length: number): Vec {
  const scale = length / (distance(from, to) || 1);
  return [(to[0] - from[0]) * scale, (to[1] - from[1]) * scale];
}
