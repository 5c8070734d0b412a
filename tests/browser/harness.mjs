// Headless Chromium for the tests of the viewer and the game. $LEDGE names the server, $CHROMIUM a
// browser that is not on PATH, and $SCREENSHOTS a folder for pictures of what the tests see. With
// $LAG_MS, pages get their frames and messages late.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { addLag } from "./lag.mjs";

const PATIENCE_MS = 60_000; // only a failing test waits this long

/** The project's npm packages are all installed beside the TypeScript client. */
export const requirePackage = createRequire(
  new URL("../../client-examples/typescript/package.json", import.meta.url),
);

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = process.env.PATH.split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("no Chromium is on PATH");
}

export function launch() {
  return requirePackage("playwright-core").chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
  });
}

/** The test fails if the page throws, breaks its security policy or asks for anything outside. */
export async function openPage(t, browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  page.on("request", (each) => each.url().includes("//127.0.0.1:") || faults.push(each.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (process.env.LAG_MS) await page.addInitScript(addLag, Number(process.env.LAG_MS));
  await page.goto(url);
  return page;
}

/** Waits until `read` gives `wanted`, or a value that this pattern or function accepts. */
export async function eventually(read, wanted = true) {
  const accepts = (value) => {
    if (wanted instanceof RegExp) return wanted.test(value);
    return typeof wanted === "function" ? wanted(value) : isDeepStrictEqual(value, wanted);
  };
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    const value = await read();
    if (accepts(value)) return value;
    assert.ok(Date.now() < deadline, `got ${JSON.stringify(value)}, want ${wanted}`);
  }
}

export function shows(page, selector, wanted) {
  return eventually(() => page.innerText(selector), wanted);
}

/** How many of the canvas's pixels have this colour, and their mean place on the page. */
export function findColour(page, colour) {
  return page.evaluate((colour) => {
    const canvas = document.querySelector("canvas");
    const wanted = colour.match(/\w\w/g).map((digits) => parseInt(digits, 16));
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [count, x, y] = [0, 0, 0];
    for (let at = 0; at < data.length; at += 4) {
      const gap = Math.abs(data[at] - wanted[0]) + Math.abs(data[at + 1] - wanted[1]);
      if (gap + Math.abs(data[at + 2] - wanted[2]) > 24) continue;
      count++;
      x += (at / 4) % canvas.width;
      y += Math.floor(at / 4 / canvas.width);
    }
    const { left, top } = canvas.getBoundingClientRect();
    return { count, x: left + x / count, y: top + y / count };
  }, colour);
}

export async function photograph(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), caret: "initial" });
}
