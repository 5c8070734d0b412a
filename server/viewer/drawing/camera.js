// Which part of the world the canvas shows. Screen coordinates are CSS pixels.
/** @import { Vec } from "../protocol.js" */
/** @import { Body } from "../scene.js" */
import { boundsOf, place } from "./figure.js";

// Enough to see the whole range of coordinates, and to fill the screen with the smallest shape.
const ZOOM_MIN = 1e-7;
const ZOOM_MAX = 1e7;
const FIT_SHARE = 0.88;

export class Camera {
  /** The point of the world at the canvas's centre. */
  x = 0;
  y = 0;
  /** Pixels to a unit of the world. */
  zoom = 1;
  isYUp = false;
  width = 1;
  height = 1;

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
  }

  /**
   * @param {number} factor
   * @param {Vec} pixel What lies under it stays there.
   */
  zoomBy(factor, pixel = [this.width / 2, this.height / 2]) {
    const point = this.toWorld(pixel);
    this.zoom = Math.min(ZOOM_MAX, Math.max(ZOOM_MIN, this.zoom * factor));
    this.pin(point, pixel);
  }

  /** @param {Body[]} bodies */
  fit(bodies) {
    if (bodies.length === 0) return;
    const corners = bodies.flatMap((body) => body.figure.corners.map((at) => place(at, body)));
    const [left, top, right, bottom] = boundsOf(corners);
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    const zoom = Math.min(this.width / (right - left), this.height / (bottom - top));
    this.zoomBy((FIT_SHARE * zoom) / this.zoom);
  }
}
