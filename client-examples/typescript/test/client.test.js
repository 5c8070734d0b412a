// Against a real server, over both transports. $LEDGE names the program.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { encode, ExtData } from "@msgpack/msgpack";
import * as ledge from "ledge-client/node";
import { WebSocket } from "ws";
import { Framer } from "../dist/framer.js";

const TRANSPORTS = {
  tcp: (server, token) => ledge.connect({ port: server.port, token }),
  websocket: (server, token) =>
    ledge.connectWebSocket(`ws://127.0.0.1:${server.httpPort}`, { token, WebSocket }),
};

const ball = (id, x, fields) => ({ id, shape: { circle: 1 }, pos: [x, 0], ...fields });

async function start(t) {
  const server = await ledge.startServer("--http", "127.0.0.1:0");
  t.after(async () => assert.equal(await server.stop(), 0));
  return server;
}

for (const [transport, connect] of Object.entries(TRANSPORTS)) {
  const inRoom = (name, body) =>
    test(`${transport}: ${name}`, async (t) => {
      const server = await start(t);
      const room = (await connect(server)).room("a");
      await room.call("room.create", { paused: true });
      await body(room, server);
    });

  inRoom("calls in flight together each get their own answer", async (room) => {
    const steps = Array.from({ length: 100 }, () => room.call("clock.step"));
    const ticks = (await Promise.all(steps)).map((clock) => clock.tick);
    assert.deepEqual(ticks, steps.map((_, index) => index + 1));
  });

  inRoom("a refusal is a LedgeError, or an event for a notification", async (room) => {
    const sprites = [{ id: 1 }];
    const refusal = { name: "LedgeError", code: ledge.Code.NotFound, message: /sprites\[0\]/ };
    await assert.rejects(room.call("sprite.set", { sprites }), refusal);
    const event = new Promise((resolve) => room.client.on("error", resolve));
    room.notify("sprite.set", { sprites });
    assert.equal((await event).code, ledge.Code.NotFound);
  });

  inRoom("a listener hears its own room until it is stopped", async (room) => {
    const ticks = [];
    const stop = room.on("clock", (clock) => ticks.push(clock.tick));
    const other = room.client.room("b");
    await other.call("room.create", { paused: true });
    for (const each of [room, other]) {
      await each.call("subscribe", { topic: "clock" });
      await each.call("clock.step", { ticks: 2 });
    }
    stop();
    await room.call("clock.step");
    assert.deepEqual(ticks, [0, 1, 2]);
  });

  inRoom("packed moves, contacts and sprites", async (room) => {
    const mirror = new ledge.SpriteMirror();
    const contacts = [];
    room.on("sprites", (event) => mirror.apply(event));
    room.on("contacts", (event) => contacts.push(...ledge.unpackContacts(event)));
    const sprites = [ball(1, 0, { max_speed: 9 }), ball(2 ** 32 - 1, 9), ball(3, 50)];
    await room.call("sprite.set", { sprites });
    await room.call("subscribe", { topic: "sprites", packed: true });
    await room.call("subscribe", { topic: "contacts", packed: true, every: 2 });
    const packed = ledge.packMoves([[2 ** 32 - 1, 1.5, 0, 0.25]]);
    await room.call("sprite.move", { packed, teleport: true });
    await room.call("sprite.set", { sprites: [{ id: 1, max_speed: false }] });
    await room.call("sprite.remove", { ids: [3] });
    await room.call("clock.step", { ticks: 2 });
    const found = contacts.map(({ tick, b, phase, mtv }) => [tick, b, phase, mtv[0]]);
    assert.deepEqual(found, [[1, 2 ** 32 - 1, "begin", -0.5], [2, 2 ** 32 - 1, "stay", -0.5]]);
    assert.deepEqual([...mirror.values()], (await room.call("sprite.get")).sprites);
  });

  inRoom("a mirror follows edited tiles, and rays go in bulk", async (room) => {
    const mirror = new ledge.SpriteMirror();
    room.on("sprites", (event) => mirror.apply(event));
    await room.call("sprite.set", { sprites: [{ id: 1, shape: { tiles: ["##"], size: [1, 1] } }] });
    await room.call("subscribe", { topic: "sprites", cells: true });
    await room.call("tiles.set", { id: 1, cells: [[0, 0, "."]] });
    await room.call("clock.step");
    assert.deepEqual([...mirror.values()], (await room.call("sprite.get")).sprites);
    const rays = ledge.packRays([
      [0.5, 2, 0.5, -2],
      [1.5, 2, 1.5, -2],
    ]);
    const { packed } = await room.call("query.rays", { packed: rays });
    assert.deepEqual(ledge.unpackHits(packed), [
      [0, 1, 0, 0],
      [1, 0.25, 0, 1],
    ]);
  });

  inRoom("a snapshot that spans many reads goes both ways", async (room) => {
    const sprites = Array.from({ length: 3000 }, (_, index) => ball(index + 1, 3 * index));
    await room.call("sprite.set", { sprites });
    const { snapshot, hash } = await room.call("room.snapshot");
    const twin = await room.client.call("room.create", { room: "b", snapshot, paused: true });
    assert.equal(twin.hash, hash);
  });

  inRoom("a forbidden key in another client's data does not end the connection", async (room) => {
    const data = JSON.parse('{"__proto__": {"admin": true}}');
    await room.call("sprite.set", { sprites: [ball(1, 0, { data })] });
    const { sprites } = await room.call("sprite.get");
    assert.deepEqual(sprites[0].data, { '"__proto__"': { admin: true } });
  });

  inRoom("calls fail once either side has closed", async (room, server) => {
    const leaver = await connect(server);
    const unanswered = leaver.call("hello");
    leaver.close();
    await assert.rejects(unanswered, ledge.ConnectionError);
    await server.stop();
    assert.ok((await room.client.closed) instanceof ledge.ConnectionError);
    await assert.rejects(room.call("clock.get"), ledge.ConnectionError);
  });

  test(`${transport}: a token is presented`, async (t) => {
    const secret = (process.env.LEDGE_SECRET = "a secret that is long enough for any server");
    const server = await start(t).finally(() => delete process.env.LEDGE_SECRET);
    await assert.rejects(connect(server, "wrong"), { code: ledge.Code.Unauthenticated });
    assert.deepEqual(await (await connect(server, secret)).call("room.list"), { rooms: [] });
  });
}

