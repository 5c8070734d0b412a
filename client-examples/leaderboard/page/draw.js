// The course from above. The canvas shows this part of it, in metres.
/** @import { Sprite, Vec } from "ledge-client/local" */
import { BALL, FENCE, HARDEST_PUTT, HOLE, POND, WALL } from "./round.js";

export const VIEW = { left: -1.2, top: -2.2, width: 8.4 };
const WOOD = "#b5854c";
const AIM_LENGTH = 1.6;

/** @param {CanvasRenderingContext2D} context @param {Sprite} sprite @param {string} colour */
function fillCircle(context, { pos = [0, 0], shape }, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(...pos, shape?.circle ?? 0, 0, 2 * Math.PI);
  context.fill();
}

/** @param {CanvasRenderingContext2D} context @param {Sprite} fence */
function drawGreen(context, { shape }) {
  const outline = new Path2D(`M${shape?.chain?.join("L")}Z`);
  Object.assign(context, { strokeStyle: WOOD, lineWidth: 0.3, fillStyle: "#3f9a4d" });
  context.stroke(outline);
  context.fill(outline);
  context.save();
  context.clip(outline);
  context.fillStyle = "#46a555";
  for (let x = -1; x < VIEW.width; x++) context.fillRect(x, VIEW.top, 0.5, VIEW.width);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Sprite} hole */
function drawHole(context, hole) {
  const [x, y] = hole.pos ?? [0, 0];
  fillCircle(context, hole, "#10200f");
  context.fillStyle = "#f3f3ea";
  context.fillRect(x - 0.015, y - 0.8, 0.03, 0.8);
  context.fillStyle = "#e8503f";
  context.fill(new Path2D(`M${x + 0.015} ${y - 0.8}l0.42 0.14l-0.42 0.14Z`));
}

/** @param {CanvasRenderingContext2D} context @param {Vec} from @param {Vec} velocity */
function drawAim(context, from, velocity) {
  const [x, y] = velocity.map((part) => (part / HARDEST_PUTT) * AIM_LENGTH);
  const hue = 60 * (1 - Math.hypot(...velocity) / HARDEST_PUTT);
  Object.assign(context, { strokeStyle: `hsl(${hue} 100% 72%)`, lineWidth: 0.06 });
  context.setLineDash([0, 0.13]);
  context.stroke(new Path2D(`M${from}l${x} ${y}`));
  context.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} context @param {Sprite[]} sprites @param {Vec} [aim] */
export function draw(context, sprites, aim) {
  const scale = context.canvas.width / VIEW.width;
  context.reset();
  context.scale(scale, scale);
  context.translate(-VIEW.left, -VIEW.top);
  context.lineCap = context.lineJoin = "round";
  for (const sprite of sprites) {
    const { id, pos: [x, y] = [0, 0], shape: { box: [width, height] = [0, 0] } = {} } = sprite;
    if (id === FENCE) drawGreen(context, sprite);
    if (id === POND) fillCircle(context, sprite, "#3d8fd1");
    if (id === HOLE) drawHole(context, sprite);
    context.fillStyle = WOOD;
    if (id === WALL) context.fillRect(x - width / 2, y - height / 2, width, height);
  }
  const ball = sprites.find(({ id }) => id === BALL);
  if (ball && aim) drawAim(context, ball.pos ?? [0, 0], aim);
  if (ball) fillCircle(context, ball, "white");
}
