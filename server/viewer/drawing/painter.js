// Draws a scene. A sprite is a ready-made path, and gets detail only when it is large enough on the
// screen to show any. Without a graphics card even that is too slow for thousands, so when frames
// run late, small sprites become square dots until the room pauses.
/** @import { Vec } from "../protocol.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Body, Scene } from "../room/scene.js" */
import { place } from "./figure.js";

// From back to front. Each names a colour in style.css.
const KINDS = /** @type {const} */ (["static", "asleep", "dynamic", "kinematic", "sensor"]);

const SPECK_MAX_PX = 1.5; // a sprite that reaches no further is a square dot
const HURRIED_SPECK_MAX_PX = 6;
const FRAME_BUDGET_MS = 12;
const SLOW_FRAMES_TO_HURRY = 8;
const OUTLINE_MIN_PX = 9;
const OUTLINE_PX = 1.5;
const FILL_OPACITY = 0.28;
const GRID_MIN_PX = 32;
const ARROW_MIN_PX = 3;
const ARROW_HEAD_PX = 7;
const FIELD_ARROW_PX = 28;
const PICK_SLACK_PX = 4;

/** @param {Body} body */
function kindOf({ fields }) {
  if (fields.sensor) return "sensor";
  return fields.type === "dynamic" && fields.asleep ? "asleep" : (fields.type ?? "kinematic");
}

