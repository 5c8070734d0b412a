// The engine in a page that has no bundler and no server of Ledge's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { test } from "node:test";
import { openLocal } from "../../client-examples/typescript/dist/local.js";
import { launch, openPage } from "./harness.mjs";

const PACKAGE = new URL("../../client-examples/typescript", import.meta.url);
const PAGE = `<!doctype html><script type="importmap">{"imports": {
  "ledge-client/local": "/dist/local.js",
  "@msgpack/msgpack": "/node_modules/@msgpack/msgpack/dist.esm/index.mjs"}}</script>`;

// It calls every file JavaScript, the module too, as a careless static server might.
async function serve(request, response) {
  const isPage = request.url === "/";
  response.setHeader("Content-Type", isPage ? "text/html" : "text/javascript");
  response.end(isPage ? PAGE : await readFile(new URL(PACKAGE + request.url)).catch(() => ""));
}

async function play(open) {
  const client = await (open ?? (await import("ledge-client/local")).openLocal)();
  const call = (method, args) => client.callNow(method, { room: "a", ...args });
  call("room.create", { paused: true, gravity: [0, -10] });
  const sprites = [1, 2, 3].map((id) => ({ id, shape: { box: [1, 1] }, pos: [id / 3, id] }));
  call("sprite.set", { sprites: sprites.map((s) => (s.id > 1 ? { ...s, type: "dynamic" } : s)) });
  call("script.set", { source: "return {inputs = {go = function() error('out of bounds') end}}" });
  const input = { room: "a", player: 1, name: "go" };
  const refusal = await client.call("input.send", input).catch(String);
  return [refusal, call("clock.step", { ticks: 100 }).hash];
}

test("a page runs a room, with the results that Node gets", async (t) => {
  const server = createServer(serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  const browser = await launch();
  const page = await openPage(t, browser, `http://127.0.0.1:${server.address().port}/`);
  t.after(() => browser.close().then(() => server.close()));
  const results = await page.evaluate(play);
  assert.match(results[0], /out of bounds/);
  assert.deepEqual(results, await play(openLocal));
});
