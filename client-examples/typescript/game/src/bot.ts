// A bot has a connection and a token of its own, and can do only what a person can.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, ConnectionError, type Room, SpriteMirror, type Vec } from "ledge-client";
import {
  distance,
  MAP,
  type Player,
  playersAmong,
  ROOM,
  type Shot,
  SPEED,
  TILE,
  towards,
} from "./rules.js";

const THINK_MS = 250;
const WHIM = 0.1; // the chance, at each thought, of heading somewhere else
const TRIGGER = 0.3; // and of shooting at someone in sight
const AIM_ERROR = 50;

function anywhere(): Vec {
  return [Math.random() * TILE * (MAP[0]?.length ?? 0), Math.random() * TILE * MAP.length];
}

async function findTarget(
  room: Room,
  self: Player,
  players: Player[],
): Promise<Player | undefined> {
  const others = players.filter((player) => player !== self);
  others.sort((a, b) => distance(self.pos, a.pos) - distance(self.pos, b.pos));
  for (const other of others) {
    const { hits } = await room.call("query.ray", {
      from: self.pos,
      to: other.pos,
      ignore: [self.id],
    });
    if (hits[0]?.id === other.id) return other;
  }
  return undefined;
}

/** Plays until its connection closes. */
export async function playBot(
  client: Client,
  id: number,
  shoot: (shot: Shot) => Promise<unknown>,
): Promise<void> {
  const room = client.room(ROOM);
  const sprites = new SpriteMirror();
  let tick = 0;
  let goal = anywhere();
  room.on("sprites", (event) => {
    sprites.apply(event);
    tick = event.tick;
  });
  try {
    await room.call("subscribe", { topic: "sprites", hz: 10, packed: true });
    for (;;) {
      await sleep(THINK_MS);
      const players = playersAmong(sprites.values());
      const self = players.find((player) => player.id === id);
      if (!self) continue;
      const isStuck = Math.hypot(...(self.vel ?? [0, 0])) < SPEED / 4;
      if (isStuck || distance(self.pos, goal) < TILE || Math.random() < WHIM) goal = anywhere();
      await room.call("sprite.set", {
        sprites: [{ id, vel: towards(self.pos, goal, SPEED * 0.7) }],
      });
      const target = Math.random() < TRIGGER && (await findTarget(room, self, players));
      const blur = (value: number): number => value + (Math.random() - 0.5) * AIM_ERROR;
      if (target) await shoot({ at: [blur(target.pos[0]), blur(target.pos[1])], tick });
    }
  } catch (error) {
    if (!(error instanceof ConnectionError)) throw error;
  }
}
