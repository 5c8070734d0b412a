// What there is to open: the server's rooms and recordings, and the user's files.
/** @import { Connection } from "../connection/connection.js" */
/** @import { Viewer } from "../viewer.js" */
import { PLAYBACK_PREFIX } from "../room/playback.js";
import { find } from "./dom.js";
import { List } from "./list.js";

export class Sidebar {
  #rooms;
  #recordings;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#rooms = new List("rooms", (name) => viewer.openRoom(name));
    this.#recordings = new List("recordings", (name) => viewer.openRecording(name));
    acceptFiles((file) => file && viewer.openRecording(file));
  }

  /**
   * Gives the rooms' names.
   * @param {Connection} server
   */
  async refreshRooms(server) {
    const rooms = (await server.call("room.list")).rooms
      .filter(({ room }) => !room.startsWith(PLAYBACK_PREFIX))
      .map(({ room, paused, fps }) => ({
        name: room,
        detail: paused ? "paused" : `${Math.round(fps)} fps`,
      }));
    this.#rooms.show(rooms);
    return rooms.map(({ name }) => name);
  }

  /** @param {Connection} server */
  async refreshRecordings(server) {
    // A token need not allow this.
    const [listed] = await Promise.allSettled([server.call("recording.list")]);
    const oldestFirst = listed.status === "fulfilled" ? listed.value.recordings : [];
    this.#recordings.show(oldestFirst.map(({ name }) => ({ name, detail: "" })).reverse());
  }

  /**
   * @param {string | undefined} room
   * @param {string | undefined} recording
   */
  highlight(room, recording) {
    this.#rooms.highlight(room);
    this.#recordings.highlight(recording);
  }
}

/** @param {(file: File | undefined) => void} open */
function acceptFiles(open) {
  const chooser = find("file", HTMLInputElement);
  find("open", HTMLButtonElement).onclick = () => chooser.click();
  chooser.onchange = () => {
    open(chooser.files?.[0]);
    chooser.value = "";
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files[0]);
  });
}
