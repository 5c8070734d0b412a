// openLocal, in Node. It needs dist/ledge.wasm, which `./dev build local` makes.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Code, ConnectionError, openLocal } from "../dist/local.js";

const room = "a";
const MOVER = { id: 1, shape: { circle: 1 }, vel: [1, 0] };

async function watchedRoom(t, options, settings = { paused: true }) {
  const client = await openLocal(options);
  t.after(() => client.close());
  client.callNow("room.create", { room, ...settings });
  client.callNow("sprite.set", { room, sprites: [MOVER] });
  client.callNow("subscribe", { room, topic: "sprites" });
  const ticks = [];
  client.on("sprites", ({ tick }) => ticks.push(tick));
  return { client, ticks };
}

test("callNow returns after its events, and after the answers to earlier calls", async (t) => {
  const { client, ticks } = await watchedRoom(t);
  const earlier = client.call("clock.step", { room });
  assert.deepEqual(ticks, []);
  assert.equal(client.callNow("clock.step", { room, ticks: 2 }).tick, 3);
  assert.deepEqual(ticks, [1, 2, 3]);
  assert.equal((await earlier).tick, 1);
  assert.throws(() => client.callNow("clock.get", { room: "b" }), { code: Code.NotFound });
  await assert.rejects(client.call("clock.get", { room: "b" }), { code: Code.NotFound });
});

test("a listener may call, and events stay in order", async (t) => {
  const { client, ticks } = await watchedRoom(t);
  const answers = [];
  client.on("sprites", ({ tick }) => {
    if (tick <= 2) answers.push(client.callNow("clock.step", { room }).tick);
  });
  assert.equal(client.callNow("clock.step", { room, ticks: 2 }).tick, 2);
  assert.deepEqual({ answers, ticks }, { answers: [3, 4], ticks: [1, 2, 3, 4] });
});

test("a manual clock runs every tick, and only when it is advanced", async (t) => {
  const { client, ticks } = await watchedRoom(t, { manualClock: true }, { rate: 50 });
  client.advance(19);
  assert.deepEqual(ticks, []);
  client.advance(1981);
  assert.equal(ticks.length, 100);
  assert.throws(() => client.advance(NaN), RangeError);
});

test("a running room ticks by itself", async (t) => {
  const { client, ticks } = await watchedRoom(t, {}, {});
  await new Promise((resolve) => client.on("sprites", () => ticks.length >= 3 && resolve()));
  assert.equal(ticks[2], ticks[0] + 2);
});

test("bytes that it has given outlast later calls, and the memory's growth", async (t) => {
  const { client } = await watchedRoom(t);
  const { snapshot, hash } = client.callNow("room.snapshot", { room });
  const sprites = Array.from({ length: 9000 }, (_, i) => ({ ...MOVER, id: i + 2, pos: [i, 9] }));
  client.callNow("sprite.set", { room, sprites });
  assert.equal(client.callNow("sprite.get", { room }).sprites.length, 9001);
  assert.equal(client.callNow("room.restore", { room, snapshot }).hash, hash);
});

test("any number of errors in a script leave the engine sound", async (t) => {
  const { client } = await watchedRoom(t);
  const source = `local function nest() table.sort({1, 2}, nest) end
    local function spin() while true do end end
    return {inputs = {nest = nest, spin = spin, rest = function() end}}`;
  client.callNow("script.set", { room, source });
  const input = (name) => client.callNow("input.send", { room, player: 1, name });
  for (let i = 0; i < 500; i++) assert.throws(() => input("nest"), /nested/);
  assert.throws(() => input("spin"), { code: Code.LimitReached });
  input("rest");
});

test("limits give the protocol's errors", async (t) => {
  const { client } = await watchedRoom(t, { maxMemory: 1 << 20 });
  const sprites = Array.from({ length: 1500 }, (_, i) => ({ ...MOVER, id: i + 2 }));
  assert.throws(() => client.callNow("sprite.set", { room, sprites }), { code: Code.LimitReached });
  await assert.rejects(openLocal({ maxMemory: -1 }), RangeError);
});

test("a message that is too deep or too large is refused, and nothing is lost", async (t) => {
  const { client, ticks } = await watchedRoom(t);
  const { message_bytes, message_depth } = client.callNow("hello").limits;
  // The message, its list of arguments and their map are three levels.
  const nested = (depth) => Array.from({ length: depth - 4 }).reduce((inner) => [inner], []);
  const refusal = { code: Code.LimitReached, message: /too (deep|large)/ };
  assert.throws(() => client.callNow("hello", { x: nested(message_depth) }), /unknown key/);
  for (const x of [nested(message_depth + 1), new Uint8Array(message_bytes)])
    assert.throws(() => client.callNow("hello", { x }), refusal);
  await assert.rejects(client.call("hello", { x: nested(200) }), refusal);
  assert.throws(() => client.notify("hello", { x: nested(200) }), refusal);
  client.callNow("clock.step", { room });
  assert.deepEqual(ticks, [1]);
});

test("a closed client refuses calls", async (t) => {
  const { client } = await watchedRoom(t, {}, {});
  client.close();
  assert.throws(() => client.callNow("hello"), ConnectionError);
  await assert.rejects(client.call("hello"), ConnectionError);
});

test("the module may be given, and one that cannot be loaded is named", async () => {
  const bytes = await readFile(new URL("../dist/ledge.wasm", import.meta.url));
  for (const wasm of [bytes, await WebAssembly.compile(bytes)])
    assert.equal((await openLocal({ wasm })).callNow("hello").server, "ledge");
  await assert.rejects(openLocal({ wasm: "file:///nowhere.wasm" }), /nowhere\.wasm.*ENOENT/);
});
