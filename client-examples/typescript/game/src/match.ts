// The rules, applied through the backend's own connection, which holds the secret.
import type { Client, Room, Sprite, Vec } from "ledge-client";
import { FULL_HEALTH, MAP, playersAmong, RADIUS, ROOM, SPEED, TILE, towards } from "./rules.js";
import type { Shot, Status } from "./rules.js";

const WALLS_ID = 1;
const FIRST_CRATE_ID = 10;
const FIRST_PLAYER_ID = 100;
const MAX_PLAYERS = 16;
const CRATES: Vec[] = [
  [260, 260],
  [300, 380],
  [660, 260],
  [700, 380],
  [380, 200],
  [580, 440],
];
const SPAWNS: Vec[] = [
  [100, 80],
  [860, 80],
  [860, 560],
  [100, 560],
  [100, 320],
  [860, 320],
];

/** Half a second: the most lag that a shot is forgiven. */
const FORGIVEN_TICKS = 30;
/** More, since ticks go on passing while the backend's own calls are on their way. */
const HISTORY_TICKS = 600;
const RELOAD_TICKS = 15;
const RANGE = 1200;
const CRATE_KICK = 150_000;

export class Match {
  readonly #players = new Map<number, Status>();
  #nextId = FIRST_PLAYER_ID;
  #spawnCount = 0;

  private constructor(readonly room: Room) {}

  static async start(client: Client): Promise<Match> {
    const room = client.room(ROOM);
    const walls: Sprite = {
      id: WALLS_ID,
      type: "static",
      shape: { tiles: MAP, size: [TILE, TILE] },
    };
    const crates = CRATES.map((pos, index): Sprite => ({
      id: FIRST_CRATE_ID + index,
      type: "dynamic",
      shape: { box: [34, 34] },
      pos,
      damping: 4,
      spin_damping: 4,
    }));
    await room.call("room.create", { history: HISTORY_TICKS });
    await room.call("sprite.set", { sprites: [walls, ...crates] });
    return new Match(room);
  }

  get isFull(): boolean {
    return this.#players.size >= MAX_PLAYERS;
  }

  /** Gives the id of the new player's sprite. */
  async join(name: string): Promise<number> {
    const id = this.#nextId++;
    const data = { name, health: FULL_HEALTH, score: 0 };
    this.#players.set(id, data);
    // A player may set any `vel`, but not `max_speed`, which holds it down.
    const sprite: Sprite = {
      id,
      data,
      type: "dynamic",
      shape: { circle: RADIUS },
      pos: this.#nextSpawn(),
      max_speed: SPEED,
      friction: 0,
      fixed_angle: true,
    };
    await this.room.call("sprite.set", { sprites: [sprite] });
    return id;
  }

  async leave(id: number): Promise<void> {
    this.#players.delete(id);
    await this.room.call("sprite.remove", { ids: [id] });
  }

  /** Gives the id of what was hit; nothing if the shooter is reloading or has left. */
  async shoot(id: number, shot: Shot): Promise<number | undefined> {
    const { tick: now, sprites } = await this.room.call("sprite.get", { ids: [id] });
    const from = playersAmong(sprites)[0]?.pos;
    const status = this.#players.get(id);
    if (!from || !status || (status.shot && now < status.shot.tick + RELOAD_TICKS)) return;
    const [dx, dy] = towards(from, shot.at, RANGE);
    const fired = (status.shot = { from, to: [from[0] + dx, from[1] + dy] as Vec, tick: now });

    // Lag compensation: the ray meets the others where the shooter saw them.
    const tick = Math.min(now, Math.max(shot.tick, now - FORGIVEN_TICKS));
    const {
      hits: [hit],
    } = await this.room.call("query.ray", { from, to: fired.to, tick, ignore: [id] });
    if (hit) fired.to = hit.point;
    if (hit && this.#players.has(hit.id)) {
      this.#wound(hit.id, status);
    } else if (hit && hit.id >= FIRST_CRATE_ID && hit.id < FIRST_PLAYER_ID) {
      const impulse = towards(from, hit.point, CRATE_KICK);
      this.room.notify("sprite.push", { id: hit.id, impulse, point: hit.point });
    }
    this.#publish(id);
    return hit?.id;
  }

  #wound(id: number, shooter: Status): void {
    const victim = this.#players.get(id);
    if (!victim || --victim.health > 0) return this.#publish(id);
    shooter.score++;
    victim.health = FULL_HEALTH;
    this.#publish(id, { pos: this.#nextSpawn() });
  }

  #publish(id: number, fields: Partial<Sprite> = {}): void {
    const data = this.#players.get(id);
    if (data) this.room.notify("sprite.set", { sprites: [{ ...fields, id, data }] });
  }

  #nextSpawn(): Vec {
    return SPAWNS[this.#spawnCount++ % SPAWNS.length] as Vec;
  }
}
