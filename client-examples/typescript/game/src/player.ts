// The browser's side. It steers through Ledge directly, and asks the backend to shoot.
import { connectWebSocket, type Room, SpriteMirror, type Vec } from "ledge-client";
import { colourOf, draw } from "./draw.js";
import { type Player, playersAmong, ROOM, SPEED, type Ticket, towards } from "./rules.js";

const STEER_MS = 50;
const DIRECTIONS: Record<string, Vec> = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const scores = document.querySelector("table") as HTMLTableElement;
const status = document.querySelector("[role=status]") as HTMLElement;
const sprites = new SpriteMirror();

function join(): Promise<Ticket> {
  const stream = new EventSource(`/join${location.search}`);
  return new Promise((resolve, reject) => {
    stream.onmessage = ({ data }) => resolve(JSON.parse(data));
    stream.onerror = () => {
      stream.close();
      reject(new Error("the arena is full, or has closed"));
    };
  });
}

function showScores(players: Player[]): void {
  scores.replaceChildren();
  for (const { id, data } of players.sort((a, b) => b.data.score - a.data.score)) {
    const row = scores.insertRow();
    row.style.color = colourOf(id);
    row.insertCell().textContent = data.name;
    row.insertCell().textContent = String(data.score);
  }
}

async function watch(room: Room, id: number): Promise<void> {
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  let frame = 0;
  const redraw = (event: { tick: number }): void => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      draw(context, [...sprites.values()], event.tick, id);
      canvas.dataset["tick"] = String(event.tick); // a shot says what its shooter saw
      showScores(playersAmong(sprites.values()));
    });
  };
  room.on("sprites", (event) => {
    sprites.apply(event);
    redraw(event);
  });
  // Ticks pass even when nothing moves.
  room.on("clock", redraw);
  await room.call("subscribe", { topic: "sprites", packed: true });
  await room.call("subscribe", { topic: "clock" });
}

/** Gives a function that stops it. */
function steer(room: Room, id: number): () => void {
  const held = new Set<Vec>();
  onkeydown = onkeyup = ({ code, type }) => {
    const direction = DIRECTIONS[code];
    if (direction && type === "keydown") held.add(direction);
    else if (direction) held.delete(direction);
    return !direction; // arrows must not scroll the page
  };
  onblur = () => held.clear();
  // Walls and crates change the velocity, so it is said again and again.
  const timer = setInterval(() => {
    const sum = [...held].reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0]);
    room.notify("sprite.set", { sprites: [{ id, vel: towards([0, 0], sum, SPEED) }] });
  }, STEER_MS);
  return () => clearInterval(timer);
}

function shoot(token: string, event: PointerEvent): void {
  const scale = canvas.width / canvas.clientWidth;
  const [x, y] = [event.offsetX * scale, event.offsetY * scale];
  const query = `x=${x}&y=${y}&tick=${canvas.dataset["tick"]}`;
  void fetch(`/shoot?${query}`, { method: "POST", headers: { Authorization: `Bearer ${token}` } });
}

try {
  const { id, token, httpPort } = await join();
  const client = await connectWebSocket(`ws://${location.hostname}:${httpPort}`, { token });
  await watch(client.room(ROOM), id);
  const stopSteering = steer(client.room(ROOM), id);
  canvas.onpointerdown = (event) => shoot(token, event);
  status.textContent = "Playing.";
  const reason = await client.closed;
  stopSteering();
  canvas.onpointerdown = null;
  throw reason;
} catch (error) {
  status.textContent = `Out of the game: ${(error as Error).message}. Reload to join.`;
}
