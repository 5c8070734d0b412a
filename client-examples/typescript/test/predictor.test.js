// Prediction against a real engine, over a simulated network with a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { Code, openLocal, Predictor, SpriteMirror } from "../dist/local.js";
import { EncodedArgs } from "../dist/wire.js";
import { Network, seededRandom } from "./network.js";

const ROOM = "match";
const FRAME_MS = 1000 / 60;
const SLOW = { roundTripMs: 100, jitterMs: 30 };
const [ME, OTHER, PUCK, CRATE, FLOOR] = [1, 2, 3, 4, 9];
const RULES = `
local game = { inputs = {} }
local function set(room, sprite) room.call("sprite.set", { sprites = { sprite } }) end
function game.inputs.run(room, player, speed)
  set(room, { id = player, vel = { speed, room.keep } })
end
function game.inputs.jump(room, player)
  if room.sprite(player).ground then set(room, { id = player, vel = { room.keep, -300 } }) end
end
function game.inputs.steer(room, _, force)
  room.call("sprite.push", { id = 3, force = { force, 0 } })
end
function game.inputs.say(room, player, args)
  room.call("room.emit", { name = args.name, data = player, to = args.to })
end
function game.inputs.count(room, player)
  room.data.count = (room.data.count or 0) + 1
  room.call("room.emit", { name = "count", data = { by = player, count = room.data.count } })
end
function game.inputs.note(room, _, args) room.data.note = args end
return game`;

const walker = (id, x) => ({
  id,
  shape: { box: [16, 24] },
  pos: [x, -12],
  walker: { up: [0, -1], gravity: true },
});

/** The players are far apart, and the first has a crate to push. `truth` is the server's past. */
async function startMatch(t, link = SLOW, options = {}, seed = 1) {
  const network = await Network.open(seed);
  const call = (method, args) => network.server.callNow(method, { room: ROOM, ...args });
  call("room.create", { gravity: [0, 900] });
  call("script.set", { source: RULES });
  call("sprite.set", {
    sprites: [
      walker(ME, 0),
      walker(OTHER, 50_000),
      { id: PUCK, type: "dynamic", shape: { circle: 1 }, pos: [0, -900], gravity_scale: 0 },
      { id: CRATE, type: "dynamic", shape: { box: [20, 20] }, pos: [60, -10] },
      { id: FLOOR, type: "static", shape: { rect: [-100_000, 0, 200_000, 50] } },
    ],
  });
  const [truth, mirror] = [[], new SpriteMirror()];
  network.server.on("sprites", (event) => mirror.apply(event));
  network.server.on("clock", (event) => event.as || (truth[event.tick] = new Map(mirror)));
  for (const topic of ["sprites", "clock"]) call("subscribe", { topic });

  const local = await openLocal({ manualClock: true });
  t.after(() => local.close());
  const join = (player, settings, more) => {
    const room = network.connect(settings).room(ROOM);
    const now = () => network.nowMs;
    return network.until(Predictor.start(room, local, { player, now, ...more }));
  };
  const me = await join(ME, link, options);
  const everyone = [me];
  /** Returns my frames. `each` runs after every one. */
  const play = async (count, each = () => {}, frameMs = FRAME_MS) => {
    const frames = [];
    while (frames.length < count) {
      await network.pass(frameMs);
      const [frame] = everyone.map((predictor) => predictor.update());
      frames.push({ ...frame, predicted: new Map(frame.predicted) });
      each(frames.at(-1), frames.length);
    }
    return frames;
  };
  const addOther = async (settings = SLOW) =>
    everyone[everyone.push(await join(OTHER, settings)) - 1];
  const shareExact = (frames, id) => {
    const isExact = ({ tick, predicted }) =>
      String(predicted.get(id).pos) === String(truth[tick].get(id).pos);
    return frames.filter(isExact).length / frames.length;
  };
  await play(30);
  return { network, call, local, me, play, addOther, shareExact };
}

const xOf = (sprites, id) => sprites.get(id).pos[0];

