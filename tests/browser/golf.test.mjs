import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch, openPage, photograph, shows } from "./harness.mjs";

const EXAMPLES = fileURLToPath(new URL("../../client-examples/", import.meta.url));
/** Of dragging, for each metre a second. */
const PIXELS = 25;

const browser = await launch();
after(() => browser.close());

async function startSite(t) {
  const site = spawn(process.env.PYTHON ?? "python3", ["-B", "leaderboard/web.py", "--port", "0"], {
    cwd: EXAMPLES,
    env: { ...process.env, PYTHONPATH: "python" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(site, "exit");
  t.after(async () => {
    site.kill();
    assert.deepEqual(await exited, [0, null]);
  });
  const [line] = await Promise.race([once(site.stdout, "data"), exited]);
  return /http:\S+/.exec(String(line))[0];
}

async function aim(page, x, y) {
  await shows(page, "[role=status]", "Your putt.");
  await page.mouse.move(500, 300);
  await page.mouse.down();
  await page.mouse.move(500 - PIXELS * x, 300 - PIXELS * y);
}

test("a round is played offline, and its score comes from the server", async (t) => {
  const url = await startSite(t);
  // Each frame is as long as the page allows, so that the ball need not be waited for.
  const page = await openPage(t, browser, "about:blank");
  await page.addInitScript(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => request((nowMs) => draw(20 * nowMs));
  });
  await page.goto(url);
  await page.fill("#name", "<i>ace</i>");
  await aim(page, 4, 2);
  await page.context().setOffline(true);
  await page.mouse.up();
  await shows(page, "#strokes", "1");
  await aim(page, 3, -3);
  await photograph(page, "golf");
  await page.mouse.up();
  await shows(page, "[role=status]", /out of reach/);

  await page.context().setOffline(false);
  await shows(page, "[role=status]", "Verified: 2 strokes.");
  await shows(page, "table", /^<i>ace<\/i>\s+2$/);
  await page.click("#again");
  await shows(page, "#strokes", "0");

  const forged = await fetch(`${url}rounds?name=cheat`, { method: "POST", body: "1 stroke" });
  assert.equal(forged.status, 422);
  assert.deepEqual(await (await fetch(`${url}scores`)).json(), [["<i>ace</i>", 2]]);
  assert.equal((await fetch(`${url}client/local.d.ts`)).status, 404);
});
