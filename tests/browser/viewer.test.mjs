import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { connect, startServer } from "../../client-examples/typescript/dist/node.js";
import {
  eventually,
  findColour,
  launch,
  openPage,
  photograph,
  requirePackage,
  shows,
} from "./harness.mjs";
import { JOINTS, SPRITES } from "./playground.mjs";

const COLOURS = {
  static: "#7488a6",
  kinematic: "#56b6f7",
  dynamic: "#f5b14c",
  sensor: "#5fd6a2",
  joint: "#c49bff",
  contact: "#ff5d73",
};
const MARKUP = "<img src=x onerror=alert(1)>";

const folder = await mkdtemp(join(tmpdir(), "ledge-viewer-"));
const browser = await launch();
after(() => Promise.all([browser.close(), rm(folder, { recursive: true })]));

async function serve(t, { flags = [], token, httpPort = 0 } = {}) {
  const server = await startServer(
    "--http",
    `127.0.0.1:${httpPort}`,
    "--log-level=error",
    ...flags,
  );
  t.after(async () => assert.equal(await server.stop(), 0));
  const client = await connect({ port: server.port, token });
  return { server, client, url: `http://127.0.0.1:${server.httpPort}/` };
}

async function fill(client, name, sprites, options) {
  const room = client.room(name);
  await room.call("room.create", { paused: true, ...options });
  await room.call("sprite.set", { sprites });
  return room;
}

const locate = (page, kind) =>
  eventually(
    () => findColour(page, COLOURS[kind]),
    ({ count }) => count > 0,
  );

async function drag(page, from, dx, dy) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + dx, from.y + dy, { steps: 2 });
  await page.mouse.up();
}

test("it draws a room, and works its clock", async (t) => {
  const { client, url } = await serve(t);
  const page = await openPage(t, browser, url);
  await shows(page, "#hint", /no rooms yet/);
  const room = await fill(client, "playground", SPRITES, { gravity: [0, 900], sleep: false });
  await room.call("joint.set", { joints: JOINTS });
  const { hash } = await room.call("clock.step", { ticks: 62 });
  await fill(client, "quiet", []);
  await shows(page, "#hash", hash);
  await shows(page, "#sprite-count", String(SPRITES.length));
  for (const kind of Object.keys(COLOURS)) await locate(page, kind);
  await shows(page, "#rooms", /playground[^]*quiet/);
  await photograph(page, "viewer");

  await page.click("#step");
  await shows(page, "#tick", "63");
  await page.uncheck("#show-contacts");
  await eventually(async () => (await findColour(page, COLOURS.contact)).count, 0);
  await page.selectOption("#speed", "2");
  await page.click("#pause");
  await eventually(
    () => room.call("clock.get"),
    (clock) => !clock.paused && clock.scale === 2,
  );
  await shows(page, "#fps", (fps) => fps > 0);
  await page.keyboard.press("Space");
  const paused = await eventually(
    () => room.call("clock.get"),
    (clock) => clock.paused,
  );
  await shows(page, "#hash", paused.hash);

  await room.call("room.close");
  await shows(page, "#hint", /playground is not open/);
  await page.click("#rooms button[title=quiet]");
  await shows(page, "#hint", /no sprites/);
});

test("it shows a script's prints and errors as text, and only the latest", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [{ id: 1, shape: { circle: 1 } }]);
  await fill(client, "b", []);
  const source = `return {tick = function(room) print("${MARKUP}", room.tick) error("oh") end}`;
  await room.call("script.set", { source });
  const page = await openPage(t, browser, url);
  await shows(page, "#sprite-count", "1");
  await page.click("#step");
  await shows(page, "#output .print span", `${MARKUP}\t0`);
  await shows(page, "#output .error span", /^tick: .*script:1: oh/);
  await room.call("clock.step", { ticks: 150 });
  await shows(page, "#output", /\t150\n/);
  assert.equal(await page.locator("#output li").count(), 200);
  await photograph(page, "output");
  await page.click("#rooms button[title=b]");
  await page.locator("#output").waitFor({ state: "hidden" });
});

test("it draws the direction of a force field", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [{ id: 1, shape: { box: [9, 9] }, sensor: true }]);
  const page = await openPage(t, browser, url);
  const plain = await locate(page, "sensor");
  await room.call("sprite.set", { sprites: [{ id: 1, field: { accel: [5, 0] } }] });
  await room.call("clock.step");
  await eventually(
    () => findColour(page, COLOURS.sensor),
    ({ count }) => count > plain.count,
  );
});

