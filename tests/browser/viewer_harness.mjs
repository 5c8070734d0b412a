// What the viewer's tests share: a browser, a folder, and servers with rooms in them.
import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { connect, startServer } from "../../client-examples/typescript/dist/node.js";
import { eventually, findColour, launch, openPage } from "./harness.mjs";

export const COLOURS = {
  static: "#7488a6",
  kinematic: "#56b6f7",
  dynamic: "#f5b14c",
  sensor: "#5fd6a2",
  joint: "#c49bff",
  contact: "#ff5d73",
};
export const MARKUP = "<img src=x onerror=alert(1)>";

export const folder = await mkdtemp(join(tmpdir(), "ledge-viewer-"));
const chromium = await launch();
// Tabs of one window open in half the time of separate windows.
export const browser = await chromium.newContext();
after(() => Promise.all([chromium.close(), rm(folder, { recursive: true })]));

export async function serve(t, { flags = [], token, httpPort = 0 } = {}) {
  const server = await startServer(
    "--http",
    `127.0.0.1:${httpPort}`,
    "--log-level=error",
    ...flags,
  );
  t.after(async () => assert.equal(await server.stop(), 0));
  const client = await connect({ port: server.port, token });
  return { server, client, url: `http://127.0.0.1:${server.httpPort}/` };
}

export async function fill(client, name, sprites, options) {
  const room = client.room(name);
  await room.call("room.create", { paused: true, ...options });
  await room.call("sprite.set", { sprites });
  return room;
}

export const locate = (page, kind) =>
  eventually(
    () => findColour(page, COLOURS[kind]),
    ({ count }) => count > 0,
  );

/** Returns once the room has had the last of the page's moves. */
export async function drag(page, from, dx, dy) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + dx, from.y + dy, { steps: 2 });
  await page.mouse.up();
  await page.locator("canvas:not(.carrying)").waitFor();
}

/** The page's calls of a method wait for `before()`, and later calls wait behind them. */
export function holdCalls(page, method, before) {
  return page.routeWebSocket(/./, (socket) => {
    const server = socket.connectToServer();
    let last = Promise.resolve();
    socket.onMessage((text) => {
      last = last
        .then(() => text.includes(`"${method}"`) && before())
        .then(() => server.send(text))
        .catch(() => socket.close()); // the test has stopped its server
    });
  });
}

/** Makes a recording in which `play` drives the room, and gives its name and its bytes. */
export async function record(client, play) {
  const room = client.room("match");
  await room.call("room.create", { paused: true, gravity: [0, 900] });
  await play(room);
  const { recording: name } = await room.call("room.close");
  return { name, data: (await client.call("recording.read", { name })).data };
}

export function drop(page, name, bytes) {
  const dispatch = ([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  };
  return page.evaluate(dispatch, [name, [...bytes]]);
}

/** Opens the viewer, and waits until it has all that it needs of the server to play files. */
export async function openWithEngine(t, url) {
  const page = await openPage(t, browser, "about:blank");
  const [response] = await Promise.all([page.waitForResponse("**/ledge.wasm"), page.goto(url)]);
  await response.finished();
  return page;
}
