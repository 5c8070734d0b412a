// Makes the room: the level from Tiled's file, and then the script, which runs the game from there.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Client, Room, Sprite, Vec } from "ledge-client";
import { ROOM } from "./rules.js";

const GRAVITY: Vec = [0, 1500];
const LEVEL = fileURLToPath(new URL("../level.tmx", import.meta.url));
const SCRIPT = new URL("../arena.lua", import.meta.url);
const LAYERS = "--solid Ground --solid Bricks --solid Crates --ledge Planks --sensor Springs";

async function importLevel<T>(flags: string): Promise<T> {
  const program = process.env["LEDGE"] ?? "ledge";
  const { stdout } = await promisify(execFile)(program, ["import", LEVEL, ...flags.split(" ")]);
  return JSON.parse(stdout) as T;
}

/** `client` holds the secret. */
export async function startMatch(client: Client): Promise<Room> {
  const { sprites } = await importLevel<{ sprites: Sprite[] }>(LAYERS);
  const { points } = await importLevel<{ points: { pos: Vec }[] }>("--points");
  const room = client.room(ROOM);
  await room.call("room.create", { gravity: GRAVITY });
  await room.call("sprite.set", { sprites });
  await room.call("room.set", { data: { spawns: points.map(({ pos }) => pos) } });
  await room.call("script.set", { source: await readFile(SCRIPT, "utf8") });
  return room;
}
