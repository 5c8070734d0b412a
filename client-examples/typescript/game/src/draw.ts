import type { Sprite } from "ledge-client";
import { FULL_HEALTH, MAP, type Player, playersAmong, RADIUS, TILE } from "./rules.js";

const TRACER_TICKS = 14;

export function colourOf(id: number): string {
  return `hsl(${(id * 137.5) % 360} 80% 66%)`; // the golden angle keeps neighbours apart
}

function drawMap(context: CanvasRenderingContext2D): void {
  MAP.forEach((tiles, row) => {
    [...tiles].forEach((tile, column) => {
      const floor = (row + column) % 2 ? "#171c26" : "#191f2a";
      context.fillStyle = tile === "#" ? "#3a465c" : floor;
      context.fillRect(column * TILE, row * TILE, TILE, TILE);
    });
  });
}

function drawCrate(
  context: CanvasRenderingContext2D,
  { shape, pos = [0, 0], angle = 0 }: Sprite,
): void {
  if (!shape?.box) return;
  const [width, height] = shape.box;
  context.translate(...pos);
  context.rotate(angle);
  context.fillStyle = "#a07c48";
  context.fillRect(-width / 2, -height / 2, width, height);
  context.fillStyle = "#7d5f35";
  context.fillRect(-width / 3, -height / 3, width / 1.5, height / 1.5);
  context.resetTransform();
}

function drawTracer(
  context: CanvasRenderingContext2D,
  { id, data: { shot } }: Player,
  tick: number,
): void {
  if (!shot || tick - shot.tick >= TRACER_TICKS) return;
  context.globalAlpha = 1 - (tick - shot.tick) / TRACER_TICKS;
  context.strokeStyle = colourOf(id);
  context.beginPath();
  context.moveTo(...shot.from);
  context.lineTo(...shot.to);
  context.stroke();
  context.globalAlpha = 1;
}

function drawPlayer(
  context: CanvasRenderingContext2D,
  { id, pos: [x, y], data }: Player,
  isSelf: boolean,
): void {
  context.fillStyle = colourOf(id);
  context.strokeStyle = "white";
  context.beginPath();
  context.arc(x, y, RADIUS, 0, 2 * Math.PI);
  context.fill();
  if (isSelf) context.stroke();
  context.fillText(data.name, x, y - RADIUS - 7);
  const pip = (2 * RADIUS) / FULL_HEALTH;
  for (let i = 0; i < data.health; i++)
    context.fillRect(x - RADIUS + i * pip + 1, y + RADIUS + 5, pip - 2, 3);
}

export function draw(
  context: CanvasRenderingContext2D,
  sprites: Sprite[],
  tick: number,
  selfId: number,
): void {
  Object.assign(context, {
    lineWidth: 2.5,
    textAlign: "center",
    font: "12px system-ui, sans-serif",
  });
  drawMap(context);
  for (const sprite of sprites) drawCrate(context, sprite);
  const players = playersAmong(sprites);
  for (const player of players) drawTracer(context, player, tick);
  for (const player of players) drawPlayer(context, player, player.id === selfId);
}
