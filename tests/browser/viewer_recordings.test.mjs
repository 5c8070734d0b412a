import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, openPage, photograph, shows } from "./harness.mjs";
import { SPRITES } from "./playground.mjs";
import {
  browser,
  drop,
  folder,
  holdCalls,
  MARKUP,
  openWithEngine,
  record,
  serve,
} from "./viewer_harness.mjs";

const withData = (name) => ({ flags: ["--data", join(folder, name)] });
const countRooms = async (client) => (await client.call("room.list")).rooms.length;

/** 90 ticks, of which the first 5 have no sprites. */
async function recordMatch(client) {
  const hashes = {};
  const recording = await record(client, async (room) => {
    await room.call("clock.step", { ticks: 5 });
    await room.call("sprite.set", { sprites: SPRITES });
    for (const until of [20, 21, 70, 90])
      hashes[until] = (await room.call("clock.step", { until })).hash;
  });
  return { ...recording, hashes };
}

async function scrubAndPlay(page, hashes) {
  await shows(page, "#position", "6 / 90");
  await shows(page, "#sprite-count", String(SPRITES.length));
  for (const tick of [20, 70]) {
    await page.fill("#scrubber", String(tick));
    await shows(page, "#hash", hashes[tick]);
  }
  await page.click("#pause");
  await shows(page, "#hash", hashes[90]);
  await page.fill("#scrubber", "20");
  await shows(page, "#hash", hashes[20]);
  await page.click("#step");
  await shows(page, "#hash", hashes[21]);
}

test("it plays the server's recording, through a restart, and leaves no room", async (t) => {
  const settings = withData("restart");
  const { server, client, url } = await serve(t, settings);
  const { hashes } = await recordMatch(client);
  const page = await openPage(t, browser, url);
  await page.click("#recordings button");
  await scrubAndPlay(page, hashes);
  await photograph(page, "recording");

  await server.stop();
  await shows(page, "#offline", /lost/);
  const again = await serve(t, { ...settings, httpPort: server.httpPort });
  await eventually(() => countRooms(again.client), 1);
  await shows(page, "#position", "21 / 90");
  await page.click("#step");
  await shows(page, "#position", "22 / 90");
  await page.click("#close-playback");
  await eventually(() => countRooms(again.client), 0);

  // A page that dies can close nothing.
  await page.click("#recordings button");
  await shows(page, "#position", "6 / 90");
  await page.evaluate(() => (WebSocket.prototype.send = () => undefined));
  await page.goto("about:blank");
  await eventually(() => countRooms(again.client), 0);
});

test("a dropped file plays in the page, with the server gone", async (t) => {
  const { server, client, url } = await serve(t, withData("local"));
  const { data, hashes } = await recordMatch(client);
  const page = await openWithEngine(t, url);
  await server.stop();
  await drop(page, "notes.txt", Buffer.from("not a recording"));
  await shows(page, "#problem", /^notes.txt: .*not a Ledge recording/);
  await drop(page, MARKUP, data);
  await shows(page, "#playing", MARKUP);
  await scrubAndPlay(page, hashes);
  for (const notice of ["#offline", "#problem", "#damage"]) assert.ok(await page.isHidden(notice));
  await page.setViewportSize({ width: 375, height: 667 });
  await photograph(page, "phone-recording");

  await drop(page, "cut.ledge", data.subarray(0, -1));
  await shows(page, "#damage", /damaged, and ends early: .*byte/);
});

test("with no engine in the page the server plays a file, and the wait is shown", async (t) => {
  const { flags } = withData("plain");
  const { client, url } = await serve(t, { flags: [...flags, "--max-message", "1M"] });
  const { data, hashes } = await recordMatch(client);
  const page = await openPage(t, browser, "about:blank");
  await page.route("**/engine/client/*", (route) => route.fulfill({ status: 404 }));
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await holdCalls(page, "room.create", () => released);
  await page.goto(url);
  await shows(page, "#hint", /no rooms yet/);
  const choose = (name, buffer) => page.setInputFiles("#file", { name, mimeType: "", buffer });
  await choose("huge.ledge", Buffer.alloc(1 << 20));
  await shows(page, "#problem", /the limit is 1048576/);
  await choose("match.ledge", Buffer.from(data));
  await shows(page, "#progress", /Opening match.ledge/);
  assert.ok(await page.isVisible("#progress"));
  release();
  await scrubAndPlay(page, hashes);
  await page.locator("#progress").waitFor({ state: "hidden" });
  await eventually(() => countRooms(client), 1);
});

test("the slider covers every tick of a recording with restores, in order", async (t) => {
  const { client, url } = await serve(t, withData("restores"));
  const hashes = [];
  await record(client, async (room) => {
    const step = async (until) => hashes.push((await room.call("clock.step", { until })).hash);
    await room.call("sprite.set", { sprites: SPRITES });
    await step(10);
    const { snapshot } = await room.call("room.snapshot");
    await step(15);
    await step(50);
    await room.call("room.restore", { snapshot });
    await room.call("sprite.remove", { ids: [SPRITES[0].id] });
    await step(15);
    await step(20);
  });
  const page = await openPage(t, browser, url);
  await page.click("#recordings button");
  await shows(page, "#position", "1 / 50, part 1 of 2");
  assert.equal(await page.getAttribute("#scrubber", "max"), "61");
  for (const [index, position] of [10, 15, 50, 56, 61].entries()) {
    await page.fill("#scrubber", String(position));
    await shows(page, "#hash", hashes[index]);
  }
  await page.fill("#scrubber", "50");
  await shows(page, "#hash", hashes[2]);
  await page.click("#step");
  await shows(page, "#position", "11 / 20, part 2 of 2");
});

test("going back in a recording takes away the lines that it printed", async (t) => {
  const { client, url } = await serve(t, withData("prints"));
  await record(client, async (room) => {
    await room.call("sprite.set", { sprites: SPRITES });
    await room.call("script.set", { source: "return {tick = function() print('hello') end}" });
    await room.call("clock.step", { ticks: 9 });
  });
  const page = await openPage(t, browser, url);
  await page.click("#recordings button");
  await shows(page, "#sprite-count", String(SPRITES.length));
  await page.click("#step");
  await shows(page, "#output", /^2\s+hello$/);
  await page.fill("#scrubber", "1");
  await shows(page, "#tick", "1");
  assert.ok(await page.isHidden("#output"));
});

test("the newest of many recordings comes first, and shows though it has no tick", async (t) => {
  const { client, url } = await serve(t, withData("many"));
  const rooms = Array.from({ length: 100 }, (_, i) => client.room(`old-${i}`));
  await Promise.all(rooms.map((room) => room.call("room.create", { paused: true })));
  await Promise.all(rooms.map((room) => room.call("room.close")));
  const { name } = await record(client, (room) => room.call("sprite.set", { sprites: SPRITES }));
  const page = await openPage(t, browser, url);
  await shows(page, "#recordings li:first-child span", name);
  await page.click("#recordings button");
  await shows(page, "#sprite-count", String(SPRITES.length));
});