test("a private server keeps out of a real one's data, and ends with a script that fails", () => {
  const script = `import { startServer } from "ledge-client/node";
    console.log((await startServer("--http=127.0.0.1:0")).httpPort);
    throw new Error("on purpose");`;
  // The server shares standard error, so this returns only once the server has ended too.
  const done = spawnSync(process.execPath, ["--input-type=module", "--eval", script], {
    cwd: new URL("..", import.meta.url),
    env: { ...process.env, LEDGE_DATA: "/dev/null/unusable" },
    timeout: 60_000,
  });
  assert.equal(done.error, undefined);
  assert.ok(Number(done.stdout) > 0);
  assert.match(String(done.stderr), /on purpose/);
});

test("the framer finds the end of every kind of value, however the stream is cut", () => {
  const sizes = [0, 1, 2, 3, 4, 8, 16, 40, 300, 70_000];
  const values = [
    ...[null, true, false, 0.1],
    ...[1, 200, 300, 2 ** 17, 2 ** 40].flatMap((number) => [number, -number, -number / 2]),
    ...sizes.flatMap((size) => [
      "x".repeat(size),
      new Uint8Array(size).fill(0xdd),
      new ExtData(1, new Uint8Array(size)),
      Array(size).fill(7),
      Object.fromEntries(Array.from({ length: size }, (_, index) => [index, []])),
    ]),
  ];
  const messages = values.map((value) => Buffer.from(encode([2, "topic", [value]])));
  messages.push(Buffer.from(encode([0.5], { forceFloat32: true })));
  const stream = Buffer.concat(messages);
  for (const size of [3, 1000, stream.length]) {
    const framer = new Framer();
    const found = [];
    for (let at = 0; at < stream.length; at += size) {
      found.push(...framer.feed(stream.subarray(at, at + size)));
    }
    assert.deepEqual(found, messages);
  }
});

test("a runtime with no WebSocket is told what to give", async (t) => {
  const own = Object.getOwnPropertyDescriptor(globalThis, "WebSocket");
  if (own) t.after(() => Object.defineProperty(globalThis, "WebSocket", own));
  delete globalThis.WebSocket;
  await assert.rejects(ledge.connectWebSocket("ws://127.0.0.1:0"), /the ws package/);
});
