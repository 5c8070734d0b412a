// The panel that shows the selected sprite.
/** @import { Joint, Sprite } from "../protocol.js" */
/** @import { Scene } from "../room/scene.js" */
import { find, make, setText } from "./dom.js";

const DIGITS = 6;
const DECIMALS_MIN = 3;
const VALUE_MAX_CHARS = 1100; // all of a sprite's data, but not a whole tile map
const CONTACTS_MAX = 20;

/** The rows on the page, which are rebuilt only when they change, so that text can be selected. */
let shown = "";

/** @param {number} value */
function round(value) {
  const isLarge = Math.abs(value) >= 10 ** (DIGITS - DECIMALS_MIN);
  return Number(isLarge ? value.toFixed(DECIMALS_MIN) : value.toPrecision(DIGITS));
}

/**
 * @param {unknown} value
 * @param {boolean} [isExact] For the client's own numbers, whose every digit may matter.
 */
function spell(value, isExact = false) {
  const text = JSON.stringify(value, (_, part) =>
    typeof part === "number" && !isExact ? round(part) : part,
  );
  return text.length > VALUE_MAX_CHARS ? `${text.slice(0, VALUE_MAX_CHARS)}…` : text;
}

/** @param {Joint} joint */
function describeJoint({ kind, a, b, force = 0, torque = 0 }) {
  return `${kind} ${a}–${b}, force ${spell(force)}, torque ${spell(torque)}`;
}

/**
 * @param {Sprite} sprite
 * @param {Scene} scene
 */
function rowsOf({ id, type, ...fields }, scene) {
  const contacts = [...scene.contacts.values()].filter(({ a, b }) => a === id || b === id);
  const joints = scene.joints.filter(({ a, b }) => a === id || b === id);
  return [
    ["type", String(type)],
    ...Object.entries(fields).map(([name, value]) => [name, spell(value, name === "data")]),
    ...contacts.slice(0, CONTACTS_MAX).map(({ a, b, mtv }) => [`mtv ${a}–${b}`, spell(mtv)]),
    ...joints.map((joint) => [`joint ${joint.id}`, describeJoint(joint)]),
  ];
}

/**
 * @param {Sprite | undefined} sprite
 * @param {Scene} scene
 */
export function inspect(sprite, scene) {
  find("inspector", HTMLElement).hidden = !sprite;
  if (!sprite) return;
  setText("inspected", `Sprite ${sprite.id}`);
  const rows = rowsOf(sprite, scene);
  if (JSON.stringify(rows) === shown) return;
  shown = JSON.stringify(rows);
  const cells = rows.flatMap(([name, value]) => [make("dt", name), make("dd", value)]);
  find("fields", HTMLElement).replaceChildren(...cells);
}
