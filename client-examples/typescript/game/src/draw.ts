// Draws a frame. Each function that draws a sprite has the origin and the axes at that sprite.
import type { Sprite, Vec } from "ledge-client";
import { FULL_HEALTH, layerOf, type Status, type Statuses } from "./rules.js";

type Context = CanvasRenderingContext2D;

export const BRICK_COLOUR = "#b4563f";
const INK = "#141826";

export interface Scene {
  sprites: Iterable<Sprite>;
  statuses: Statuses;
  selfId: number;
  /** The player's own aim, which is newer than the room's. */
  aim?: number;
  /** Where the server last had the player. */
  ghost?: Vec;
}

export function colourOf(id: number): string {
  return `hsl(${(id * 137.5) % 360} 80% 66%)`; // the golden angle keeps neighbours apart
}

function fill(context: Context, colour: string, box: number[], radius = 0): void {
  const [left = 0, top = 0, width = 0, height = 0] = box;
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(left, top, width, height, radius);
  context.fill();
}

function drawSky(context: Context, [width, height]: Vec): void {
  const sky = context.createLinearGradient(0, 0, 0, height);
  sky.addColorStop(0, "#151a33");
  sky.addColorStop(0.65, "#3a2f5c");
  sky.addColorStop(1, "#7a4a6b");
  context.fillStyle = sky;
  context.fillRect(0, 0, width, height);
  for (let star = 1; star < 70; star++)
    fill(context, "#ffffff55", [(star * 211.7) % width, (star * star * 7.3) % (height / 2), 2, 2]);
  for (const [colour, base, phase] of [
    ["#33294f", 0.6, 0],
    ["#262040", 0.76, 2],
  ] as const) {
    context.fillStyle = colour;
    context.beginPath();
    context.moveTo(0, height);
    for (let x = 0; x <= width; x += 16)
      context.lineTo(x, base * height + 34 * Math.sin(x / 110 + phase) + 14 * Math.sin(x / 43));
    context.lineTo(width, height);
    context.fill();
  }
}

function drawTiles(context: Context, { shape }: Sprite, isBrick: boolean): void {
  const { tiles = [], size: [width, height] = [0, 0] } = shape ?? {};
  tiles.forEach((line, row) => {
    for (let column = line.indexOf("#"); column >= 0; column = line.indexOf("#", column + 1)) {
      const [x, y] = [column * width, row * height];
      if (isBrick) {
        const course = height / 2;
        fill(context, "#6e3328", [x, y, width, height]);
        fill(context, BRICK_COLOUR, [x + 1, y + 1, width - 2, course - 2], 2);
        for (const left of [x, x + width / 2])
          fill(context, BRICK_COLOUR, [left + 1, y + course + 1, width / 2 - 2, course - 2], 2);
        continue;
      }
      fill(context, (row + column) % 2 ? "#39466b" : "#3d4b72", [x, y, width + 0.5, height + 0.5]);
      if (row > 0 && tiles[row - 1]?.[column] !== "#")
        fill(context, "#58b98a", [x, y, width + 0.5, 5]);
    }
  });
}

function drawScenery(context: Context, sprite: Sprite): void {
  const layer = layerOf(sprite);
  const { tiles, size, rect } = sprite.shape ?? {};
  const [x = 0, y = 0, width = (tiles?.[0]?.length ?? 0) * (size?.[0] ?? 0), height = 0] =
    rect ?? [];
  if (layer === "Planks") {
    for (const left of [x + 10, x + width - 16]) fill(context, "#7d5f35", [left, y, 6, 15], 2);
    fill(context, "#c99a5b", [x, y, width, 8], 3);
  } else if (layer === "Springs") {
    fill(context, "#8d9ab0", [x + 10, y, width - 20, height]);
    fill(context, "#ffd75e", [x, y - 2, width, 5], 2);
  } else if (layer === "Crates") {
    fill(context, "#d2a262", [x, y, width, height], 3);
    fill(context, "#96703e", [x + 4, y + 4, width - 8, height - 8]);
    Object.assign(context, { strokeStyle: "#d2a262", lineWidth: 3 });
    context.stroke(new Path2D(`M${x + 3} ${y + 3}l${width - 6} ${height - 6}`));
  } else {
    drawTiles(context, sprite, layer === "Bricks");
  }
}

