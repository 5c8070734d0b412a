// Puts the page together, and keeps it connected.
import { readAddress } from "./address.js";
import { Connection, Disconnected, encodeBytes, isRefusal, UNAUTHENTICATED } from "./connection.js";
import { find, setNotice, sleep } from "./dom.js";
import { askForToken, currentToken } from "./login.js";
import { Pointer } from "./pointer.js";
import { connectToolbar } from "./toolbar.js";
import { Viewer } from "./viewer.js";

const ROOM_REFRESH_MS = 250;
const ROOMS_REFRESH_MS = 1000;
const RECORDINGS_REFRESH_MS = 3000;
const RECONNECT_MS = 1000;
const SILENCE_MS = 5000;

const canvas = find("canvas", HTMLCanvasElement);
const viewer = new Viewer(canvas);

/** @param {File | undefined} file */
function openFile(file) {
  if (!file) return;
  void viewer.attempt(async () =>
    viewer.openRecording(file.name, { data: await encodeBytes(file) }),
  );
}

function acceptFiles() {
  const chooser = find("file", HTMLInputElement);
  find("open", HTMLButtonElement).onclick = () => chooser.click();
  chooser.onchange = () => {
    openFile(chooser.files?.[0]);
    chooser.value = "";
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFile(event.dataTransfer?.files[0]);
  });
}

/**
 * @param {Connection} connection
 * @param {number} pauseMs
 * @param {() => Promise<void>} work
 */
async function repeat(connection, pauseMs, work) {
  for (; connection.isOpen; await sleep(pauseMs)) await work();
  throw new Disconnected();
}

/** A lost network fires no close event, so a silent server gets a notice too. */
async function refreshRooms() {
  const timer = setTimeout(() => setNotice("offline", "The server is not answering."), SILENCE_MS);
  await viewer.refreshRooms().finally(() => clearTimeout(timer));
  setNotice("offline", "");
}

/** @param {Connection} connection It ends only by throwing. */
function keepFresh(connection) {
  return Promise.all([
    repeat(connection, ROOM_REFRESH_MS, () => viewer.attempt(() => viewer.refreshRoom())),
    repeat(connection, ROOMS_REFRESH_MS, refreshRooms),
    repeat(connection, RECORDINGS_REFRESH_MS, () => viewer.refreshRecordings()),
  ]);
}

async function stayConnected() {
  for (;;) {
    let connection;
    try {
      connection = await Connection.open();
      await connection.call("hello", { token: currentToken() });
      viewer.setConnection(connection);
      await keepFresh(connection);
    } catch (error) {
      connection?.close();
      viewer.setConnection(undefined);
      const needsToken = isRefusal(error, UNAUTHENTICATED);
      setNotice(
        "offline",
        needsToken ? "" : "The connection to the server was lost. Trying again…",
      );
      await (needsToken ? askForToken(error.message) : sleep(RECONNECT_MS));
    }
  }
}

new Pointer(canvas, viewer);
connectToolbar(viewer);
acceptFiles();
// Rooms outlive connections, so the page must close its own.
addEventListener("pagehide", () => viewer.closePlayback());
addEventListener("hashchange", () => {
  const room = readAddress("room");
  if (room) viewer.openRoom(room);
});
void stayConnected();
