// What the page is showing, a live room or a recording, and what the user can do to it.
/** @import { Methods } from "./protocol.js" */
/** @import { Connection } from "./connection/connection.js" */
import { isRefusal, NOT_FOUND } from "./connection/connection.js";
import { readAddress, writeAddress } from "./controls/address.js";
import { setHint, setNotice, sleep } from "./controls/dom.js";
import { inspect } from "./controls/inspector.js";
import { Output } from "./controls/output.js";
import { attempt } from "./controls/problems.js";
import { Sidebar } from "./controls/sidebar.js";
import { updateToolbar } from "./controls/toolbar.js";
import { Camera } from "./drawing/camera.js";
import { Painter } from "./drawing/painter.js";
import { Feed } from "./room/feed.js";
import { Playback } from "./room/playback.js";
import { Scene } from "./room/scene.js";

const REFRESH_MS = 250;

export class Viewer {
  scene = new Scene();
  camera = new Camera();
  sidebar = new Sidebar(this);
  /** @type {Feed | undefined} Only while there is a connection and a room. */
  feed;
  /** @type {Playback | undefined} */
  playback;
  /** Whether the page's own engine has the playback. */
  isLocal = false;
  /** @type {{title: string} | undefined} The recording to come. A later choice replaces it. */
  opening;
  /** @type {number | undefined} */
  selectedId;

  /** @type {Connection | undefined} */
  #server;
  #engine;
  /** @type {string | undefined} The live room that was chosen. */
  #room;
  #output = new Output();
  #showsContacts = true;
  #isPaintDue = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Promise<Connection | undefined>} engine
   */
  constructor(canvas, engine) {
    this.painter = new Painter(canvas, this.camera);
    this.#engine = engine;
    new ResizeObserver(() => {
      this.camera.resize(canvas.clientWidth, canvas.clientHeight);
      this.#paint();
    }).observe(canvas);
  }

  /** @param {Connection | undefined} server The last picture stays while there is none. */
  setServer(server) {
    this.#server = server;
    const { playback } = this;
    if (this.isLocal) return;
    this.#watch(this.#room);
    if (!playback || !server) return;
    // Its room ended with the last connection.
    playback.connection = server;
    void this.seek(playback.positionOf(this.scene.clock));
  }

