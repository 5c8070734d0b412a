// The page. Once it has loaded, only uploading a round needs the network.
/** @import { Vec } from "ledge-client/local" */
import { openLocal } from "ledge-client/local";
import { draw, VIEW } from "./draw.js";
import { HARDEST_PUTT, Round } from "./round.js";

/** Metres a second, for each metre that the pointer is dragged. */
const SPEED_PER_METRE = 4;
const SOFTEST_PUTT = 0.2;
/** A little under the limit, which rounding could otherwise pass. */
const TOP_SPEED = 0.999 * HARDEST_PUTT;
const LONGEST_FRAME_S = 0.25;

const element = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const [status, retry] = [element("[role=status]"), element("#retry")];
/** Finished rounds that the leaderboard has yet to judge. @type {Uint8Array[]} */
const unsent = [];

async function showScores() {
  /** @type {[string, number][]} */
  const scores = await (await fetch("/scores")).json();
  const table = /** @type {HTMLTableElement} */ (element("table"));
  table.replaceChildren();
  for (const score of scores) {
    const row = table.insertRow();
    for (const text of score) row.insertCell().textContent = String(text);
  }
}

/** Only the recording is sent. The score that comes back is the server's own count. */
async function upload() {
  const name = /** @type {HTMLInputElement} */ (element("#name")).value;
  retry.hidden = true;
  for (let recording; (recording = unsent.shift());) {
    try {
      const url = `/rounds?${new URLSearchParams({ name })}`;
      const response = await fetch(url, { method: "POST", body: recording.slice() });
      const { strokes, reason } = await response.json();
      status.textContent = response.ok ? `Verified: ${strokes} strokes.` : `Rejected: ${reason}.`;
    } catch {
      unsent.unshift(recording);
      retry.hidden = false;
      status.textContent = "The leaderboard is out of reach. The round is kept in this page.";
      return;
    }
  }
  await showScores().catch(() => undefined);
}

/** @param {PointerEvent} start @param {PointerEvent} now @returns {Vec} */
function velocityOf(start, now) {
  const perPixel = (SPEED_PER_METRE * VIEW.width) / canvas.clientWidth;
  const [x, y] = [(start.x - now.x) * perPixel, (start.y - now.y) * perPixel];
  const share = Math.min(1, TOP_SPEED / Math.hypot(x, y));
  return [x * share, y * share];
}

async function play() {
  const [local, level] = await Promise.all([openLocal(), fetch("/level"), showScores()]);
  const snapshot = new Uint8Array(await level.arrayBuffer());
  let round = new Round(local, snapshot);
  /** @type {PointerEvent | undefined} */
  let dragStart;
  /** @type {Vec | undefined} */
  let aim;

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    dragStart = event;
  };
  canvas.onpointermove = (event) => (aim = dragStart && velocityOf(dragStart, event));
  canvas.onpointerup = canvas.onpointercancel = ({ type }) => {
    const isPutt = type === "pointerup" && round.ball?.asleep;
    if (isPutt && aim && Math.hypot(...aim) >= SOFTEST_PUTT) {
      round.putt(aim);
      status.textContent = "Rolling…";
    }
    dragStart = aim = undefined;
  };
  element("#again").onclick = () => {
    if (!round.data.holed) round.close();
    round = new Round(local, snapshot);
  };
  retry.onclick = ononline = upload;

  let lastMs = performance.now();
  requestAnimationFrame(function drawFrame(nowMs) {
    const wasHoled = round.data.holed;
    round.advance(Math.min((nowMs - lastMs) / 1000, LONGEST_FRAME_S));
    lastMs = nowMs;
    draw(context, round.sprites, round.ball?.asleep ? aim : undefined);
    element("#strokes").textContent = String(round.data.strokes);
    if (round.ball?.asleep && status.textContent !== "Your putt.")
      status.textContent = "Your putt.";
    if (round.data.holed && !wasHoled) {
      status.textContent = "In the hole. Uploading…";
      unsent.push(round.close());
      void upload();
    }
    requestAnimationFrame(drawFrame);
  });
}

play().catch((error) => (status.textContent = `Could not start: ${error.message}`));