function drawBullet(context: Context, { vel: [x, y] = [0, 0], group }: Sprite): void {
  context.rotate(Math.atan2(y, x));
  fill(context, colourOf(Number(group)), [-18, -2, 20, 4], 2);
  fill(context, "white", [-4, -3, 8, 6], 3);
}

function drawPlayer(context: Context, sprite: Sprite, status: Status, isSelf: boolean): void {
  const colour = colourOf(sprite.id);
  const look = 3 * Math.cos(status.aim);
  const isRunning = sprite.ground && Math.abs(sprite.vel?.[0] ?? 0) > 20;
  const stride = isRunning ? 4 * Math.sin((sprite.pos?.[0] ?? 0) / 7) : 0;
  for (const left of [-8 + stride, 2 - stride]) fill(context, colour, [left, 6, 6, 8], 2);
  fill(context, colour, [-10, -14, 20, 23], 7);
  fill(context, INK, [look - 7, -10, 14, 8], 4);
  for (const left of [-4, 2]) fill(context, "white", [1.4 * look + left, -8, 2.5, 4], 1);

  context.fillStyle = isSelf ? "white" : colour;
  context.font = `${isSelf ? "bold" : ""} 12px system-ui, sans-serif`;
  context.fillText(status.name, 0, -26);
  for (let pip = 0; pip < FULL_HEALTH; pip++) {
    const left = 7 * (pip - FULL_HEALTH / 2) + 0.5;
    fill(context, pip < status.health ? colour : "#00000066", [left, -21, 6, 3]);
  }
  context.translate(0, 2);
  context.rotate(status.aim);
  fill(context, "#dfe5ef", [3, -2.5, 15, 5], 2);
}

function isFixed(sprite: Sprite): boolean {
  return sprite.type === "static" && layerOf(sprite) !== "Bricks";
}

/** Makes the canvas hold a level of that size, and returns its context, in the level's units. */
export function fitCanvas(canvas: HTMLCanvasElement, size: Vec): Context {
  [canvas.width, canvas.height] = [size[0] * devicePixelRatio, size[1] * devicePixelRatio];
  const context = canvas.getContext("2d") as Context;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textAlign = "center";
  return context;
}

/** What never changes is drawn once, on a canvas behind the other. */
export function drawBackdrop(context: Context, size: Vec, sprites: Iterable<Sprite>): void {
  drawSky(context, size);
  for (const sprite of [...sprites].filter(isFixed)) {
    context.save();
    context.translate(...(sprite.pos ?? [0, 0]));
    drawScenery(context, sprite);
    context.restore();
  }
}

export function draw(context: Context, size: Vec, scene: Scene): void {
  context.clearRect(0, 0, ...size);
  const sprites = [...scene.sprites].filter((sprite) => !isFixed(sprite));
  for (const sprite of sprites.sort((a, b) => a.id - b.id)) {
    const status = scene.statuses[sprite.id];
    const isSelf = sprite.id === scene.selfId;
    context.save();
    context.translate(...(sprite.pos ?? [0, 0]));
    if (status) {
      const aim = (isSelf ? scene.aim : undefined) ?? status.aim;
      drawPlayer(context, sprite, { ...status, aim }, isSelf);
    } else if (sprite.fragile) {
      drawBullet(context, sprite);
    } else {
      context.rotate(sprite.angle ?? 0);
      drawScenery(context, sprite);
    }
    context.restore();
  }
  if (!scene.ghost) return;
  Object.assign(context, { strokeStyle: "#ffffff70", lineWidth: 1.5 });
  context.strokeRect(scene.ghost[0] - 10, scene.ghost[1] - 14, 20, 28);
}
