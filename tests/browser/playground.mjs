// A room with every kind of shape and sprite, joints, and overlaps. It is docs/viewer.png.

const TERRAIN = [
  "#..............................#",
  "#..............................#",
  "##............................##",
  "####.......................#####",
  "################################",
];

const dynamic = (id, shape, pos, more) => ({ id, type: "dynamic", shape, pos, ...more });

function pyramid() {
  return [0, 1, 2, 3, 4].flatMap((row) =>
    Array.from({ length: 5 - row }, (_, i) =>
      dynamic(100 + row * 10 + i, { box: [30, 30] }, [420 + row * 16 + i * 32, 505 - row * 30]),
    ),
  );
}

const beads = Array.from({ length: 6 }, (_, i) =>
  dynamic(31 + i, { circle: i === 5 ? 26 : 8 }, [500 + (i + 1) * 45, 70]),
);
const balls = Array.from({ length: 7 }, (_, i) =>
  dynamic(50 + i, { circle: 11 + (i % 3) * 3 }, [50 + i * 34, 190 - i * 14], { restitution: 0.3 }),
);
const star = Array.from({ length: 10 }, (_, i) =>
  [Math.sin, Math.cos].map((wave) => -wave((i * Math.PI) / 5) * (i % 2 ? 24 : 54)),
);
const cross = { compound: [{ box: [120, 14] }, { box: [120, 14], angle: Math.PI / 2 }] };

export const SPRITES = [
  { id: 1, type: "static", shape: { tiles: TERRAIN, size: [30, 30] }, pos: [0, 400] },
  {
    id: 2,
    type: "static",
    shape: {
      chain: [
        [20, 230],
        [120, 290],
        [230, 315],
        [300, 312],
      ],
    },
  },
  { id: 3, type: "static", shape: { rect: [640, 400, 150, 10] }, one_way: [0, -1] },
  { id: 4, shape: cross, pos: [250, 440], spin: 1 },
  { id: 5, shape: { box: [110, 90] }, pos: [700, 475], sensor: true },
  { id: 6, shape: { polygon: star }, pos: [790, 270], angle: 0.2 },
  { id: 7, shape: { circle: 42 }, pos: [845, 235], data: { name: "probe" } },
  { id: 8, shape: { box: [110, 70] }, pos: [150, 90], angle: -0.3, mask: 2, layer: 2 },
  {
    id: 9,
    shape: {
      polygon: [
        [0, -50],
        [50, 35],
        [-50, 35],
      ],
    },
    pos: [205, 110],
    mask: 2,
    layer: 2,
  },
  dynamic(
    10,
    {
      capsule: [
        [0, -14],
        [0, 14],
      ],
      radius: 13,
    },
    [720, 370],
    { fixed_angle: true },
  ),
  dynamic(
    11,
    {
      polygon: [
        [0, 0],
        [60, 0],
        [60, 18],
        [18, 18],
        [18, 50],
        [0, 50],
      ],
    },
    [660, 440],
  ),
  { id: 30, type: "static", shape: { circle: 8 }, pos: [500, 70] },
  ...beads,
  ...balls,
  ...pyramid(),
];

export const JOINTS = beads.map(({ id }) => ({ id, kind: "distance", a: id - 1, b: id }));
