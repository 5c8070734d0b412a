import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { eventually, findColour, openPage, photograph, shows } from "./harness.mjs";
import { JOINTS, SPRITES } from "./playground.mjs";
import {
  browser,
  COLOURS,
  drag,
  fill,
  holdCalls,
  locate,
  MARKUP,
  serve,
} from "./viewer_harness.mjs";

const BALL = { id: 1, shape: { circle: 1 } };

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
  await page.click("#output-panel summary");
  assert.ok(await page.isHidden("#output"));
  await page.click("#rooms button[title=b]");
  await page.locator("#output-panel").waitFor({ state: "hidden" });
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

test("the empty page's example shows a ball above a floor", async (t) => {
  const { server, url } = await serve(t);
  const page = await openPage(t, browser, url);
  await shows(page, "#hint", /no rooms yet/);
  await photograph(page, "empty");
  const PATH = dirname(process.env.LEDGE) + delimiter + process.env.PATH;
  const env = { PATH, LEDGE_CONNECT: `127.0.0.1:${server.port}` };
  execFileSync("sh", ["-ec", await page.innerText("#example pre")], { env });
  const floor = await locate(page, "static");
  await eventually(
    () => findColour(page, COLOURS.dynamic),
    (ball) => ball.y < floor.y,
  );
  assert.ok(await page.isHidden("#example"));
  await photograph(page, "example");
});

test("y points against gravity, unless the user says otherwise", async (t) => {
  const { client, url } = await serve(t);
  await fill(client, "metres", [BALL], { gravity: [0, -10] });
  await fill(client, "pixels", [BALL, { ...BALL, id: 2 }], { gravity: [0, 900] });
  const page = await openPage(t, browser, url);
  await eventually(() => page.isChecked("#y-up"));
  await page.uncheck("#y-up");
  await page.reload();
  await shows(page, "#sprite-count", "1");
  assert.equal(await page.isChecked("#y-up"), false);
  await page.check("#y-up");
  await page.click("#rooms button[title=pixels]");
  await shows(page, "#sprite-count", "2");
  assert.equal(await page.isChecked("#y-up"), false);
});

test("the picture takes in later sprites, until the user steers it", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [BALL]);
  const page = await openPage(t, browser, url);
  const add = (id, x, more) =>
    room.call("sprite.set", { sprites: [{ id, shape: { box: [4, 4] }, pos: [x, 0], ...more }] });
  await locate(page, "kinematic");
  await add(2, 30, { type: "static" });
  await locate(page, "static");
  await page.keyboard.press("-");
  await add(3, -90, { sensor: true });
  await shows(page, "#sprite-count", "3");
  assert.equal((await findColour(page, COLOURS.sensor)).count, 0);
  await page.click("#fit");
  await locate(page, "sensor");
});

test("a sprite that is moved in a paused room loses its old contacts", async (t) => {
  const { client, url } = await serve(t);
  const wall = { id: 2, shape: { box: [2, 20] }, pos: [1.5, 0], type: "static" };
  const room = await fill(client, "a", [BALL, wall]);
  await room.call("clock.step");
  const page = await openPage(t, browser, url);
  const ball = await locate(page, "kinematic");
  await page.mouse.click(ball.x - 10, ball.y);
  await shows(page, "#inspector", /mtv 1–2/);
  await drag(page, { x: ball.x - 10, y: ball.y }, -200, 0);
  await shows(page, "#contact-count", "0");
  await shows(page, "#inspector", (text) => !text.includes("mtv"));
  assert.equal((await findColour(page, COLOURS.contact)).count, 0);

  const move = (id, pos) => room.call("sprite.set", { sprites: [{ id, pos }] });
  await move(1, [0, 3]);
  await room.call("clock.step");
  await shows(page, "#contact-count", "1");
  await move(2, [9, 0]);
  await shows(page, "#contact-count", "0");

  // Nor does a page that is opened later show them.
  await room.call("sprite.set", { sprites: [3, 4].map((id) => ({ ...BALL, id, pos: [-id, -9] })) });
  await move(2, [1.5, 0]);
  await room.call("clock.step");
  await shows(page, "#contact-count", "2");
  await move(1, [-9, 0]);
  await page.reload();
  await shows(page, "#contact-count", "1");
});

