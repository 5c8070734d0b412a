// Puts the page together, and keeps it connected.
/** @import { Connection } from "./connection/connection.js" */
import { Disconnected, isRefusal, Refusal, UNAUTHENTICATED } from "./connection/connection.js";
import { connectToServer } from "./connection/websocket.js";
import { find, setNotice, sleep } from "./controls/dom.js";
import { Login } from "./controls/login.js";
import { Pointer } from "./controls/pointer.js";
import { connectToolbar } from "./controls/toolbar.js";
import { startEngine } from "./engine/start.js";
import { Viewer } from "./viewer.js";

const ROOMS_REFRESH_MS = 1000;
const RECORDINGS_REFRESH_MS = 3000;
const RECONNECT_MS = 1000;
const SILENCE_MS = 5000;

const canvas = find("canvas", HTMLCanvasElement);
// The engine is fetched now, because the server may have gone by the time that a file comes.
const viewer = new Viewer(canvas, startEngine());
const login = new Login();

/**
 * @param {Connection} server
 * @param {number} pauseMs
 * @param {(server: Connection) => Promise<void>} work
 */
async function repeat(server, pauseMs, work) {
  for (; server.isOpen; await sleep(pauseMs)) await work(server);
  throw new Disconnected();
}

/**
 * A lost network fires no close event, so a silent server gets a notice too.
 * @param {Connection} server
 */
async function refreshRooms(server) {
  const timer = setTimeout(() => setNotice("offline", "The server is not answering."), SILENCE_MS);
  viewer.offerRooms(await viewer.sidebar.refreshRooms(server).finally(() => clearTimeout(timer)));
  setNotice("offline", "");
}

/** Uses one connection, until there is a new token to try. Throws if it is lost. */
async function useServer() {
  const nextToken = login.nextToken();
  const server = await connectToServer();
  try {
    const { token } = login;
    const refusal = await server.greet(token).catch((error) => error);
    if (refusal instanceof Refusal) {
      setNotice("offline", "");
      login.ask(token, refusal.message);
      return await nextToken;
    }
    if (refusal) throw refusal;
    viewer.setServer(server);
    await Promise.race([
      repeat(server, ROOMS_REFRESH_MS, refreshRooms),
      repeat(server, RECORDINGS_REFRESH_MS, () => viewer.sidebar.refreshRecordings(server)),
      nextToken,
    ]);
  } finally {
    server.close();
    viewer.setServer(undefined);
  }
}

async function stayConnected() {
  for (;;) {
    try {
      await useServer();
    } catch (error) {
      // The token has lapsed. The answer to the next hello will say why.
      if (isRefusal(error, UNAUTHENTICATED)) continue;
      setNotice("offline", "The connection to the server was lost. Trying again…");
      await sleep(RECONNECT_MS);
    }
  }
}

new Pointer(canvas, viewer);
connectToolbar(viewer);
addEventListener("hashchange", () => viewer.followAddress());
viewer.followAddress();
void stayConnected();