test("the pointer inspects, drags, pans and zooms", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [
    { id: 1, shape: { box: [1, 1] }, pos: [0, 0], data: { [MARKUP]: MARKUP } },
    { id: 2, shape: { box: [1, 1] }, pos: [10, 10], type: "static" },
  ]);
  const position = async (id) => (await room.call("sprite.get", { ids: [id] })).sprites[0].pos;
  const page = await openPage(t, browser, url);
  const [box, wall] = [await locate(page, "kinematic"), await locate(page, "static")];
  const zoom = (wall.x - box.x) / 10;
  const isDrawnAt = (kind, x, y) =>
    eventually(
      () => findColour(page, COLOURS[kind]),
      (at) => Math.hypot(at.x - x, at.y - y) < zoom / 2,
    );
  assert.ok(box.y < wall.y);

  await page.mouse.click(box.x, box.y);
  await shows(page, "#inspector", (text) => text.includes("Sprite 1") && text.includes(MARKUP));
  assert.equal(await page.locator("#inspector img").count(), 0);
  await photograph(page, "inspector");
  await drag(page, box, 2 * zoom, 3 * zoom);
  await eventually(
    () => position(1),
    ([x, y]) => Math.hypot(x - 2, y - 3) < 0.2,
  );
  await page.keyboard.press("Escape");
  await isDrawnAt("kinematic", box.x + 2 * zoom, box.y + 3 * zoom);

  // A paused room sends no events, and another client's change still shows.
  await room.call("sprite.set", { sprites: [{ id: 1, pos: [0, 0] }] });
  await isDrawnAt("kinematic", box.x, box.y);
  await page.check("#y-up");
  await isDrawnAt("kinematic", box.x, wall.y);
  await drag(page, { x: wall.x, y: box.y }, -100, 0);
  await isDrawnAt("kinematic", box.x - 100, wall.y);
  assert.deepEqual(await position(2), [10, 10]);
  await page.mouse.wheel(0, 462); // halves the zoom about the wall
  await isDrawnAt("kinematic", wall.x - 100 - 5 * zoom, box.y + 5 * zoom);
});

test("it scrubs through a recording, from the server or from a file", async (t) => {
  const { client, url } = await serve(t, { flags: ["--data", join(folder, "data")] });
  const room = await fill(client, "match", SPRITES, { gravity: [0, 900] });
  const hashes = {};
  for (const until of [20, 21, 70, 90])
    hashes[until] = (await room.call("clock.step", { until })).hash;
  const { recording: name } = await room.call("room.sync");
  await room.call("room.close");
  const page = await openPage(t, browser, url);

  await page.click("#recordings button");
  await shows(page, "#position", "0 / 90");
  for (const tick of [70, 20]) {
    await page.fill("#scrubber", String(tick));
    await shows(page, "#hash", hashes[tick]);
  }
  await page.click("#step");
  await shows(page, "#hash", hashes[21]);
  await photograph(page, "recording");

  const upload = (buffer) => page.setInputFiles("#file", { name: MARKUP, mimeType: "", buffer });
  await upload(Buffer.from("not a recording"));
  await shows(page, "#problem", /recording/);
  await upload(Buffer.from((await client.call("recording.read", { name })).data));
  await shows(page, "#playing", MARKUP);
  await page.fill("#scrubber", "70");
  await shows(page, "#hash", hashes[70]);
  await page.click("#pause");
  await shows(page, "#hash", hashes[90]);

  const roomCount = async () => (await client.call("room.list")).rooms.length;
  await eventually(roomCount, 1);
  await page.goto("about:blank");
  await eventually(roomCount, 0);
});

test("it asks for a token, and says when the connection drops", async (t) => {
  const secret = "s".repeat(32);
  await writeFile(join(folder, "secret"), secret);
  const settings = { flags: ["--secret-file", join(folder, "secret")], token: secret };
  const { server, client, url } = await serve(t, settings);
  await fill(client, "a", SPRITES);
  const spectator = await new (requirePackage("jose").SignJWT)({ rooms: ["a"] })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime("1h")
    .sign(Buffer.from(secret));
  const page = await openPage(t, browser, url);
  const present = async (token) => {
    await page.fill("#token", token);
    await page.keyboard.press("Enter");
  };

  await present("wrong");
  await shows(page, "#refusal", /token/);
  await photograph(page, "token");
  await present(spectator);
  await shows(page, "#sprite-count", String(SPRITES.length));
  await page.click("#step");
  await shows(page, "#problem", /clock\.step/);

  await server.stop();
  await shows(page, "#offline", /connection to the server was lost/);
  await photograph(page, "offline");
  const again = await serve(t, { ...settings, httpPort: server.httpPort });
  await fill(again.client, "a", SPRITES.slice(0, 3));
  await shows(page, "#sprite-count", "3");
  await eventually(() => page.isHidden("#offline"));
});

test("it follows 5,000 moving sprites", async (t) => {
  const { client, url } = await serve(t);
  const crowd = Array.from({ length: 5000 }, (_, i) => ({
    id: i + 1,
    shape: i % 2 ? { circle: 4 } : { box: [7, 7] },
    pos: [(i % 100) * 12, Math.floor(i / 100) * 12],
    vel: [20 * Math.sin(i), 20 * Math.cos(i * i)],
  }));
  const room = await fill(client, "crowd", crowd);
  const page = await openPage(t, browser, url);
  await shows(page, "#sprite-count", "5000");
  const before = await locate(page, "kinematic");
  await page.click("#pause");
  await shows(page, "#tick", (tick) => tick > 20);
  assert.notDeepEqual(await locate(page, "kinematic"), before);

  await shows(page, "#hash", (await room.call("clock.pause")).hash);
  const picture = new Promise((resolve) => room.on("contacts", resolve));
  await room.call("subscribe", { topic: "contacts" });
  const { contacts } = await picture;
  assert.ok(contacts.length > 100);
  await shows(page, "#contact-count", String(contacts.length));
  await photograph(page, "crowd");
});
