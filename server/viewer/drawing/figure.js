// Shapes as canvas paths, in the sprite's own frame.
/** @import { Shape, Vec } from "../protocol.js" */

/**
 * @typedef {object} Figure
 * @property {Path2D} area What is solid. All its parts wind the same way, so overlaps stay filled.
 * @property {Path2D} outline
 * @property {Vec[]} corners Points whose bounds are the shape's.
 * @property {number} reach How far it extends from the sprite's position.
 * @property {boolean} isSolid False if any of it is lines only.
 */

/**
 * @param {Path2D} area
 * @param {Path2D} outline
 * @param {Vec[]} points
 * @param {{margin?: number, isSolid?: boolean}} options `margin` surrounds each point.
 * @returns {Figure}
 */
function figure(area, outline, points, { margin = 0, isSolid = true } = {}) {
  const reach = points.reduce((most, [x, y]) => Math.max(most, Math.hypot(x, y)), 0) + margin;
  const [left, top, right, bottom] = boundsOf(points, margin);
  /** @type {Vec[]} */
  const corners = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  return { area, outline, corners, reach, isSolid };
}

/**
 * @param {Vec[]} points
 * @returns {[left: number, top: number, right: number, bottom: number]}
 */
export function boundsOf(points, margin = 0) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  }
  return [left - margin, top - margin, right + margin, bottom + margin];
}

/**
 * Turns a point about the origin, then moves it.
 * @param {Vec} point
 * @param {{x: number, y: number, angle: number}} pose
 * @returns {Vec}
 */
export function place([x, y], pose) {
  const [cos, sin] = [Math.cos(pose.angle), Math.sin(pose.angle)];
  return [pose.x + x * cos - y * sin, pose.y + x * sin + y * cos];
}

/**
 * @param {Vec[]} points
 * @param {boolean} isClosed
 */
function pathThrough(points, isClosed) {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  if (isClosed) path.closePath();
  return path;
}

/** @param {number} radius */
function circle(radius) {
  const area = new Path2D();
  area.arc(0, 0, radius, 0, 2 * Math.PI);
  const outline = new Path2D(area);
  outline.lineTo(radius / 2, 0); // shows how it has turned
  return figure(area, outline, [[0, 0]], { margin: radius });
}

/**
 * All within `radius` of a segment or a convex polygon.
 * @param {Vec[]} points A polygon's wind from +x towards +y.
 * @param {number} radius
 */
function rounded(points, radius) {
  const path = new Path2D();
  // Points that repeat, exactly or nearly, give no direction.
  const corners = points.filter(([x, y], i) => {
    const [nextX, nextY] = points[(i + 1) % points.length];
    return Math.hypot(nextX - x, nextY - y) > radius / 1000;
  });
  const normals = corners.map(([x, y], i) => {
    const [nextX, nextY] = corners[(i + 1) % corners.length];
    return Math.atan2(x - nextX, nextY - y);
  });
  corners.forEach((corner, i) => {
    const before = normals[(i || corners.length) - 1];
    const turn = Math.acos(Math.cos(normals[i] - before));
    path.arc(...corner, radius, before, before + turn);
  });
  if (corners.length === 0) path.arc(...points[0], radius, 0, 2 * Math.PI);
  path.closePath();
  return figure(path, path, points, { margin: radius });
}

/**
 * @param {Vec[]} points
 * @param {number} radius
 */
function polygon(points, radius) {
  const twiceArea = points.reduce((sum, [x, y], i) => {
    const [nextX, nextY] = points[(i + 1) % points.length];
    return sum + x * nextY - nextX * y;
  }, 0);
  const ring = twiceArea < 0 ? [...points].reverse() : points;
  if (radius > 0) return rounded(ring, radius);
  const path = pathThrough(ring, true);
  return figure(path, path, points);
}

/**
 * @param {number[]} rect
 * @returns {Vec[]}
 */
function cornersOf([x, y, width, height]) {
  return [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
}

/**
 * Calls `visit` with the start and end of each run of indexes for which `holds` is true.
 * @param {number} count
 * @param {(index: number) => boolean} holds
 * @param {(start: number, end: number) => void} visit
 */
function forEachRun(count, holds, visit) {
  for (let end = 0; end < count; end++) {
    const start = end;
    while (end < count && holds(end)) end++;
    if (end > start) visit(start, end);
  }
}

/**
 * @param {string[]} lines
 * @param {Vec} size
 */
function tiles(lines, [width, height]) {
  const rows = lines.map((line) => Array.from(line, (tile) => tile !== "." && tile !== " "));
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 0);
  /** @type {(row: number, column: number) => boolean} */
  const isSolid = (row, column) => rows[row]?.[column] ?? false;
  const area = new Path2D();
  const outline = new Path2D();
  for (let row = 0; row <= rows.length; row++) {
    const y = row * height;
    forEachRun(
      columns,
      (column) => isSolid(row, column),
      (start, end) => {
        area.rect(start * width, y, (end - start) * width, height);
        for (const x of [start * width, end * width]) {
          outline.moveTo(x, y);
          outline.lineTo(x, y + height);
        }
      },
    );
    forEachRun(
      columns,
      (column) => isSolid(row, column) !== isSolid(row - 1, column),
      (start, end) => {
        outline.moveTo(start * width, y);
        outline.lineTo(end * width, y);
      },
    );
  }
  return figure(area, outline, [
    [0, 0],
    [columns * width, rows.length * height],
  ]);
}

/** @param {Shape[]} shapes */
function compound(shapes) {
  const area = new Path2D();
  const outline = new Path2D();
  let isSolid = true;
  const corners = shapes.flatMap((shape) => {
    const { offset: [x, y] = [0, 0], angle = 0 } = shape;
    const part = figureOf(shape);
    const matrix = new DOMMatrix().translate(x, y).rotate((angle * 180) / Math.PI);
    area.addPath(part.area, matrix);
    outline.addPath(part.outline, matrix);
    isSolid &&= part.isSolid;
    return part.corners.map((corner) => place(corner, { x, y, angle }));
  });
  return figure(area, outline, corners, { isSolid });
}

/**
 * @param {Shape} shape
 * @returns {Figure}
 */
export function figureOf(shape) {
  const { box, radius = 0, size = [1, 1] } = shape;
  if (shape.circle) return circle(shape.circle);
  if (box) return polygon(cornersOf([-box[0] / 2, -box[1] / 2, ...box]), radius);
  if (shape.rect) return polygon(cornersOf(shape.rect), radius);
  if (shape.capsule) return rounded(shape.capsule, radius);
  if (shape.polygon) return polygon(shape.polygon, radius);
  if (shape.tiles) return tiles(shape.tiles, size);
  if (shape.compound) return compound(shape.compound);
  const points = shape.segment ?? shape.chain ?? [];
  return figure(new Path2D(), pathThrough(points, shape.loop ?? false), points, { isSolid: false });
}
