// Times rollbacks in WebAssembly. It reads a scene with a `source`, and prints milliseconds.
import { readFileSync } from "node:fs";
import { openLocal } from "../../../client-examples/typescript/dist/local.js";

const TICKS = 8;
const SAMPLE_TICKS = 60;
const BATCHES = 3;
const BATCH_MS = 8;
const WARM_UP_RUNS = 300;

/** The median over batches. */
function time(action) {
  const batches = Array.from({ length: BATCHES }, () => {
    let count = 0;
    const start = performance.now();
    for (; performance.now() - start < BATCH_MS; count++) action();
    return (performance.now() - start) / count;
  });
  return batches.sort((a, b) => a - b)[BATCHES >> 1];
}

const { room: settings, sprites, ticks, source } = JSON.parse(readFileSync(0));
const local = await openLocal({ manualClock: true });
const [confirmed, predicted] = ["confirmed", "predicted"].map((room) => {
  local.callNow("room.create", { room, paused: true, ...settings });
  return (method, args) => local.callNow(method, { room, ...args });
});
confirmed("sprite.set", { sprites });
if (source) confirmed("script.set", { source });
const copy = () => predicted("room.copy", { from: "confirmed" });
const rollBack = () => copy() && predicted("clock.step", { ticks: TICKS });

// A pile costs more while it tumbles, so every second of the scene is sampled.
const samples = [];
for (let until = SAMPLE_TICKS; until <= ticks; until += SAMPLE_TICKS) {
  confirmed("clock.step", { until });
  const { snapshot } = confirmed("room.snapshot");
  const restore = () => predicted("room.restore", { snapshot });
  for (let run = 0; samples.length === 0 && run < WARM_UP_RUNS; run++)
    void (restore() && rollBack());
  samples.push({ restore: time(restore), copy: time(copy), rollback: time(rollBack) });
  if (predicted("clock.get").hash !== confirmed("clock.step", { ticks: TICKS }).hash)
    throw new Error("the copy has gone another way");
}
const mean = (key) => samples.reduce((sum, sample) => sum + sample[key], 0) / samples.length;
console.log(
  JSON.stringify({
    restore_ms: mean("restore"),
    copy_ms: mean("copy"),
    rollback_ms: mean("rollback"),
    worst_ms: Math.max(...samples.map(({ rollback }) => rollback)),
  }),
);
local.close();
