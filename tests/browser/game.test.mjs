import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Code, connectWebSocket } from "../../client-examples/typescript/dist/index.js";
import { startGame } from "../../client-examples/typescript/game/dist/backend.js";
import { eventually, launch, openPage, photograph, requirePackage, shows } from "./harness.mjs";

const REGROW_TICKS = 120;

const browser = await launch();
after(() => browser.close());

async function start(t, bots) {
  const game = await startGame({ port: 0, bots });
  t.after(() => game.stop());
  const { room } = game;
  const get = async (id) => (await room.call("sprite.get", { ids: [id] })).sprites[0];
  const statuses = async () => (await room.call("room.get")).data.players;
  const place = (id, pos) => room.call("sprite.set", { sprites: [{ id, pos, vel: [0, 0] }] });
  return { game, room, get, statuses, place };
}

async function enter(t, game, name) {
  const page = await openPage(t, browser, `${game.url}/?name=${encodeURIComponent(name)}`);
  await shows(page, "[role=status]", "Playing.");
  return page;
}

async function joinWithoutBrowser(game) {
  const response = await fetch(`${game.url}/join`, { method: "POST" });
  if (!response.ok) return response.status;
  const { id, token, httpPort } = await response.json();
  const { WebSocket } = requirePackage("ws");
  const client = await connectWebSocket(`ws://127.0.0.1:${httpPort}`, { token, WebSocket });
  const own = client.room(game.room.name);
  await own.call("player.join");
  return { id, own, send: (name, args) => own.call("input.send", { name, args }) };
}

test("two browsers run and shoot, one of them with added latency", async (t) => {
  const { game, room, get, statuses, place } = await start(t, 0);
  const [first, second] = [await enter(t, game, "first"), await enter(t, game, "<b>second</b>")];
  await shows(first, "table", /first[^]*<b>second<\/b>/);
  const [shooter, target] = (await room.call("room.get")).players;
  await first.locator("#latency").fill("200");
  await shows(first, "#timing", (text) => Number(/trip (\d+)/.exec(text)[1]) >= 200);

  await place(shooter, [300, 140]);
  await eventually(
    () => get(shooter),
    ({ pos }) => Math.abs(pos[1] - 146) < 1,
  );
  await first.keyboard.press("KeyS");
  await eventually(
    () => get(shooter),
    ({ pos, ground }) => ground && pos[1] > 300,
  );
  await first.keyboard.down("KeyA");
  await eventually(
    () => get(shooter),
    ({ pos }) => pos[0] < 280,
  );
  await first.keyboard.up("KeyA");
  // A wall may have stopped it while the key's release is still on its way.
  await eventually(statuses, (all) => all[shooter].run === 0);
  await eventually(
    () => get(shooter),
    ({ vel }) => vel[0] === 0,
  );

  await place(shooter, [150, 146]);
  await place(target, [42, 146]);
  await first.hover("#stage", { position: { x: 42, y: 146 } });
  await first.mouse.down();
  await shows(second, "#kills", "first got <b>second</b>");
  await first.mouse.up();
  await shows(first, "table", /first\s+1/);

  await second.close();
  await eventually(async () => Object.keys(await statuses()), [String(shooter)]);
});

test("a page holds no HTTP connection, of which a browser allows six", async (t) => {
  const { game } = await start(t, 0);
  const page = await browser.newPage();
  t.after(() => page.close());
  const open = new Set();
  page.on("request", (request) => open.add(request));
  page.on("requestfinished", (request) => open.delete(request));
  await page.goto(game.url);
  await shows(page, "[role=status]", "Playing.");
  await eventually(() => open.size, 0);

  for (let count = 1; count < 16; count++) await joinWithoutBrowser(game);
  await eventually(() => page.locator("tr").count(), 16);
  assert.equal(await joinWithoutBrowser(game), 503);
});

test("the script holds a player to the rules", async (t) => {
  const { game, room, get, statuses, place } = await start(t, 0);
  // The room has run for some ticks. Start just after bricks regrow, with the crates at rest.
  await room.call("clock.pause");
  const regrowths = [];
  room.on("timer", ({ tick }) => regrowths.push(tick));
  await room.call("subscribe", { topic: "timer" });
  await room.call("clock.step", { ticks: REGROW_TICKS });
  await room.call("clock.step", { until: regrowths[0] + REGROW_TICKS });
  const { id, own, send } = await joinWithoutBrowser(game);
  const step = (ticks) => room.call("clock.step", { ticks });
  const denied = { code: Code.PermissionDenied };
  await assert.rejects(own.call("sprite.set", { sprites: [{ id, pos: [0, 0] }] }), denied);
  await assert.rejects(own.call("input.send", { player: id + 1, name: "jump" }), denied);
  for (const name of ["run", "fire", "name"])
    await assert.rejects(send(name, { not: "that" }), { code: Code.WrongState });

  await place(id, [400, 530]);
  const bricks = async () => {
    const { sprites } = await room.call("sprite.get");
    return sprites.find(({ data }) => data?.layer === "Bricks").shape.tiles[16].slice(13, 17);
  };
  for (let shots = 0; shots < 3; shots++) await send("fire", 0);
  await step(10);
  assert.deepEqual([(await statuses())[id].shots, await bricks()], [1, "...#"]);
  await step(REGROW_TICKS);
  assert.equal(await bricks(), "#..#");

  await send("run", -1e6);
  await step(7);
  assert.equal((await get(id)).vel[0], -240);
  await step(10);
  assert.ok((await get(id)).vel[1] < -600, "the spring has thrown it");
  const speeds = [];
  for (let jumps = 0; jumps < 2; jumps++) {
    await send("jump");
    speeds.push((await get(id)).vel[1]);
    await step(2);
  }
  assert.deepEqual(speeds, [-570, -520]);
});

test("bots move and shoot, and a spectator can watch them", async (t) => {
  const { game, statuses } = await start(t, 5);
  const page = await enter(t, game, "you");
  await eventually(statuses, (all) => Object.values(all).some(({ shots, run }) => shots && run));
  await shows(page, "table", /bot 5/);
  await photograph(page, "game");
  await page.goto(game.viewerUrl);
  await shows(page, "#sprite-count", (count) => count > 20);
  assert.doesNotMatch(page.url(), /token/);
});
