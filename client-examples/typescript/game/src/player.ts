// The browser's side. It asks the backend for a token, and from then on talks only to Ledge.
import {
  connectWebSocket,
  type EmittedEvent,
  openLocal,
  Predictor,
  type Room,
  type Sprite,
  SpriteMirror,
  type Vec,
} from "ledge-client/local";
import { Controls } from "./controls.js";
import { BRICK_COLOUR, colourOf, draw, drawBackdrop, fitCanvas } from "./draw.js";
import { delayedWebSocket } from "./latency.js";
import { layerOf, ROOM, type Statuses, type Ticket } from "./rules.js";
import { Sparks } from "./sparks.js";

const NAME_MAX_LETTERS = 16;
const PANEL_MS = 200;
const KILLS_SHOWN = 5;

function element<T extends HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

const canvas = element<HTMLCanvasElement>("#stage");
const latency = element<HTMLInputElement>("#latency");
const predicts = element<HTMLInputElement>("#predict");
const sparks = new Sparks();
let sprites: ReadonlyMap<number, Sprite> = new Map();
let statuses: Statuses = {};

async function fetchTicket(): Promise<Ticket> {
  const response = await fetch("/join", { method: "POST" });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Ticket;
}

function tileMap(name: string): { size: Vec; tiles: string[] } {
  const shape = [...sprites.values()].find((sprite) => layerOf(sprite) === name)?.shape;
  return { size: shape?.size ?? [0, 0], tiles: shape?.tiles ?? [] };
}

function showMessage({ name, data }: EmittedEvent): void {
  if (name === "hit") {
    const pos = sprites.get(data as number)?.pos;
    if (pos) sparks.burst(pos, colourOf(data as number), 18);
  } else if (name === "brick") {
    const [[column, row], { size }] = [data as Vec, tileMap("Bricks")];
    sparks.burst([(column + 0.5) * size[0], (row + 0.5) * size[1]], BRICK_COLOUR, 16);
  } else if (name === "kill") {
    const { by, victim } = data as { by: number; victim: number };
    const [kills, line] = [element("#kills"), document.createElement("li")];
    line.textContent = [by, victim].map((id) => statuses[id]?.name ?? "someone").join(" got ");
    kills.prepend(line);
    kills.children[KILLS_SHOWN]?.remove();
  }
}

function showPanel(predictor: Predictor, ticksAhead: number): void {
  const scores = element<HTMLTableElement>("table");
  const ranked = Object.entries(statuses).sort(([, a], [, b]) => (b?.score ?? 0) - (a?.score ?? 0));
  scores.replaceChildren();
  for (const [id, status] of ranked) {
    const row = scores.insertRow();
    row.style.color = colourOf(Number(id));
    for (const text of [status?.name, status?.score]) row.insertCell().textContent = String(text);
  }
  element("#added").textContent = `${latency.value} ms`;
  element("#timing").textContent =
    `Round trip ${Math.round(predictor.roundTripMs)} ms, ${ticksAhead} ticks ahead`;
}

/** Draws until the predictor stops. */
function animate(predictor: Predictor, selfId: number, served: SpriteMirror): void {
  sprites = predictor.update().sprites;
  const { size, tiles } = tileMap("Ground");
  const level: Vec = [size[0] * (tiles[0]?.length ?? 0), size[1] * tiles.length];
  drawBackdrop(fitCanvas(element("#backdrop"), level), level, sprites.values());
  const context = fitCanvas(canvas, level);
  const controls = new Controls(predictor, canvas, level[0]);
  let panelMs = -Infinity;
  let request = requestAnimationFrame(function drawFrame(nowMs) {
    const aim = controls.aim(sprites.get(selfId)?.pos);
    const frame = predictor.update();
    sprites = predicts.checked ? frame.sprites : served;
    statuses = (predictor.read("room.get", {}).data as { players: Statuses }).players;
    const ghost = latency.valueAsNumber > 0 ? served.get(selfId)?.pos : undefined;
    draw(context, level, { sprites: sprites.values(), statuses, selfId, aim, ghost });
    sparks.draw(context);
    if (nowMs - panelMs >= PANEL_MS) {
      panelMs = nowMs;
      showPanel(predictor, frame.tick - frame.confirmedTick);
    }
    request = requestAnimationFrame(drawFrame);
  });
  void predictor.stopped.then(() => cancelAnimationFrame(request));
}

/** The room as it looks without prediction. It is only for comparison: a game needs none. */
async function watchServer(room: Room): Promise<SpriteMirror> {
  const served = new SpriteMirror();
  room.on("sprites", (event) => served.apply(event));
  await room.call("subscribe", { topic: "sprites", packed: true, cells: true });
  return served;
}

const status = element("[role=status]");
try {
  const [{ id, token, httpPort }, local] = await Promise.all([fetchTicket(), openLocal()]);
  const WebSocket = delayedWebSocket(() => latency.valueAsNumber);
  const client = await connectWebSocket(`ws://${location.hostname}:${httpPort}`, {
    token,
    WebSocket,
  });
  const room = client.room(ROOM);
  const name = [...(new URLSearchParams(location.search).get("name") || "player")];
  await room.call("player.join");
  await room.call("input.send", { name: "name", args: name.slice(0, NAME_MAX_LETTERS).join("") });

  const predictor = await Predictor.start(room, local, {
    player: id,
    held: ["fire"],
    confirmedOnly: ["kill"],
    snapDistance: 100,
  });
  predictor.onMessage(showMessage);
  animate(predictor, id, await watchServer(room));
  status.textContent = "Playing.";
  throw await predictor.stopped;
} catch (error) {
  status.textContent = `Out of the game: ${(error as Error).message}. Reload to join.`;
}
