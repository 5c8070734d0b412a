// A bot has a connection and a token of its own, and can do only what a person can. It needs no
// prediction, so it watches a plain view.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, ConnectionError, type Room, SpriteMirror } from "ledge-client";
import { angleBetween, type Placed, playersAmong, ROOM } from "./rules.js";

const THINK_MS = 250;
const WHIM = 0.15; // the chance, at each thought, of doing something for no reason
const TRIGGER = 0.45; // and of shooting at someone in sight
const AIM_ERROR = 0.3;
const FIGHTING_RANGE = 180;
const STOREY = 40;
const SOLID_LAYER = 1;

function chance(share: number): boolean {
  return Math.random() < share;
}

async function think(room: Room, self: Placed, others: Placed[]): Promise<void> {
  const send = (name: string, args?: number): void => room.notify("input.send", { name, args });
  const gapTo = ({ pos }: Placed): number => Math.hypot(pos[0] - self.pos[0], pos[1] - self.pos[1]);
  const [target] = others.sort((a, b) => gapTo(a) - gapTo(b));
  if (!target) return send("run", 0);
  const [dx, dy] = [target.pos[0] - self.pos[0], target.pos[1] - self.pos[1]];
  const ray = { from: self.pos, to: target.pos, ignore: [self.id], mask: SOLID_LAYER };
  const isInSight = (await room.call("query.ray", ray)).hits[0]?.id === target.id;

  const isStuck = self.vel?.[0] === 0;
  if (chance(WHIM) || isStuck) send("run", chance(0.5) ? 0.8 : -0.8);
  else if (Math.abs(dx) > FIGHTING_RANGE) send("run", 0.8 * Math.sign(dx));
  if (dy > STOREY) send("drop");
  else if (isStuck || chance(dy < -STOREY ? 0.5 : WHIM)) send("jump");
  if (chance(isInSight ? TRIGGER : WHIM))
    send("fire", angleBetween(self.pos, target.pos) + (Math.random() - 0.5) * AIM_ERROR);
}

/** Joins, and then plays until its connection closes. */
export async function startBot(client: Client, id: number, name: string): Promise<void> {
  const room = client.room(ROOM);
  const sprites = new SpriteMirror();
  room.on("sprites", (event) => sprites.apply(event));
  await room.call("subscribe", { topic: "sprites", hz: 10, packed: true, cells: true });
  await room.call("player.join");
  await room.call("input.send", { name: "name", args: name });

  async function play(): Promise<never> {
    for (;;) {
      await sleep(THINK_MS);
      const players = playersAmong(sprites.values());
      const self = players.find((player) => player.id === id);
      // A dead bot has nothing to say, so it would not notice that its connection has closed.
      if (!self) await room.call("clock.get");
      else
        await think(
          room,
          self,
          players.filter((player) => player !== self),
        );
    }
  }
  play().catch((error) => error instanceof ConnectionError || console.error(error));
}
