// The backend's HTTP side: the page, joining and shooting. Movement never passes through here.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Match } from "./match.js";
import type { Shot, Ticket } from "./rules.js";
import { playerOf, playerToken } from "./tokens.js";

export interface Site {
  match: Match;
  secret: string;
  httpPort: number;
}

const NAME_MAX_LETTERS = 16;
const COORDINATE_MAX = 1e6;

// The page's import map names these, so there is no bundling step.
const msgpack = pathToFileURL(createRequire(import.meta.url).resolve("@msgpack/msgpack"));
const FOLDERS = new Map([
  ["game", new URL("./", import.meta.url)],
  ["client", new URL("../../dist/", import.meta.url)],
  ["msgpack", new URL("../dist.esm/", msgpack)],
]);
const SCRIPT_PATH = /^\/(\w+)\/((?:\w+\/)*\w+\.m?js)$/;

function reply(
  response: ServerResponse,
  status: number,
  body: string | Buffer,
  type = "text/plain",
): void {
  response.writeHead(status, { "Content-Type": `${type}; charset=utf-8` }).end(body);
}

async function serveFile(path: string, response: ServerResponse): Promise<void> {
  if (path === "/") {
    return reply(
      response,
      200,
      await readFile(new URL("../index.html", import.meta.url)),
      "text/html",
    );
  }
  const [, name = "", file = ""] = SCRIPT_PATH.exec(path) ?? [];
  const folder = FOLDERS.get(name);
  const script = folder && (await readFile(new URL(file, folder)).catch(() => undefined));
  if (script) reply(response, 200, script, "text/javascript");
  else reply(response, 404, "not found");
}

/** A stream of server-sent events, whose one event is the ticket. To close it is to leave. */
async function join(site: Site, query: URLSearchParams, response: ServerResponse): Promise<void> {
  if (site.match.isFull) return reply(response, 503, "the arena is full");
  const hasLeft = once(response, "close");
  const name = [...(query.get("name") || "player")].slice(0, NAME_MAX_LETTERS).join("");
  const id = await site.match.join(name);
  const ticket: Ticket = { id, token: await playerToken(site.secret, id), httpPort: site.httpPort };
  response.writeHead(200, { "Content-Type": "text/event-stream", "Cache-Control": "no-store" });
  response.write(`data: ${JSON.stringify(ticket)}\n\n`);
  await hasLeft;
  await site.match.leave(id);
}

function readShot(query: URLSearchParams): Shot | undefined {
  const read = (key: string): number => Number(query.get(key) || NaN);
  const shot: Shot = { at: [read("x"), read("y")], tick: read("tick") };
  const isSound = shot.at.every((value) => Math.abs(value) <= COORDINATE_MAX);
  return isSound && Number.isSafeInteger(shot.tick) && shot.tick >= 0 ? shot : undefined;
}

async function shoot(
  site: Site,
  token: string,
  query: URLSearchParams,
  response: ServerResponse,
): Promise<void> {
  const id = await playerOf(site.secret, token);
  if (id === undefined) return reply(response, 401, "a player's token is needed");
  const shot = readShot(query);
  if (!shot) return reply(response, 400, "x and y must be numbers, and tick a whole number");
  const hit = (await site.match.shoot(id, shot)) ?? null;
  reply(response, 200, JSON.stringify({ hit }), "application/json");
}

export async function answer(
  site: Site,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
    const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
    if (pathname === "/join") await join(site, searchParams, response);
    else if (pathname === "/shoot") await shoot(site, token, searchParams, response);
    else await serveFile(pathname, response);
  } catch (error) {
    if (!response.headersSent) reply(response, 500, String(error));
  }
}
