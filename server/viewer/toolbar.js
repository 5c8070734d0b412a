// The controls above and below the canvas, their keys, and the figures beside them.
/** @import { Viewer } from "./viewer.js" */
import { find, setNotice, setText } from "./dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];
const ZOOM_PER_KEY = 1.4;

const pause = find("pause", HTMLButtonElement);
const step = find("step", HTMLButtonElement);
const fit = find("fit", HTMLButtonElement);
const speed = find("speed", HTMLSelectElement);
const yUp = find("y-up", HTMLInputElement);
const showContacts = find("show-contacts", HTMLInputElement);
const scrubber = find("scrubber", HTMLInputElement);

/** @param {Viewer} viewer */
function isAtEnd({ playback, scene }) {
  return playback !== undefined && scene.clock?.tick === playback.lastTick;
}

/** @param {Viewer} viewer */
export function connectToolbar(viewer) {
  pause.onclick = async () => {
    if (isAtEnd(viewer)) await viewer.seek(viewer.playback?.firstTick ?? 0);
    await viewer.command(viewer.scene.clock?.paused ? "clock.resume" : "clock.pause");
  };
  step.onclick = async () => {
    if (!viewer.scene.clock?.paused) await viewer.command("clock.pause");
    await viewer.command("clock.step");
  };
  speed.onchange = () => viewer.command("clock.scale", { scale: Number(speed.value) });
  fit.onclick = () => viewer.fit();
  yUp.checked = viewer.camera.isYUp;
  yUp.onchange = () => viewer.setYUp(yUp.checked);
  showContacts.checked = true;
  showContacts.onchange = () => viewer.setShowsContacts(showContacts.checked);
  scrubber.oninput = () => viewer.seek(scrubber.valueAsNumber);
  addEventListener("keydown", (event) => pressKey(viewer, event));
  showSpeed(1);
}

/**
 * @param {Viewer} viewer
 * @param {KeyboardEvent} event
 */
function pressKey(viewer, event) {
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    " ": () => pause.click(),
    ".": () => step.click(),
    f: () => fit.click(),
    y: () => yUp.click(),
    "+": () => viewer.camera.zoomBy(ZOOM_PER_KEY),
    "-": () => viewer.camera.zoomBy(1 / ZOOM_PER_KEY),
    Escape: () => viewer.select(undefined),
  };
  const action = actions[event.key];
  const isTyping = document.activeElement?.matches("[type=search], dialog *, select");
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
  viewer.invalidate();
}

/** @param {number} scale Another client may have set one that is not on offer. */
function showSpeed(scale) {
  if (speed.dataset.scale === String(scale)) return;
  speed.dataset.scale = String(scale);
  const scales = [...new Set([...SPEEDS, scale])].sort((a, b) => a - b);
  speed.replaceChildren(...scales.map((each) => new Option(`${each}×`, String(each))));
  speed.value = String(scale);
}

/** @param {Viewer} viewer */
export function updateToolbar(viewer) {
  const { scene, playback, feed } = viewer;
  const { clock } = scene;
  find("transport", HTMLFieldSetElement).disabled = !clock || !feed;
  step.disabled = isAtEnd(viewer);
  setText("pause", clock?.paused ? "Play" : "Pause");
  setText("tick", clock ? String(clock.tick) : "–");
  setText("fps", clock?.fps.toFixed(1) ?? "–");
  setText("work", clock?.step_ms.toFixed(2) ?? "–");
  setText("hash", clock?.hash ?? "–");
  setText("sprite-count", clock ? String(scene.bodies.size) : "–");
  setText("contact-count", clock && showContacts.checked ? String(scene.contacts.size) : "–");
  const fault = isAtEnd(viewer) ? undefined : clock?.fault;
  setNotice("fault", fault ? `The room has stopped: ${fault[1]}` : "");
  if (clock) showSpeed(clock.scale);

  find("timeline", HTMLElement).hidden = !playback;
  if (!playback) return;
  const tick = viewer.soughtTick ?? clock?.tick ?? playback.firstTick;
  Object.assign(scrubber, { min: playback.firstTick, max: playback.lastTick, value: tick });
  setText("playing", playback.title);
  setText("position", `${tick} / ${playback.lastTick}`);
}