  /** @param {string[]} names The first is opened, if nothing has been chosen. */
  offerRooms(names) {
    if (this.#room || this.playback || this.opening) return;
    if (names.length > 0) this.openRoom(names[0], readAddress("y"));
    else setHint("There are no rooms yet. To see one here, paste this into a terminal:", true);
  }

  followAddress() {
    const room = readAddress("room");
    if (room && room !== this.#room) this.openRoom(room, readAddress("y"));
    // A link that brings only a token leaves the room open.
    writeAddress("room", this.#room);
    this.invalidate();
  }

  /**
   * @param {string | undefined} name
   * @param {string} [y] Which way y points. By default, against gravity.
   */
  openRoom(name, y) {
    this.#show(name, undefined, false);
    writeAddress("y", y);
  }

  /** @param {string | File} source The name of one of the server's, or a file. */
  async openRecording(source) {
    const isFile = source instanceof File;
    const opening = (this.opening = { title: isFile ? source.name : source });
    this.invalidate();
    await attempt(async () => {
      const engine = isFile ? await this.#engine : undefined;
      const connection = engine ?? this.#server;
      if (!connection) throw new Error("it cannot be played without the server");
      const recording = isFile ? { data: await connection.encode(source) } : { name: source };
      const playback = new Playback(connection, opening.title, recording);
      try {
        await playback.open();
        if (opening !== this.opening) return;
        this.#show(undefined, playback, connection === engine);
        writeAddress("y", undefined);
      } finally {
        if (playback !== this.playback) playback.close();
      }
    }, opening.title);
    if (opening === this.opening) this.opening = undefined;
    this.invalidate();
  }

  /** @param {number} position While one seek is under way, only the latest wish is kept. */
  async seek(position) {
    const { playback } = this;
    if (!playback) return;
    const isSeeking = playback.sought !== undefined;
    playback.sought = position;
    this.invalidate();
    if (isSeeking) return;
    // Its lines may be of ticks that have not come yet.
    if (position < playback.positionOf(this.scene.clock)) this.#output.clear();
    const scale = this.scene.clock?.scale ?? 1;
    for (let reached; reached !== playback.sought; ) {
      const wanted = (reached = playback.sought ?? position);
      this.#watch(undefined);
      await attempt(() => playback.seek(wanted));
      if (playback !== this.playback) return playback.close();
      this.#watch(playback.room);
      await this.command("clock.scale", { scale });
      if (playback !== this.playback) return;
    }
    playback.sought = undefined;
    this.invalidate();
  }

  /**
   * @param {keyof Methods} method
   * @param {object} [args]
   */
  command(method, args) {
    return attempt(async () => {
      await this.feed?.call(method, args);
      await this.#refresh();
    });
  }

  /** @param {number | undefined} id */
  select(id) {
    this.selectedId = id;
    if (id === undefined) inspect(undefined, this.scene);
    this.invalidate();
    void attempt(() => this.#refresh());
  }

  fit() {
    this.camera.forget();
    this.camera.takeIn([...this.scene.bodies.values()]);
    this.invalidate();
  }

  /** @param {boolean} isYUp */
  setYUp(isYUp) {
    writeAddress("y", isYUp ? "up" : "down");
    this.invalidate();
  }

  /** @param {boolean} showsContacts */
  setShowsContacts(showsContacts) {
    this.#showsContacts = showsContacts;
    if (this.feed) this.feed.showsContacts = showsContacts;
    void attempt(() => this.#refresh());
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
    const y = readAddress("y");
    this.camera.isYUp = y ? y === "up" : this.scene.gravityY < 0;
    if (!this.scene.clock) this.camera.forget();
    this.camera.takeIn(this.scene.takeArrivals());
    updateToolbar(this);
    this.#output.paint();
    this.painter.paint(this.scene, this.selectedId);
  }

  async #refresh() {
    const { feed, selectedId } = this;
    if (!feed) return;
    try {
      await feed.refresh();
      const selected = selectedId
        ? await feed.call("sprite.get", { ids: [selectedId] })
        : undefined;
      if (feed !== this.feed) return;
      if (selectedId === this.selectedId) inspect(selected?.sprites[0], this.scene);
      setHint(this.scene.bodies.size > 0 ? "" : "This room has no sprites.");
    } catch (error) {
      if (feed !== this.feed) return;
      if (!isRefusal(error, NOT_FOUND)) throw error;
      this.#clear();
      setHint(this.playback ? "The playback has closed." : `The room ${feed.room} is not open.`);
    }
  }

  #clear() {
    this.scene.clear();
    this.selectedId = undefined;
    inspect(undefined, this.scene);
    this.fit();
  }

  /**
   * @param {string | undefined} room
   * @param {Playback | undefined} playback
   * @param {boolean} isLocal
   */
  #show(room, playback, isLocal) {
    this.playback?.close();
    Object.assign(this, { playback, isLocal, opening: undefined });
    this.#room = room;
    writeAddress("room", room);
    setHint("");
    setNotice("problem", "");
    this.#clear();
    this.#output.clear();
    this.sidebar.highlight(room, playback?.title);
    this.#watch(room ?? playback?.room);
  }

  /** @param {string | undefined} room */
  #watch(room) {
    this.feed?.stop();
    this.feed = undefined;
    const connection = this.playback?.connection ?? this.#server;
    if (connection?.isOpen && room) {
      this.feed = new Feed(connection, room, this.scene, this.#output, () => this.invalidate());
      this.feed.showsContacts = this.#showsContacts;
      void this.#keepFresh(this.feed);
    }
    this.invalidate();
  }

  /** @param {Feed} feed */
  async #keepFresh(feed) {
    for (; feed === this.feed; await sleep(REFRESH_MS)) await attempt(() => this.#refresh());
  }
}