export class Painter {
  #context;
  #camera;
  #style = getComputedStyle(document.documentElement);
  #density = 1;
  #slowFrames = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.#context = context;
    this.#camera = camera;
  }

  /**
   * @param {Scene} scene
   * @param {number | undefined} selectedId
   */
  paint(scene, selectedId) {
    this.#timeFrame(scene);
    this.#clear();
    this.#paintGrid();
    const visible = [...scene.bodies.values()].filter((body) => this.#isVisible(body));
    for (const kind of KINDS) {
      this.#useColour(kind);
      this.#paintBodies(visible.filter((body) => kindOf(body) === kind));
    }
    const selected = scene.bodies.get(selectedId ?? 0);
    if (selected) {
      this.#useColour("selected");
      this.#enterFrameOf(selected);
      this.#context.stroke(selected.figure.outline);
    }
    this.#enterScreen();
    this.#paintFields(visible);
    this.#paintJoints(scene);
    this.#paintContacts(scene);
  }

  /**
   * The smallest sprite at a pixel. Unlike `query.point`, it finds lines and specks too.
   * @param {Scene} scene
   * @param {Vec} pixel
   */
  pick(scene, pixel) {
    const context = this.#context;
    const [x, y] = this.#camera.toWorld(pixel);
    const slack = PICK_SLACK_PX / this.#camera.zoom;
    const near = [...scene.bodies.values()]
      .filter((body) => Math.hypot(body.x - x, body.y - y) <= body.figure.reach + slack)
      .sort((a, b) => a.figure.reach - b.figure.reach);
    const [left, top] = [pixel[0] * this.#density, pixel[1] * this.#density];
    const around = near.find((body) => {
      this.#enterFrameOf(body);
      return context.isPointInPath(body.figure.area, left, top);
    });
    const beside = near.find((body) => {
      this.#enterFrameOf(body);
      context.lineWidth = 2 * slack;
      return context.isPointInStroke(body.figure.outline, left, top);
    });
    return around ?? beside;
  }

  get #isHurried() {
    return this.#slowFrames >= SLOW_FRAMES_TO_HURRY;
  }

  /** @param {Scene} scene */
  #timeFrame({ clock }) {
    if (!clock || clock.paused) this.#slowFrames = 0;
    const startMs = performance.now();
    // The browser does the drawing itself after this task, and before the next.
    setTimeout(() => {
      const isSlow = performance.now() - startMs > FRAME_BUDGET_MS;
      if (!this.#isHurried) this.#slowFrames = isSlow ? this.#slowFrames + 1 : 0;
    });
  }

  #clear() {
    const { canvas } = this.#context;
    this.#density = devicePixelRatio;
    const width = Math.round(this.#camera.width * this.#density);
    const height = Math.round(this.#camera.height * this.#density);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.#enterScreen();
    this.#context.lineJoin = "round";
    this.#useColour("ground");
    this.#context.fillRect(0, 0, this.#camera.width, this.#camera.height);
  }

  /** @param {string} name */
  #useColour(name) {
    this.#context.fillStyle = this.#context.strokeStyle = this.#style.getPropertyValue(`--${name}`);
  }

  #enterScreen() {
    this.#context.setTransform(this.#density, 0, 0, this.#density, 0, 0);
    this.#context.lineWidth = OUTLINE_PX;
  }

  /** @param {Body} body */
  #enterFrameOf(body) {
    const camera = this.#camera;
    const density = this.#density;
    const cos = Math.cos(body.angle) * density;
    const sin = Math.sin(body.angle) * density;
    this.#context.setTransform(
      cos * camera.zoom,
      sin * camera.zoomY,
      -sin * camera.zoom,
      cos * camera.zoomY,
      camera.screenX(body.x) * density,
      camera.screenY(body.y) * density,
    );
    this.#context.lineWidth = OUTLINE_PX / camera.zoom;
  }

  /** @param {Body} body */
  #isVisible({ x, y, figure }) {
    const camera = this.#camera;
    return (
      Math.abs(x - camera.x) - figure.reach < camera.width / 2 / camera.zoom &&
      Math.abs(y - camera.y) - figure.reach < camera.height / 2 / camera.zoom
    );
  }

  /** Lines at a power of ten, with the axes brighter. */
  #paintGrid() {
    const camera = this.#camera;
    const spacing = 10 ** Math.ceil(Math.log10(GRID_MIN_PX / camera.zoom));
    const stepPx = spacing * camera.zoom;
    const [left, top] = camera.toScreen([
      camera.x - (camera.x % spacing),
      camera.y - (camera.y % spacing),
    ]);
    /** @param {number} x */
    const column = (x) => this.#context.fillRect(Math.round(x), 0, 1, camera.height);
    /** @param {number} y */
    const row = (y) => this.#context.fillRect(0, Math.round(y), camera.width, 1);
    this.#useColour("grid");
    for (let x = left % stepPx; x < camera.width; x += stepPx) column(x);
    for (let y = top % stepPx; y < camera.height; y += stepPx) row(y);
    this.#useColour("edge");
    column(camera.screenX(0));
    row(camera.screenY(0));
  }

  /** @param {Body[]} bodies */
  #paintBodies(bodies) {
    const camera = this.#camera;
    const speckMaxPx = this.#isHurried ? HURRIED_SPECK_MAX_PX : SPECK_MAX_PX;
    const turned = [];
    this.#enterScreen();
    for (const body of bodies) {
      const [x, y] = [camera.screenX(body.x), camera.screenY(body.y)];
      const reachPx = body.figure.reach * camera.zoom;
      if (reachPx <= speckMaxPx) {
        // Rounding to whole pixels avoids the cost of antialiasing.
        const side = Math.max(1, Math.round(reachPx * Math.SQRT2));
        this.#context.fillRect(Math.round(x - side / 2), Math.round(y - side / 2), side, side);
      } else if (reachPx < OUTLINE_MIN_PX && body.fields.shape?.circle) {
        this.#paintDot([x, y], reachPx);
      } else {
        turned.push(body);
      }
    }
    for (const body of turned) this.#paintFigure(body);
  }

  /** @param {Body} body */
  #paintFigure(body) {
    const context = this.#context;
    const { area, outline, reach, isSolid } = body.figure;
    this.#enterFrameOf(body);
    if (reach * this.#camera.zoom < OUTLINE_MIN_PX && isSolid) return context.fill(area);
    context.globalAlpha = FILL_OPACITY;
    context.fill(area);
    context.globalAlpha = 1;
    context.stroke(outline);
  }

  /**
   * Arrows at a force field's position show the directions of its `accel` and its `flow`.
   * @param {Body[]} bodies
   */
  #paintFields(bodies) {
    const camera = this.#camera;
    this.#useColour("sensor");
    for (const { x, y, fields } of bodies) {
      if (!fields.field) continue;
      for (const direction of [fields.field.accel, fields.field.flow]) {
        if (!direction) continue;
        const scale = FIELD_ARROW_PX / Math.hypot(...direction) / camera.zoom;
        const [dx, dy] = [direction[0] * camera.zoom, direction[1] * camera.zoomY];
        this.#paintArrow(camera.toScreen([x, y]), dx * scale, dy * scale);
      }
    }
  }

  /** @param {Scene} scene */
  #paintJoints({ joints, bodies }) {
    const context = this.#context;
    this.#useColour("joint");
    for (const joint of joints) {
      const [a, b] = [bodies.get(joint.a ?? 0), bodies.get(joint.b ?? 0)];
      if (!a || !b || !(this.#isVisible(a) || this.#isVisible(b))) continue;
      const from = this.#camera.toScreen(place(joint.anchor_a ?? [0, 0], a));
      const to = this.#camera.toScreen(place(joint.anchor_b ?? [0, 0], b));
      context.beginPath();
      context.moveTo(...from);
      context.lineTo(...to);
      context.stroke();
      this.#paintDot(from, 3);
      this.#paintDot(to, 3);
    }
  }

  /** @param {Scene} scene */
  #paintContacts({ bodies, contacts }) {
    const camera = this.#camera;
    const arrowMinPx = this.#isHurried ? OUTLINE_MIN_PX : ARROW_MIN_PX;
    this.#useColour("contact");
    for (const contact of contacts.values()) {
      const [a, b] = [bodies.get(contact.a), bodies.get(contact.b)];
      if (!a || !b || !contact.mtv) continue;
      const smaller = a.figure.reach <= b.figure.reach ? a : b;
      const [dx, dy] = [contact.mtv[0] * camera.zoom, contact.mtv[1] * camera.zoomY];
      const hasArrow = Math.abs(dx) + Math.abs(dy) >= arrowMinPx;
      const hasDots = smaller.figure.reach * camera.zoom >= OUTLINE_MIN_PX;
      if (!(hasArrow || hasDots) || !this.#isVisible(smaller)) continue;
      const points = contact.points?.length ? contact.points : [guessPoint(a, b)];
      const pixels = points.map((point) => camera.toScreen(point));
      if (hasDots) for (const pixel of pixels) this.#paintDot(pixel, 2.5);
      if (hasArrow) this.#paintArrow(pixels[0], dx, dy);
    }
  }

  /**
   * @param {Vec} pixel
   * @param {number} radius
   */
  #paintDot([x, y], radius) {
    this.#context.beginPath();
    this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#context.fill();
  }

  /**
   * @param {Vec} from
   * @param {number} dx
   * @param {number} dy
   */
  #paintArrow([x, y], dx, dy) {
    const context = this.#context;
    const tip = { x: x + dx, y: y + dy, angle: Math.atan2(dy, dx) };
    const head = Math.min(ARROW_HEAD_PX, Math.hypot(dx, dy) / 2);
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(tip.x, tip.y);
    context.moveTo(...place([-head, -head / 2], tip));
    context.lineTo(tip.x, tip.y);
    context.lineTo(...place([-head, head / 2], tip));
    context.stroke();
  }
}

/**
 * Packed contacts have no points: between sprites of like size, or else on the smaller.
 * @param {Body} a
 * @param {Body} b
 * @returns {Vec}
 */
function guessPoint(a, b) {
  const share = a.figure.reach ** 2 / (a.figure.reach ** 2 + b.figure.reach ** 2);
  return [a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share];
}
