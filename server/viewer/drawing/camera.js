// Which part of the world the canvas shows. Screen coordinates are CSS pixels.
/** @import { Vec } from "../protocol.js" */
/** @import { Body } from "../room/scene.js" */
import { boundsOf, place } from "./figure.js";

// Enough to see the whole range of coordinates, and to fill the screen with the smallest shape.
const ZOOM_MIN = 1e-7;
const ZOOM_MAX = 1e7;
const FIT_SHARE = 0.88;

/** @param {number} zoom */
const limitZoom = (zoom) => Math.min(ZOOM_MAX, Math.max(ZOOM_MIN, zoom));

export class Camera {
  /** The point of the world at the canvas's centre. */
  x = 0;
  y = 0;
  /** Pixels to a unit of the world. */
  zoom = 1;
  isYUp = false;
  width = 1;
  height = 1;
  /** @type {Vec[]} Two corners of the box around the sprites that it has taken in. */
  #subject = [];
  /** Whether the user has panned or zoomed. */
  #isSteered = false;

  get zoomY() {
    return this.isYUp ? -this.zoom : this.zoom;
  }

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.zoom + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (y - this.y) * this.zoomY + this.height / 2;
  }

  /**
   * @param {Vec} point
   * @returns {Vec}
   */
  toScreen([x, y]) {
    return [this.screenX(x), this.screenY(y)];
  }

  /**
   * @param {Vec} pixel
   * @returns {Vec}
   */
  toWorld([x, y]) {
    return [this.x + (x - this.width / 2) / this.zoom, this.y + (y - this.height / 2) / this.zoomY];
  }

  /**
   * Pans so that a point of the world lies under a pixel.
   * @param {Vec} point
   * @param {Vec} pixel
   */
  pin(point, pixel) {
    const [x, y] = this.toWorld(pixel);
    this.x += point[0] - x;
    this.y += point[1] - y;
    this.#isSteered = true;
  }

  /**
   * @param {number} factor
   * @param {Vec} pixel What lies under it stays there.
   */
  zoomBy(factor, pixel = [this.width / 2, this.height / 2]) {
    const point = this.toWorld(pixel);
    this.zoom = limitZoom(this.zoom * factor);
    this.pin(point, pixel);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    Object.assign(this, { width, height });
    this.#fit();
  }

  /** Starts afresh, with the sprites that it takes in next. */
  forget() {
    this.#subject = [];
    this.#isSteered = false;
  }

  /**
   * Widens the view if these are not all in it, unless the user has chosen the view.
   * @param {Body[]} bodies
   */
  takeIn(bodies) {
    if (bodies.length === 0 || this.#isSteered) return;
    const isFirst = this.#subject.length === 0;
    const corners = bodies.flatMap((body) => body.figure.corners.map((at) => place(at, body)));
    const [left, top, right, bottom] = boundsOf([...this.#subject, ...corners]);
    this.#subject = [
      [left, top],
      [right, bottom],
    ];
    const pixels = this.#subject.map((corner) => this.toScreen(corner));
    const isInView = pixels.every(([x, y]) => x > 0 && x < this.width && y > 0 && y < this.height);
    if (isFirst || !isInView) this.#fit();
  }

  #fit() {
    if (this.#subject.length === 0 || this.#isSteered) return;
    const [[left, top], [right, bottom]] = this.#subject;
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    const zoom = Math.min(this.width / (right - left), this.height / (bottom - top));
    this.zoom = limitZoom(FIT_SHARE * zoom);
  }
}
