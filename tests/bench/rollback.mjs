// Times rollbacks in WebAssembly. It reads {room, sprites, source} and prints milliseconds.
import { readFileSync } from "node:fs";
import { openLocal } from "../../client-examples/typescript/dist/local.js";

const TICKS = 8;
const SETTLING_TICKS = 120;
const BATCHES = 9;
const BATCH_MS = 25;

/** The median over batches, after as many to let Node compile the code. */
function time(action) {
  const batches = Array.from({ length: 2 * BATCHES }, () => {
    let count = 0;
    const start = performance.now();
    for (; performance.now() - start < BATCH_MS; count++) action();
    return (performance.now() - start) / count;
  });
  return batches.slice(BATCHES).sort((a, b) => a - b)[BATCHES >> 1];
}

const { room: settings, sprites, source } = JSON.parse(readFileSync(0));
const local = await openLocal({ manualClock: true });
const [confirmed, predicted] = ["confirmed", "predicted"].map((room) => {
  local.callNow("room.create", { room, paused: true, ...settings });
  return (method, args) => local.callNow(method, { room, ...args });
});
confirmed("sprite.set", { sprites });
if (source) confirmed("script.set", { source });
confirmed("clock.step", { ticks: SETTLING_TICKS });
const { snapshot } = confirmed("room.snapshot");
const copy = () => predicted("room.copy", { from: "confirmed" });

const figures = {
  restore_ms: time(() => predicted("room.restore", { snapshot })),
  copy_ms: time(copy),
  rollback_ms: time(() => copy() && predicted("clock.step", { ticks: TICKS })),
};
if (predicted("clock.get").hash !== confirmed("clock.step", { ticks: TICKS }).hash)
  throw new Error("the copy has gone another way");
console.log(JSON.stringify(figures));
local.close();