test("a drag that another client undoes between two refreshes does not stay on show", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [BALL, { ...BALL, id: 2, pos: [9, 9], type: "static" }]);
  const page = await openPage(t, browser, "about:blank");
  await holdCalls(page, "clock.get", () =>
    room.call("sprite.set", { sprites: [{ id: 1, pos: [0, 0] }] }),
  );
  await page.goto(url);
  const ball = await locate(page, "kinematic");
  await drag(page, ball, 200, 0);
  await page.keyboard.press("Escape");
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(painted)));
  await eventually(
    () => findColour(page, COLOURS.kinematic),
    ({ x }) => Math.abs(x - ball.x) < 50,
  );
});

test("the inspector gives data exactly, and leaves a phone's picture clear", async (t) => {
  const { server, client, url } = await serve(t);
  await fill(client, "a", [{ ...BALL, pos: [7654321.25, 1 / 3] }]);
  const data = '{"score":1234567.5,"tiny":0.123456789,"user":76561198000000001}';
  const args = `{"room": "a", "sprites": [{"id": 1, "data": ${data}}]}`;
  const address = `127.0.0.1:${server.port}`;
  execFileSync(process.env.LEDGE, ["call", "--connect", address, "sprite.set", args]);
  const page = await openPage(t, browser, url);
  await page.setViewportSize({ width: 375, height: 667 });
  await shows(page, "#sprite-count", "1");
  const picture = await page.locator("canvas").boundingBox();
  await page.click("canvas");
  await shows(page, "#inspector", (text) => text.includes(data));
  await shows(page, "#inspector", /\[7654321.25,0.333333\]/);
  const inspector = await page.locator("#inspector").boundingBox();
  assert.ok(inspector.y + inspector.height <= picture.y);
  assert.deepEqual(await page.locator("canvas").boundingBox(), picture);
  await photograph(page, "phone");
  await page.click("#close-inspector");
  assert.ok(await page.isHidden("#inspector"));

  await page.setViewportSize({ width: 667, height: 375 });
  assert.ok((await page.locator("canvas").boundingBox()).height > 375 / 2);
});

test("space works the focused control, and not the room's clock", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [BALL]);
  const page = await openPage(t, browser, url);
  await shows(page, "#tick", "0");
  await page.press("#show-contacts", "Space");
  await page.press("#step", "Space");
  await shows(page, "#tick", "1");
  assert.equal(await page.isChecked("#show-contacts"), false);
  assert.equal((await room.call("clock.get")).paused, true);
});

test("it names a timer whose call fails", async (t) => {
  const { client, url } = await serve(t);
  const room = await fill(client, "a", [BALL]);
  const calls = [["sprite.set", { sprites: [{ id: 9, pos: [1, 1] }] }]];
  await room.call("timer.set", { name: "respawn", every: 1, calls });
  const page = await openPage(t, browser, url);
  await shows(page, "#sprite-count", "1");
  await page.click("#step");
  await shows(page, "#output .error span", /^timer respawn: sprite.set: .*shape/);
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
  await eventually(async () => !isDeepStrictEqual(await locate(page, "kinematic"), before));

  await shows(page, "#hash", (await room.call("clock.pause")).hash);
  const picture = new Promise((resolve) => room.on("contacts", resolve));
  await room.call("subscribe", { topic: "contacts" });
  const { contacts } = await picture;
  assert.ok(contacts.length > 100);
  await shows(page, "#contact-count", String(contacts.length));
  await photograph(page, "crowd");
});
