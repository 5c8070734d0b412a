import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Code, connectWebSocket } from "../../client-examples/typescript/dist/index.js";
import { startGame } from "../../client-examples/typescript/game/dist/backend.js";
import { SPEED } from "../../client-examples/typescript/game/dist/rules.js";
import { eventually, launch, openPage, photograph, requirePackage, shows } from "./harness.mjs";

const browser = await launch();
after(() => browser.close());

async function start(t, bots) {
  const game = await startGame({ port: 0, bots });
  t.after(() => game.stop());
  const { room } = game.match;
  const players = async () => (await room.call("sprite.get")).sprites.filter(({ data }) => data);
  const place = (id, pos) => room.call("sprite.set", { sprites: [{ id, pos }] });
  return { game, room, players, place };
}

async function enter(t, game, name) {
  const page = await openPage(t, browser, `${game.url}/?name=${encodeURIComponent(name)}`);
  await shows(page, "[role=status]", "Playing.");
  return page;
}

test("two browsers play, and a late shot hits what its shooter saw", async (t) => {
  const { game, room, players, place } = await start(t, 0);
  const [first, second] = [await enter(t, game, "first"), await enter(t, game, "<b>second</b>")];
  await shows(first, "table", /first[^]*<b>second<\/b>/);
  const [shooter, target] = await players();
  await second.keyboard.down("KeyA");
  await eventually(players, ([, { pos }]) => pos[0] < target.pos[0] - 10);
  await second.keyboard.up("KeyA");
  await eventually(players, ([, { vel }]) => vel[0] === 0);

  await room.call("clock.pause");
  await place(target.id, [400, 80]);
  await room.call("clock.step", { ticks: 60 });
  // The shot is held up on its way while the target gets clear, and then `lag` ticks pass.
  async function shootWithLag(lag) {
    const { tick } = await room.call("clock.get");
    await eventually(() => first.getAttribute("canvas", "data-tick"), String(tick));
    await first.route(
      "**/shoot?*",
      async (route) => {
        await place(target.id, [400, 130]);
        await room.call("clock.step", { ticks: lag });
        await route.continue();
      },
      { times: 1 },
    );
    const answered = first.waitForResponse("**/shoot?*");
    await first.click("canvas", { position: { x: 400, y: 80 } });
    const { hit } = await (await answered).json();
    await place(target.id, [400, 80]);
    await room.call("clock.step");
    return hit;
  }
  assert.notEqual(await shootWithLag(40), target.id);
  for (let shots = 0; shots < 3; shots++) assert.equal(await shootWithLag(15), target.id);
  await shows(second, "table", /first\s+1/);

  await second.close();
  await eventually(async () => (await players()).map(({ id }) => id), [shooter.id]);
});

test("a player's token steers one sprite, and no faster than the others", async (t) => {
  const { game, room, players } = await start(t, 1);
  const stream = (await fetch(`${game.url}/join`)).body.getReader();
  const event = Buffer.from((await stream.read()).value).toString();
  const { id, token, httpPort } = JSON.parse(event.replace("data:", ""));
  const { WebSocket } = requirePackage("ws");
  const own = (await connectWebSocket(`ws://127.0.0.1:${httpPort}`, { token, WebSocket })).room(
    room.name,
  );
  const set = (sprite) => own.call("sprite.set", { sprites: [sprite] });
  const [bot, before] = await players();

  for (const cheat of [
    { id, pos: [0, 0] },
    { id, max_speed: false },
    { id: bot.id, vel: [0, 0] },
  ]) {
    await assert.rejects(set(cheat), { code: Code.PermissionDenied });
  }
  await room.call("clock.pause");
  await set({ id, vel: [0, 1e6] });
  await room.call("clock.step", { ticks: 6 });
  const travelled = (await players())[1].pos[1] - before.pos[1];
  assert.ok(Math.abs(travelled - SPEED / 10) < 0.1, `it travelled ${travelled}`);

  const shoot = (query, bearer) =>
    fetch(`${game.url}/shoot?${query}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${bearer}` },
    });
  assert.equal((await shoot("x=1&y=1&tick=0", "nonsense")).status, 401);
  assert.equal((await shoot("x=1&y=up&tick=0", token)).status, 400);
  const { tick } = await room.call("clock.get");
  const hitOfShot = async () => (await (await shoot(`x=1&y=1&tick=${tick}`, token)).json()).hit;
  assert.notEqual(await hitOfShot(), null);
  assert.equal(await hitOfShot(), null, "it is reloading");
  await stream.cancel();
});

test("bots move and shoot, and a spectator can watch them", async (t) => {
  const { game, players } = await start(t, 5);
  const [bot] = await players();
  const page = await enter(t, game, "you");
  await eventually(
    players,
    (all) => all.some(({ data }) => data.shot) && all[0].pos[0] !== bot.pos[0],
  );
  await shows(page, "table", /bot 5/);
  await photograph(page, "game");
  await page.goto(game.viewerUrl);
  await shows(page, "#sprite-count", "12");
  assert.doesNotMatch(page.url(), /token/);
});
