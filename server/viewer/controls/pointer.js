// The mouse and touch on the canvas: picking, dragging, panning and zooming.
/** @import { Vec } from "../protocol.js" */
/** @import { Body } from "../room/scene.js" */
/** @import { Viewer } from "../viewer.js" */
import { setText, sleep } from "./dom.js";
import { attempt } from "./problems.js";

const CLICK_SLACK_PX = 4;
const ZOOM_PER_WHEEL_PX = 0.0015;
const WHEEL_LINE_PX = 30;
const CARRY_INTERVAL_MS = 16;

/**
 * @typedef {object} Grip
 * @property {Vec} start The pixel that was pressed.
 * @property {Vec} point The point of the world under it.
 * @property {Body | undefined} body The sprite there, as it was then.
 * @property {boolean} carries Whether dragging moves that sprite, or else the view.
 * @property {boolean} hasMoved
 * @property {Vec} pixel Where the pointer is now.
 */

/** @type {(event: MouseEvent) => Vec} */
const pixelOf = (event) => [event.offsetX, event.offsetY];

/** @type {(a: Vec, b: Vec) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Pointer {
  #canvas;
  #viewer;
  /** @type {Map<number, Grip>} One for each finger. */
  #grips = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Viewer} viewer
   */
  constructor(canvas, viewer) {
    this.#canvas = canvas;
    this.#viewer = viewer;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#press(event);
    };
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { camera, painter, scene, selectedId, playback } = this.#viewer;
    const pixel = pixelOf(event);
    const picks = event.button === 0 && event.isPrimary;
    const body = picks ? painter.pick(scene, pixel) : undefined;
    // A static sprite is easily hit while panning, so it must be selected before it is dragged.
    const carries =
      !!body && !playback && (body.fields.type !== "static" || body.id === selectedId);
    const point = camera.toWorld(pixel);
    const grip = {
      start: pixel,
      point,
      body: body && { ...body },
      carries,
      hasMoved: false,
      pixel,
    };
    this.#grips.set(event.pointerId, grip);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { camera } = this.#viewer;
    const pixel = pixelOf(event);
    const digits = Math.max(0, Math.ceil(Math.log10(camera.zoom)));
    setText(
      "place",
      camera
        .toWorld(pixel)
        .map((value) => value.toFixed(digits))
        .join(", "),
    );
    const grip = this.#grips.get(event.pointerId);
    if (!grip || (!grip.hasMoved && distance(pixel, grip.start) < CLICK_SLACK_PX)) return;
    const other = [...this.#grips.values()].find((each) => each !== grip);
    const [previous, isFirstMove] = [grip.pixel, !grip.hasMoved];
    Object.assign(grip, { pixel, hasMoved: true });
    if (other) {
      other.hasMoved = true;
      const spread = distance(pixel, other.pixel) / distance(previous, other.pixel);
      if (Number.isFinite(spread)) camera.zoomBy(spread, other.pixel);
    } else if (!grip.carries) {
      camera.pin(grip.point, pixel);
    } else if (isFirstMove && grip.body) {
      const { body } = grip;
      this.#viewer.select(body.id);
      // The cursor shows it until the last move has been answered, which may be after the release.
      this.#canvas.classList.add("carrying");
      void attempt(() => this.#carry(event.pointerId, grip, body)).then(() =>
        this.#canvas.classList.remove("carrying"),
      );
    }
    this.#viewer.invalidate();
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const grip = this.#grips.get(event.pointerId);
    this.#grips.delete(event.pointerId);
    if (grip && !grip.hasMoved) this.#viewer.select(grip.body?.id);
  }

  /**
   * Holds the sprite under the pointer, against gravity too, with one call in flight at a time.
   * @param {number} pointerId
   * @param {Grip} grip
   * @param {Body} body
   */
  async #carry(pointerId, grip, body) {
    const { camera, feed, scene } = this.#viewer;
    const rest = body.fields.type === "dynamic" ? { vel: [0, 0], spin: 0 } : {};
    let sent = grip.start;
    while (this.#grips.get(pointerId) === grip || sent !== grip.pixel) {
      if (sent !== grip.pixel || !scene.clock?.paused) {
        sent = grip.pixel;
        const [x, y] = camera.toWorld(sent);
        /** @type {Vec} */
        const pos = [body.x + x - grip.point[0], body.y + y - grip.point[1]];
        await feed?.move({ id: body.id, pos, ...rest });
      }
      await sleep(CARRY_INTERVAL_MS);
    }
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
    this.#viewer.camera.zoomBy(Math.exp(-pixels * ZOOM_PER_WHEEL_PX), pixelOf(event));
    this.#viewer.invalidate();
  }
}
