import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, openPage, photograph, requirePackage, shows } from "./harness.mjs";
import { SPRITES } from "./playground.mjs";
import { browser, fill, folder, holdCalls, serve } from "./viewer_harness.mjs";

const SECRET = "s".repeat(32);
const SETTINGS = { flags: ["--secret-file", join(folder, "secret")], token: SECRET };
await writeFile(join(folder, "secret"), SECRET);

function sign(seconds, claims) {
  return new (requirePackage("jose").SignJWT)({ rooms: ["a"], ...claims })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime(Date.now() / 1000 + seconds)
    .sign(Buffer.from(SECRET));
}

async function present(page, token) {
  await page.fill("#token", token);
  await page.keyboard.press("Enter");
}

test("it asks for a token, and says when the connection drops", async (t) => {
  const { server, client, url } = await serve(t, SETTINGS);
  await fill(client, "a", SPRITES);
  const page = await openPage(t, browser, url);
  await present(page, "wrong");
  await shows(page, "#refusal", /neither the secret/);
  await photograph(page, "token");
  await present(page, "x".repeat(20_000));
  await shows(page, "#refusal", /too long/);
  await present(page, await sign(3600));
  await shows(page, "#sprite-count", String(SPRITES.length));
  await page.selectOption("#speed", "4");
  await shows(page, "#problem", /clock\.scale/);
  await eventually(() => page.inputValue("#speed"), "1");

  await server.stop();
  await shows(page, "#offline", /connection to the server was lost/);
  await photograph(page, "offline");
  const again = await serve(t, { ...SETTINGS, httpPort: server.httpPort });
  await fill(again.client, "a", SPRITES.slice(0, 3));
  await shows(page, "#sprite-count", "3");
  await eventually(() => page.isHidden("#offline"));
});

test("a link that comes while the last token is being refused is not lost", async (t) => {
  const { client, url } = await serve(t, SETTINGS);
  await fill(client, "a", SPRITES);
  const page = await openPage(t, browser, "about:blank");
  const link = `${url}#token=${await sign(3600)}`;
  const follow = async () => {
    await page.goto(link);
    await page.waitForURL(({ hash }) => !hash.includes("token"));
  };
  let followed;
  await holdCalls(page, "hello", () => (followed ??= follow()));
  await page.goto(`${url}#token=wrong`, { waitUntil: "commit" });
  await shows(page, "#sprite-count", String(SPRITES.length));
});

test("it says that a token has expired, and follows each new link", async (t) => {
  const { client, url } = await serve(t, SETTINGS);
  const sprites = [0, 100].map((x, i) => ({ id: i + 1, shape: { circle: 1 }, pos: [x, 0] }));
  await fill(client, "a", sprites);
  const page = await openPage(t, browser, `${url}#token=${await sign(-1)}`);
  await shows(page, "#refusal", /has expired/);
  await page.goto(`${url}#token=${await sign(3600)}`);
  await shows(page, "#sprite-count", "2");
  assert.ok(await page.isHidden("#login"));
  const walled = await sign(3600, { ledge: { view: { follow: 1, range: 5 } } });
  await page.goto(`${url}#token=${walled}`);
  await shows(page, "#sprite-count", "1");
  assert.equal(page.url(), `${url}#room=a`);
  // On a slow machine it expires before its hello, and the page must say the same.
  await page.goto(`${url}#token=${await sign(0.7)}`);
  await page.locator("#login").waitFor();
  await shows(page, "#refusal", /has expired/);
  assert.ok(await page.isHidden("#problem"));
});
