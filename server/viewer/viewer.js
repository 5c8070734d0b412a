// What the page is showing, a live room or a recording, and what the user can do to it.
/** @import { Methods } from "./protocol.js" */
/** @import { Connection } from "./connection.js" */
import { readAddress, writeAddress } from "./address.js";
import { Camera } from "./drawing/camera.js";
import { Disconnected, isRefusal, NOT_FOUND } from "./connection.js";
import { find, setNotice, setText } from "./dom.js";
import { Feed } from "./feed.js";
import { inspect } from "./inspector.js";
import { List } from "./list.js";
import { Painter } from "./drawing/painter.js";
import { Output } from "./output.js";
import { Playback, PLAYBACK_PREFIX } from "./playback.js";
import { Scene } from "./scene.js";
import { updateToolbar } from "./toolbar.js";

const PROBLEM_SHOWN_MS = 8000;

export class Viewer {
  scene = new Scene();
  camera = new Camera();
  /** @type {Feed | undefined} Only while there is a connection and a room. */
  feed;
  /** @type {Playback | undefined} */
  playback;
  /** @type {number | undefined} Where the playback is on its way to. */
  soughtTick;
  /** @type {number | undefined} */
  selectedId;

  /** @type {Connection | undefined} */
  #connection;
  #output = new Output();
  #rooms = new List("rooms", (name) => this.openRoom(name));
  #recordings = new List("recordings", (name) => this.openRecording(name, { name }));
  /** Counts the user's choices, so that a slow one can tell that it was overtaken. */
  #choices = 0;
  #showsContacts = true;
  #needsFit = true;
  #isPaintDue = false;
  #problemTimer = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.painter = new Painter(canvas, this.camera);
    this.camera.isYUp = readAddress("y") === "up";
    new ResizeObserver(() => {
      Object.assign(this.camera, { width: canvas.clientWidth, height: canvas.clientHeight });
      this.#paint();
    }).observe(canvas);
  }

  /** @param {Connection | undefined} connection The last picture stays while there is none. */
  setConnection(connection) {
    this.#connection = connection;
    this.#watch(this.playback?.room ?? readAddress("room"));
  }

  /** Brings the list up to date, and opens the first room if none has been chosen. */
  async refreshRooms() {
    if (!this.#connection) return;
    const rooms = (await this.#connection.call("room.list")).rooms
      .filter(({ room }) => !room.startsWith(PLAYBACK_PREFIX))
      .map(({ room, paused, fps }) => ({
        name: room,
        detail: paused ? "paused" : `${Math.round(fps)} fps`,
      }));
    this.#rooms.show(rooms);
    if (this.#choices === 0 && !this.feed) {
      setText(
        "hint",
        "There are no rooms yet. One will appear here as soon as a client creates it.",
      );
      if (rooms.length > 0) this.openRoom(rooms[0].name);
    }
  }

  async refreshRecordings() {
    // A token need not allow this.
    const [listed] = await Promise.allSettled([this.#connection?.call("recording.list")]);
    const files = listed.status === "fulfilled" ? (listed.value?.recordings ?? []) : [];
    this.#recordings.show(files.map(({ name }) => ({ name, detail: "" })));
  }

  async refreshRoom() {
    const { feed, selectedId } = this;
    if (!feed) return;
    try {
      await feed.refresh();
      const selected = selectedId
        ? await feed.call("sprite.get", { ids: [selectedId] })
        : undefined;
      if (feed !== this.feed) return;
      if (selectedId === this.selectedId) inspect(selected?.sprites[0], this.scene);
      setText("hint", this.scene.bodies.size > 0 ? "" : "This room has no sprites.");
    } catch (error) {
      if (feed !== this.feed) return;
      if (!isRefusal(error, NOT_FOUND)) throw error;
      this.#clear();
      setText("hint", `The room ${feed.room} is not open.`);
    }
  }

  /** @param {string} name */
  openRoom(name) {
    this.#choices++;
    this.#show(name, undefined);
  }

  /**
   * @param {string} title
   * @param {{name: string} | {data: object}} source
   */
  openRecording(title, source) {
    const choice = ++this.#choices;
    return this.attempt(async () => {
      const connection = this.#connection;
      if (!connection) return;
      const playback = new Playback(title, source);
      setText("hint", `Opening ${title}…`);
      await playback.open(connection);
      if (choice === this.#choices) this.#show(playback.room, playback);
      else playback.close(connection);
    });
  }

  closePlayback() {
    if (this.#connection) this.playback?.close(this.#connection);
  }

  /** @param {number} tick While one seek is under way, only the latest wish is kept. */
  async seek(tick) {
    const { playback } = this;
    const connection = this.#connection;
    const isSeeking = this.soughtTick !== undefined;
    if (!playback || !connection) return;
    this.soughtTick = tick;
    this.invalidate();
    if (isSeeking) return;
    await this.attempt(async () => {
      const scale = this.scene.clock?.scale;
      for (let reached; reached !== this.soughtTick;) {
        reached = this.soughtTick;
        this.#watch(undefined);
        await playback.seek(connection, reached ?? tick);
        if (playback !== this.playback) return playback.close(connection);
        this.#watch(playback.room);
        await this.command("clock.scale", { scale });
      }
    });
    if (!this.feed) this.setConnection(this.#connection);
    this.soughtTick = undefined;
    this.invalidate();
  }

  /**
   * @param {keyof Methods} method
   * @param {object} [args]
   */
  command(method, args) {
    return this.attempt(async () => {
      await this.feed?.call(method, args);
      await this.refreshRoom();
    });
  }

  /**
   * Tells the user if it fails. A lost connection has its own notice.
   * @param {() => Promise<unknown>} work
   */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      if (error instanceof Disconnected) return;
      setText("hint", "");
      setNotice("problem", error instanceof Error ? error.message : String(error));
      clearTimeout(this.#problemTimer);
      this.#problemTimer = setTimeout(() => setNotice("problem", ""), PROBLEM_SHOWN_MS);
    }
  }

  /** @param {number | undefined} id */
  select(id) {
    this.selectedId = id;
    void this.attempt(() => this.refreshRoom());
  }

  fit() {
    this.#needsFit = true;
    this.invalidate();
  }

  /** @param {boolean} isYUp */
  setYUp(isYUp) {
    this.camera.isYUp = isYUp;
    writeAddress("y", isYUp ? "up" : undefined);
    this.invalidate();
  }

  /** @param {boolean} showsContacts */
  setShowsContacts(showsContacts) {
    this.#showsContacts = showsContacts;
    if (this.feed) this.feed.showsContacts = showsContacts;
    void this.attempt(() => this.refreshRoom());
  }

  /** Paints at the next frame, however often it is called before then. */
  invalidate() {
    if (this.#isPaintDue) return;
    this.#isPaintDue = true;
    requestAnimationFrame(() => {
      this.#isPaintDue = false;
      this.#paint();
    });
  }

  #paint() {
    if (this.#needsFit && this.scene.bodies.size > 0 && this.camera.width > 1) {
      this.camera.fit([...this.scene.bodies.values()]);
      this.#needsFit = false;
    }
    updateToolbar(this);
    this.#output.paint();
    this.painter.paint(this.scene, this.selectedId);
  }

  #clear() {
    this.scene.clear();
    this.selectedId = undefined;
    find("inspector", HTMLElement).hidden = true;
    this.fit();
  }

  /**
   * @param {string} room
   * @param {Playback | undefined} playback
   */
  #show(room, playback) {
    this.closePlayback();
    this.playback = playback;
    writeAddress("room", playback ? undefined : room);
    this.#clear();
    this.#output.clear();
    this.#watch(room);
    void this.attempt(() => this.refreshRoom());
  }

  /** @param {string | undefined} room */
  #watch(room) {
    this.feed?.stop();
    this.feed = undefined;
    if (this.#connection && room) {
      const onChange = () => this.invalidate();
      this.feed = new Feed(this.#connection, room, this.scene, this.#output, onChange);
      this.feed.showsContacts = this.#showsContacts;
    }
    this.#rooms.highlight(room);
    this.#recordings.highlight(this.playback?.title);
    this.invalidate();
  }
}