for (const seed of [1, 2]) {
  test(`at 100 ms with jitter, inputs show at once and are exact (seed ${seed})`, async (t) => {
    const { me, play, addOther, shareExact } = await startMatch(t, SLOW, {}, seed);
    const [other, random] = [await addOther(), seededRandom(seed)];
    let [awaited, inputs] = [undefined, 0];
    const frames = await play(600, ({ predicted }) => {
      // A crate in the way takes the speed, but then it is the crate that has it.
      const isBlocked = Math.abs(xOf(predicted, ME) - xOf(predicted, CRATE)) < 20;
      if (awaited !== undefined && !isBlocked) assert.equal(predicted.get(ME).vel[0], awaited);
      awaited = random() < 0.15 ? Math.round(400 * random()) - 190 : undefined;
      if (awaited !== undefined) void me.send("run", awaited).then(() => inputs++);
      if (random() < 0.05) void me.send("jump");
      if (random() < 0.2) void other.send("run", Math.round(400 * random()) - 200);
    });
    await play(20);
    const share = shareExact(frames, ME);
    t.diagnostic(`${(100 * share).toFixed(2)}% exact; ${JSON.stringify(me.stats)}`);
    assert.ok(inputs > 60 && me.stats.rollbacks > 60 && share >= 0.99, `${share} is exact`);
    assert.ok(shareExact(frames, OTHER) < 0.9, "the other player was hard to guess");
    assert.ok(Math.abs(me.roundTripMs - 100) < 15);
    const leads = frames.map(({ tick, confirmedTick }) => tick - confirmedTick);
    assert.ok(Math.min(...leads) >= 6 && Math.max(...leads) <= 12, `ahead by ${leads}`);
  });
}

test("what is drawn moves in the frame after an input", async (t) => {
  const { me, play } = await startMatch(t);
  for (let round = 0; round < 20; round++) {
    const [still] = (await play(3, undefined, FRAME_MS * 0.97)).slice(-1);
    void me.send("run", -100);
    const [moved] = await play(1, undefined, FRAME_MS * 0.9);
    assert.ok(xOf(moved.sprites, ME) < xOf(still.sprites, ME));
    void me.send("run", 0);
  }
});

test("an input in every frame of a 75 Hz display does not run the clock away", async (t) => {
  const { me, play } = await startMatch(t);
  const frames = await play(120, () => void me.send("run", -1), 1000 / 75);
  assert.ok(frames.every(({ tick, confirmedTick }) => tick - confirmedTick <= 15));
});

test("alone, it never rolls back, and fast frames lie between ticks", async (t) => {
  const { me, play } = await startMatch(t);
  void me.send("run", -120);
  await play(5);
  const { rollbacks } = me.stats;
  const xs = (await play(100, undefined, 1000 / 144)).map(({ sprites }) => xOf(sprites, ME));
  for (let i = 1; i < xs.length; i++)
    assert.ok(Math.abs((xs[i - 1] - xs[i]) / (120 / 144) - 1) < 0.11);
  assert.equal(me.stats.rollbacks, rollbacks);
});

test("another player's held input is assumed to go on, until it stops", async (t) => {
  const shares = [];
  for (const held of [["steer"], []]) {
    const { play, addOther, shareExact } = await startMatch(t, SLOW, { held });
    const other = await addOther();
    other.hold("steer", 50);
    await play(30);
    const during = await play(40);
    await play(15);
    other.release("steer");
    await play(30);
    const after = await play(10);
    await play(15);
    shares.push([shareExact(during, PUCK), shareExact(after, PUCK)]);
  }
  assert.deepEqual(shares, [
    [1, 1],
    [0, 1],
  ]);
});

test("a correction is spread over frames, unless it is too far", async (t) => {
  const largestSteps = [];
  for (const options of [{}, { snapDistance: 30 }, { smoothingMs: 0 }]) {
    const { call, play } = await startMatch(t, SLOW, options);
    call("sprite.set", { sprites: [{ id: PUCK, pos: [40, -900] }] });
    const xs = (await play(50)).map(({ sprites }) => xOf(sprites, PUCK));
    assert.deepEqual([xs[0], xs.at(-1)], [0, 40]);
    largestSteps.push(Math.round(Math.max(...xs.map((x, i) => x - (xs[i - 1] ?? 0)))));
  }
  assert.deepEqual(largestSteps, [8, 40, 40]);
});

test("each message comes once, through rollbacks and late inputs", async (t) => {
  const link = { ...SLOW };
  const { call, me, play, addOther } = await startMatch(t, link, { confirmedOnly: ["won"] });
  const [other, heard] = [await addOther(), []];
  me.onMessage(({ name, data }, isConfirmed) => heard.push([name, data, isConfirmed]));
  await play(60, (_, number) => {
    if (number === 30) link.roundTripMs = 220;
    if (number % 3 === 0) void me.send("say", { name: "bang" });
    if (number % 4 === 0) void other.send("say", { name: "bang" });
  });
  await play(40);
  assert.ok(me.stats.lateInputs > 0);
  const from = (player) => heard.filter(([, data]) => data === player);
  assert.deepEqual(from(ME), Array(20).fill(["bang", ME, false]));
  assert.equal(from(OTHER).length, 15);

  heard.length = 0;
  void me.send("say", { name: "won" });
  void me.send("say", { name: "secret", to: OTHER });
  await play(30);
  call("room.emit", { name: "notice", data: 0 });
  await play(30);
  assert.deepEqual(heard, [
    ["won", ME, true],
    ["notice", 0, true],
  ]);
});

