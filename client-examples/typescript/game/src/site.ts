// The backend's HTTP side: the page, and a token for whoever asks. Play never passes through here.
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Ticket } from "./rules.js";

/** Gives nothing if the arena is full. */
export type IssueTicket = () => Promise<Ticket | undefined>;

// The page's import map names these, so there is no bundling step.
const msgpack = pathToFileURL(createRequire(import.meta.url).resolve("@msgpack/msgpack"));
const FOLDERS = new Map([
  ["game", new URL("./", import.meta.url)],
  ["client", new URL("../../dist/", import.meta.url)],
  ["msgpack", new URL("../dist.esm/", msgpack)],
]);
const SCRIPT_PATH = /^\/(\w+)\/((?:\w+\/)*\w+\.(?:m?js|wasm))$/;

function reply(
  response: ServerResponse,
  status: number,
  body: string | Buffer,
  type = "text/plain; charset=utf-8",
): void {
  response.writeHead(status, { "Content-Type": type }).end(body);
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
  const type = file.endsWith(".wasm") ? "application/wasm" : "text/javascript";
  if (script) reply(response, 200, script, type);
  else reply(response, 404, "not found");
}

export async function answer(
  issueTicket: IssueTicket,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (pathname !== "/join" || request.method !== "POST")
      return await serveFile(pathname, response);
    const ticket = await issueTicket();
    if (ticket) reply(response, 200, JSON.stringify(ticket), "application/json");
    else reply(response, 503, "the arena is full");
  } catch (error) {
    if (!response.headersSent) reply(response, 500, String(error));
  }
}
