// The controls above and below the canvas, their keys, and the figures beside them.
/** @import { Viewer } from "../viewer.js" */
import { find, setNotice, setText } from "./dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];
const ZOOM_PER_KEY = 1.4;
const TAKES_TEXT = "[type=search], form *, select";
const TAKES_SPACE = `${TAKES_TEXT}, button, [type=checkbox]`;

const pause = find("pause", HTMLButtonElement);
const step = find("step", HTMLButtonElement);
const fit = find("fit", HTMLButtonElement);
const speed = find("speed", HTMLSelectElement);
const yUp = find("y-up", HTMLInputElement);
const showContacts = find("show-contacts", HTMLInputElement);
const scrubber = find("scrubber", HTMLInputElement);

/** @param {Viewer} viewer */
function isAtEnd({ playback, scene }) {
  return playback !== undefined && playback.positionOf(scene.clock) === playback.lastPosition;
}

/** @param {Viewer} viewer */
export function connectToolbar(viewer) {
  pause.onclick = async () => {
    if (isAtEnd(viewer)) await viewer.seek(0);
    await viewer.command(viewer.scene.clock?.paused ? "clock.resume" : "clock.pause");
  };
  step.onclick = async () => {
    if (!viewer.scene.clock?.paused) await viewer.command("clock.pause");
    await viewer.command("clock.step");
  };
  speed.onchange = async () => {
    await viewer.command("clock.scale", { scale: Number(speed.value) });
    // It may have been refused.
    speed.value = String(viewer.scene.clock?.scale ?? 1);
  };
  fit.onclick = () => viewer.fit();
  yUp.onchange = () => viewer.setYUp(yUp.checked);
  showContacts.checked = true;
  showContacts.onchange = () => viewer.setShowsContacts(showContacts.checked);
  scrubber.oninput = () => viewer.seek(scrubber.valueAsNumber);
  find("close-playback", HTMLButtonElement).onclick = () => viewer.openRoom(undefined);
  find("close-inspector", HTMLButtonElement).onclick = () => viewer.select(undefined);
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
  const isTaken = document.activeElement?.matches(event.key === " " ? TAKES_SPACE : TAKES_TEXT);
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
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
  const { scene, feed, camera } = viewer;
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
  yUp.checked = camera.isYUp;
  updateTimeline(viewer);
}

/** @param {Viewer} viewer */
function updateTimeline({ scene, playback, opening, isLocal }) {
  document.body.classList.toggle("local", isLocal);
  find("progress", HTMLElement).hidden = !opening && playback?.sought === undefined;
  setText("progress-text", opening ? `Opening ${opening.title}…` : "Seeking…");
  find("timeline", HTMLElement).hidden = !playback;
  const damage = playback?.damage;
  setNotice("damage", damage ? `This recording is damaged, and ends early: ${damage}` : "");
  if (!playback) return;
  const position = playback.sought ?? playback.positionOf(scene.clock);
  const { epoch, tick } = playback.locate(position);
  const { length } = playback.epochs;
  const part = length > 1 ? `, part ${epoch + 1} of ${length}` : "";
  Object.assign(scrubber, { max: playback.lastPosition, value: position });
  setText("playing", playback.title);
  setText("position", `${tick} / ${playback.epochs[epoch].lastTick}${part}`);
}