test("a message whose data a rollback changes comes once, if it can be identified", async (t) => {
  const heard = [];
  for (const options of [{ identify: ({ data }) => data.by }, {}]) {
    const { call, me, play } = await startMatch(t, SLOW, options);
    const counts = [];
    me.onMessage(({ data }) => counts.push(`${data.by}: ${data.count}`));
    void me.send("count");
    call("input.send", { player: OTHER, name: "count" });
    await play(30);
    heard.push(counts);
  }
  assert.deepEqual(heard, [
    ["1: 1", "2: 1"],
    ["1: 1", "2: 1", "1: 2"],
  ]);
});

test("a refused call is taken back", async (t) => {
  const { network, call, me, play } = await startMatch(t);
  // Only the server finds fault with it.
  const realCall = network.server.callNow.bind(network.server);
  network.server.callNow = (method, args) =>
    realCall(method, method === "sprite.push" ? { ...args, late: undefined, at: 1 } : args);
  const refusal = me.call("sprite.push", { id: PUCK, impulse: [100, 0] });
  const frames = await play(20);
  await assert.rejects(refusal, { code: Code.WrongState });
  assert.ok(xOf(frames[2].predicted, PUCK) > 0);
  assert.equal(xOf(frames.at(-1).predicted, PUCK), 0);
  assert.deepEqual(
    me.read("sprite.get", { ids: [PUCK] }).sprites[0].pos,
    call("sprite.get", { ids: [PUCK] }).sprites[0].pos,
  );
});

test("after a wrong hash it recovers from a snapshot", async (t) => {
  const link = { ...SLOW };
  const { network, call, me, play, shareExact } = await startMatch(t, link);
  // A map whose key is a number cannot be decoded and encoded again in JavaScript.
  const head = encode({ player: OTHER, name: "note", args: null }).subarray(0, -1);
  const note = Uint8Array.of(...head, 0x81, 7, 2);
  call("sprite.push", { id: PUCK, impulse: [30, 0] });
  await play(10);
  network.server.callNow("input.send", new EncodedArgs(ROOM, note));
  await play(20);
  assert.deepEqual([me.stats.resyncs, me.read("room.get", {}).data], [0, { note: { 7: 2 } }]);

  link.tamper = (event) => (event.calls &&= []);
  call("sprite.push", { id: PUCK, impulse: [30, 0] });
  await play(20);
  const frames = await play(10);
  await play(15);
  assert.deepEqual([me.stats.resyncs, shareExact(frames, PUCK)], [1, 1]);
});

test("it follows pauses, steps, restores and changes of pace", async (t) => {
  const { call, me, play, shareExact } = await startMatch(t);
  const { snapshot } = call("room.snapshot");
  void me.send("run", -50);
  await play(90);
  call("clock.pause");
  const { tick } = call("clock.step", { ticks: 3 });
  assert.equal((await play(10)).at(-1).tick, tick);
  call("room.restore", { snapshot });
  assert.equal(xOf((await play(10)).at(-1).sprites, ME), 0);

  call("clock.scale", { scale: 0.5 });
  call("clock.resume");
  await play(30);
  void me.send("run", -70);
  const frames = await play(40);
  await play(20);
  assert.ok(Math.abs(frames.at(-1).tick - frames[0].tick - 20) <= 2);
  assert.ok(xOf(frames.at(-1).predicted, ME) < -20);
  assert.deepEqual([shareExact(frames, ME), me.stats.lateInputs], [1, 0]);
});

test("it waits for a stalled link, and stops with its room", async (t) => {
  const link = { ...SLOW };
  const { network, call, local, me, play } = await startMatch(t, link, { maxTicksAhead: 20 });
  link.roundTripMs = 4000;
  const { tick, confirmedTick } = (await play(60)).at(-1);
  assert.equal(tick, confirmedTick + 20);
  call("room.close");
  assert.match((await network.until(me.stopped)).message, /has closed/);
  assert.deepEqual(local.callNow("room.list").rooms, []);
  assert.equal(me.update().tick, tick);

  const nowhere = network.connect(SLOW).room("nowhere");
  await assert.rejects(network.until(Predictor.start(nowhere, local)), { code: Code.NotFound });
  assert.deepEqual(local.callNow("room.list").rooms, []);
});

test("it stops when its view ends, and not when another does", async (t) => {
  const ends = [
    { method: "hello", code: Code.Unauthenticated },
    { method: "subscribe", code: Code.PermissionDenied, room: ROOM },
  ];
  for (const end of ends) {
    const { network, local } = await startMatch(t);
    const client = network.connect(SLOW);
    const { stopped } = await network.until(Predictor.start(client.room(ROOM), local));
    const other = { method: "subscribe", code: Code.LimitReached, room: ROOM, topic: "sprites" };
    for (const error of [other, end]) client.receive([2, "error", [{ ...error, message: "" }]]);
    assert.equal((await stopped).code, end.code);
  }
});
