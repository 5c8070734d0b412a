// Generated from protocol/schema.json by protocol/generate_types.py. Do not edit.

/** [x, y] */
export type Vec = [number, number];

/** [x, y], where null keeps an axis as it is. */
export type PartialVec = [number | null, number | null];

/** [column, row] on a tile map */
export type Cell = [number, number];

/** [column, row, character] */
export type TileCell = [number, number, string];

/** [left, top, width, height] */
export type Rect = [number, number, number, number];

/** MessagePack bin; in JSON, {"$base64": text}. */
export type Bytes = Uint8Array;

/** [code, message] */
export type Failure = [number, string];

/** [method, args] */
export type Call = [string, unknown];

/** Exactly one kind of shape, with its options. */
export interface Shape {
  circle?: number;
  box?: Vec;
  rect?: Rect;
  segment?: Vec[];
  capsule?: Vec[];
  radius?: number;
  polygon?: Vec[];
  chain?: Vec[];
  loop?: boolean;
  tiles?: string[];
  size?: Vec;
  compound?: Shape[];
  density?: number;
  friction?: number;
  restitution?: number;
  offset?: Vec;
  angle?: number;
}

/** A shape somewhere in the world. */
export interface PlacedShape {
  shape: Shape;
  pos?: Vec;
  angle?: number;
}

/** How a walking sprite treats slopes and steps. */
export interface Walker {
  up?: Vec | false;
  max_slope?: number;
  step?: number;
  snap?: number;
  gravity?: boolean;
  max_rise?: number | false;
  max_fall?: number | false;
}

/** What a sensor does to the bodies in it. */
export interface ForceField {
  accel?: Vec;
  pull?: number;
  drag?: number;
  flow?: Vec;
  buoyancy?: number;
}

/** A sprite, or those of its fields that change. */
export interface Sprite {
  id: number;
  type?: "static" | "kinematic" | "dynamic";
  shape?: Shape;
  pos?: Vec;
  angle?: number;
  to?: Vec | false;
  to_angle?: number | false;
  vel?: Vec;
  spin?: number;
  walker?: Walker | boolean;
  sensor?: boolean;
  layer?: number;
  mask?: number;
  one_way?: Vec | false;
  density?: number;
  friction?: number;
  restitution?: number;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  damping?: any;
  spin_damping?: number;
  gravity_scale?: number;
  fixed_angle?: boolean;
  max_speed?: number | false;
  group?: number | false;
  ttl?: number | false;
  fragile?: boolean;
  rolling?: number | false;
  surface_speed?: number | false;
  field?: ForceField | false;
  drop?: boolean;
  cells?: TileCell[];
  data?: unknown;
  mass?: number;
  asleep?: boolean;
  crushed?: boolean;
  ground?: number | false;
}

/** A Sprite to send, whose vel may have a null axis. */
export interface SpritePatch {
  id: number;
  type?: "static" | "kinematic" | "dynamic";
  shape?: Shape;
  pos?: Vec;
  angle?: number;
  to?: Vec | false;
  to_angle?: number | false;
  vel?: PartialVec;
  spin?: number;
  walker?: Walker | boolean;
  sensor?: boolean;
  layer?: number;
  mask?: number;
  one_way?: Vec | false;
  density?: number;
  friction?: number;
  restitution?: number;
  damping?: number | Vec;
  spin_damping?: number;
  gravity_scale?: number;
  fixed_angle?: boolean;
  max_speed?: number | false;
  group?: number | false;
  ttl?: number | false;
  fragile?: boolean;
  rolling?: number | false;
  surface_speed?: number | false;
  field?: ForceField | false;
  drop?: boolean;
  data?: unknown;
  mass?: number;
  asleep?: boolean;
  crushed?: boolean;
  ground?: number | false;
}

/** Softens a joint. */
export interface Spring {
  hz: number;
  damping?: number;
  target?: number;
  max?: number;
}

/** The loads above which a joint breaks. */
export interface Strength {
  force?: number;
  torque?: number;
}

/** Drives a joint. */
export interface Motor {
  speed?: number;
  max: number;
}

/** How a joint holds its sprites. */
export type JointKind = "distance" | "revolute" | "prismatic" | "weld" | "wheel";

/** A joint, or those of its fields that change. */
export interface Joint {
  id: number;
  kind?: JointKind;
  a?: number;
  b?: number;
  anchor_a?: Vec;
  anchor_b?: Vec;
  axis?: Vec;
  length?: number;
  limits?: Vec | false;
  spring?: Spring | false;
  motor?: Motor | false;
  break?: Strength | false;
  collide?: boolean;
  force?: number;
  torque?: number;
  angle?: number;
  travel?: number;
}

/** Where a contact is in its life. */
export type Phase = "begin" | "stay" | "end";

/** Two sprites that meet. An end has only the first four fields. */
export interface Contact {
  tick: number;
  a: number;
  b: number;
  phase: Phase;
  mtv?: Vec;
  normal?: Vec;
  depth?: number;
  points?: Vec[];
  approx?: boolean;
  cell?: Cell;
  toi?: number;
  impulse?: number;
}

/** What a view shows. */
export type Topic =
  "contacts" | "sprites" | "clock" | "timer" | "message" | "print" | "players" | "log";

/** Where a ray or a moving shape first meets a sprite. */
export interface Hit {
  id: number;
  point: Vec;
  normal: Vec;
  cell?: Cell;
  fraction: number;
}

/** A sprite that a shape overlaps. */
export interface Overlap {
  id: number;
  mtv: Vec;
  normal: Vec;
  cell?: Cell;
  depth: number;
  approx?: boolean;
}

/** What a walker stands on. */
export interface Ground {
  id: number;
  normal: Vec;
  vel: Vec;
}

/** A method that is allowed, for some ids and fields only. */
export interface Rule {
  method: string;
  ids?: number[];
  fields?: string[];
}

/** A method that is allowed. */
export type Permission = string | Rule;

/** A recording, by its name on the server or by its bytes. */
export interface RecordingSource {
  name?: string;
  data?: Bytes;
}

/** A recording in the server's data folder. */
export interface RecordingFile {
  name: string;
  room: string;
  size: number;
  modified: number;
  open: boolean;
}

/** A room's clock state. */
export interface Clock {
  room: string;
  tick: number;
  time: number;
  paused: boolean;
  rate: number;
  scale: number;
  fps: number;
  frame_ms: number;
  step_ms: number;
  slipped_ms: number;
  rules: number;
  hash: string;
  fault: Failure | null;
  recording?: string | null;
  recording_error?: string;
  epoch?: number;
  epochs?: number[][];
  damage?: string;
  as?: string;
  full?: boolean;
}

/** Who the server is. */
export interface Hello {
  server: string;
  version: string;
  protocol: number;
  rules: number;
  limits: unknown;
  methods: string[];
}

/** The last finished tick. A call with late also has the tick that it waits for. */
export interface Done {
  tick: number;
  at?: number;
}

/** What a draining server still waits for. */
export interface Draining {
  open_rooms: number;
}

/** The open rooms. */
export interface Rooms {
  rooms: Clock[];
}

/** What a room holds beside its sprites and joints. */
export interface RoomState {
  tick: number;
  gravity: Vec;
  data: unknown;
  script: string | null;
  players: number[];
}

/** A room's whole state. */
export interface Snapshot {
  snapshot: Bytes;
  tick: number;
  hash: string;
}

/** How a room ended. */
export interface Closed {
  tick: number;
  hash?: string;
  recording?: string;
  recording_error?: string;
}

/** What is safely on disk. */
export interface Synced {
  tick: number;
  hash: string;
  recording: string;
}

/** Sprites in id order. If they were asked for packed, there is no `sprites`. */
export interface Sprites {
  tick: number;
  sprites: Sprite[];
  packed?: Bytes;
}

/** Joints in id order. */
export interface Joints {
  tick: number;
  joints: Joint[];
}

/** Where a walk ended. One that waits for a tick gives only tick, and perhaps at. */
export interface Walk {
  tick: number;
  at?: number;
  pos?: Vec;
  ground?: Ground | null;
  hits?: Hit[];
}

/** Nearest first. */
export interface Hits {
  tick?: number;
  hits: Hit[];
}

/** A record for each ray, in order. */
export interface PackedHits {
  packed: Bytes;
}

/** In id order. */
export interface Overlaps {
  tick?: number;
  hits: Overlap[];
}

/** In order. */
export interface Ids {
  tick?: number;
  ids: number[];
}

/** The contacts that will begin. */
export interface Prediction {
  tick?: number;
  contacts: Contact[];
}

/** Whether two shapes overlap, and how. */
export interface Collision {
  hit: boolean;
  mtv: Vec;
  normal: Vec;
  depth: number;
  points: Vec[];
  approx?: boolean;
}

/** The recordings on the server. */
export interface Recordings {
  recordings: RecordingFile[];
}

/** Some of a recording's bytes. */
export interface RecordingPart {
  data: Bytes;
  size: number;
}

/** What a second simulation of a recording found. */
export interface Verdict {
  ok: boolean;
  complete: boolean;
  ticks: number;
  start_hash?: string | null;
  hash?: string | null;
  first_bad_tick?: number | null;
  reason?: string | null;
  data?: unknown;
  calls?: unknown;
  contacts?: Contact[];
}

/** Contacts since the last event. */
export interface ContactsEvent {
  room: string;
  tick: number;
  as?: string;
  full?: boolean;
  contacts?: Contact[];
  packed?: Bytes;
}

/** Changes since the last event. */
export interface SpritesEvent {
  room: string;
  tick: number;
  as?: string;
  full?: boolean;
  sprites?: Sprite[];
  gone?: number[];
  removed?: number[];
  packed?: Bytes;
}

/** A timer has fired. */
export interface TimerEvent {
  room: string;
  tick: number;
  as?: string;
  name: string;
}

/** What room.emit sent. */
export interface EmittedEvent {
  room: string;
  tick: number;
  as?: string;
  name: string;
  data: unknown;
  index: number;
  to?: number;
}

/** A line that the script printed. */
export interface PrintEvent {
  room: string;
  tick: number;
  as?: string;
  text: string;
}

/** A snapshot if it is full; otherwise the calls that came before this tick. */
export interface LogEvent {
  room: string;
  tick: number;
  as?: string;
  full?: boolean;
  hash: string;
  snapshot?: Bytes;
  calls?: unknown[][];
}

/** A player has joined or left. */
export interface PlayersEvent {
  room: string;
  tick: number;
  as?: string;
  player: number;
  present: boolean;
}

/** A view has lost events; a full picture follows. */
export interface LaggedEvent {
  room: string;
  tick: number;
  as?: string;
  topic: Topic;
}

/** A sprite was stopped at the edge of the range. */
export interface EscapedEvent {
  room: string;
  tick: number;
  as?: string;
  id: number;
}

/** A joint passed its break, and is gone. */
export interface BrokenEvent {
  room: string;
  tick: number;
  as?: string;
  id: number;
  a: number;
  b: number;
}

/** The room has closed. */
export interface ClosedEvent {
  room: string;
  tick: number;
  as?: string;
}

/** A call with nobody to answer has failed. */
export interface ErrorEvent {
  room?: string;
  tick?: number;
  timer?: string;
  handler?: string;
  player?: number;
  topic?: string;
  as?: string;
  method: string | null;
  code: number;
  message: string;
}

export interface Methods {
  /** Describes the server, and presents a token where one is needed. */
  "hello": {
    params: {
      token?: string;
    };
    result: Hello;
  };
  /** Tests two shapes against each other, with no room. */
  "collide": {
    params: {
      a: PlacedShape;
      b: PlacedShape;
      method?: "exact" | "box" | "circle";
    };
    result: Collision;
  };
  /** Takes no new rooms, and exits once the open ones are closed. */
  "server.drain": {
    params: Record<string, never>;
    result: Draining;
  };
  /** Opens a room: empty, from a snapshot, or from a recording. */
  "room.create": {
    params: {
      room: string;
      rate?: number;
      gravity?: Vec;
      sleep?: boolean;
      substeps?: number;
      rules?: number;
      snapshot?: Bytes;
      recording?: RecordingSource;
      tick?: number;
      epoch?: number;
      play?: boolean;
      paused?: boolean;
      history?: number;
      record?: boolean;
      ephemeral?: boolean;
    };
    result: Clock;
  };
  /** Changes a room's settings. */
  "room.set": {
    params: {
      room: string;
      gravity?: Vec;
      substeps?: number;
      data?: unknown;
      seed?: number;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Reads a room's own data, its script and its players. */
  "room.get": {
    params: {
      room: string;
    };
    result: RoomState;
  };
  /** Sends a message to the views of the topic message. */
  "room.emit": {
    params: {
      room: string;
      name: string;
      data?: unknown;
      to?: number;
    };
    result: Done;
  };
  /** Closes a room and seals its recording. */
  "room.close": {
    params: {
      room: string;
    };
    result: Closed;
  };
  /** Lists the open rooms. */
  "room.list": {
    params: Record<string, never>;
    result: Rooms;
  };
  /** Returns a room's whole state. */
  "room.snapshot": {
    params: {
      room: string;
    };
    result: Snapshot;
  };
  /** Replaces a room's state with a snapshot. */
  "room.restore": {
    params: {
      room: string;
      snapshot: Bytes;
      rules?: number;
    };
    result: Clock;
  };
  /** Replaces a room's state with that of another room. */
  "room.copy": {
    params: {
      room: string;
      from: string;
    };
    result: Clock;
  };
  /** Answers once everything before it is on disk. */
  "room.sync": {
    params: {
      room: string;
    };
    result: Synced;
  };
  /** Returns the clock state. */
  "clock.get": {
    params: {
      room: string;
    };
    result: Clock;
  };
  /** Stops the ticks. */
  "clock.pause": {
    params: {
      room: string;
    };
    result: Clock;
  };
  /** Starts the ticks again. */
  "clock.resume": {
    params: {
      room: string;
    };
    result: Clock;
  };
  /** Runs ticks in a paused room. */
  "clock.step": {
    params: {
      room: string;
      ticks?: number;
      until?: number;
    };
    result: Clock;
  };
  /** Makes ticks come faster or slower. */
  "clock.scale": {
    params: {
      room: string;
      scale: number;
    };
    result: Clock;
  };
  /** Runs calls at a period in game time. */
  "timer.set": {
    params: {
      room: string;
      name: string;
      every?: number;
      hz?: number;
      times?: number;
      delay?: number;
      calls?: Call[];
    };
    result: Done;
  };
  /** Stops a timer. */
  "timer.remove": {
    params: {
      room: string;
      name: string;
    };
    result: Done;
  };
  /** Drops the waiting calls of one order, or all. */
  "waiting.clear": {
    params: {
      room: string;
      order?: number;
    };
    result: Done;
  };
  /** Creates sprites, or changes the fields given. */
  "sprite.set": {
    params: {
      room: string;
      sprites: (SpritePatch | Sprite)[];
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Returns sprites, or all of them. */
  "sprite.get": {
    params: {
      room: string;
      ids?: number[];
      packed?: boolean;
    };
    result: Sprites;
  };
  /** Removes sprites and their joints. */
  "sprite.remove": {
    params: {
      room: string;
      ids: number[];
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Moves many sprites, from packed records. */
  "sprite.move": {
    params: {
      room: string;
      packed: Bytes;
      teleport?: boolean;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Applies an impulse, a force or a torque to a dynamic sprite. */
  "sprite.push": {
    params: {
      room: string;
      id: number;
      impulse?: Vec;
      force?: Vec;
      torque?: number;
      point?: Vec;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Moves a walker now, sliding along what it meets. */
  "sprite.walk": {
    params: {
      room: string;
      id: number;
      by: Vec;
      drop?: boolean;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Walk;
  };
  /** Changes cells of a tile map. */
  "tiles.set": {
    params: {
      room: string;
      id: number;
      cells: TileCell[];
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Creates joints, or changes the fields given. */
  "joint.set": {
    params: {
      room: string;
      joints: Joint[];
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Returns joints, or all of them. */
  "joint.get": {
    params: {
      room: string;
      ids?: number[];
    };
    result: Joints;
  };
  /** Removes joints. */
  "joint.remove": {
    params: {
      room: string;
      ids: number[];
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Sets, replaces or removes a room's Lua script. */
  "script.set": {
    params: {
      room: string;
      source: string | false;
    };
    result: Done;
  };
  /** Runs one of the script's inputs for a player. */
  "input.send": {
    params: {
      room: string;
      player?: number;
      name: string;
      args?: unknown;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Adds a player to the room's list. */
  "player.join": {
    params: {
      room: string;
      player?: number;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Takes a player off the room's list. */
  "player.leave": {
    params: {
      room: string;
      player?: number;
      ban?: boolean;
      at?: number;
      order?: number;
      late?: "next";
    };
    result: Done;
  };
  /** Opens or replaces a view of a room. */
  "subscribe": {
    params: {
      room: string;
      topic: Topic;
      every?: number;
      hz?: number;
      as?: string;
      area?: Rect | false;
      follow?: number | false;
      range?: number;
      ids?: number[] | false;
      phases?: Phase[] | false;
      cells?: boolean;
      unmoved?: boolean;
      packed?: boolean;
    };
    result: Done;
  };
  /** Closes a view. */
  "unsubscribe": {
    params: {
      room: string;
      topic: Topic;
      as?: string;
    };
    result: Done;
  };
  /** Finds what a line meets. */
  "query.ray": {
    params: {
      room: string;
      from: Vec;
      to: Vec;
      all?: boolean;
      inside?: boolean;
      mask?: number;
      ignore?: number[];
      tick?: number;
    };
    result: Hits;
  };
  /** Finds the nearest hit of each of many rays. */
  "query.rays": {
    params: {
      room: string;
      packed: Bytes;
      mask?: number;
      ignore?: number[];
      tick?: number;
    };
    result: PackedHits;
  };
  /** Finds the sprites around a point. */
  "query.point": {
    params: {
      room: string;
      point: Vec;
      mask?: number;
      ignore?: number[];
      tick?: number;
    };
    result: Ids;
  };
  /** Finds the sprites that a shape overlaps. */
  "query.overlap": {
    params: {
      room: string;
      shape: Shape;
      pos?: Vec;
      angle?: number;
      mask?: number;
      ignore?: number[];
      tick?: number;
    };
    result: Overlaps;
  };
  /** Finds what a moving shape meets. */
  "query.sweep": {
    params: {
      room: string;
      shape: Shape;
      pos?: Vec;
      angle?: number;
      by: Vec;
      all?: boolean;
      inside?: boolean;
      mask?: number;
      ignore?: number[];
      tick?: number;
    };
    result: Hits;
  };
  /** Finds the contacts that will begin if no further call comes. */
  "query.predict": {
    params: {
      room: string;
      ticks: number;
      ids?: number[];
      mask?: number;
      ignore?: number[];
    };
    result: Prediction;
  };
  /** Lists the recordings in the server's data folder. */
  "recording.list": {
    params: Record<string, never>;
    result: Recordings;
  };
  /** Returns some of a recording's bytes. */
  "recording.read": {
    params: {
      name: string;
      offset?: number;
      length?: number;
    };
    result: RecordingPart;
  };
  /** Deletes a recording. */
  "recording.remove": {
    params: {
      name: string;
    };
    result: unknown;
  };
  /** Simulates a recording again and judges it. */
  "recording.verify": {
    params: {
      name?: string;
      data?: Bytes;
      start_hash?: string;
      start_snapshot?: Bytes;
      start_rules?: number;
      end_hash?: string;
      allow?: Permission[];
      contacts?: number[];
      max_ticks?: number;
    };
    result: Verdict;
  };
}

export interface Events {
  contacts: ContactsEvent;
  sprites: SpritesEvent;
  clock: Clock;
  timer: TimerEvent;
  message: EmittedEvent;
  print: PrintEvent;
  players: PlayersEvent;
  log: LogEvent;
  lagged: LaggedEvent;
  escaped: EscapedEvent;
  broken: BrokenEvent;
  closed: ClosedEvent;
  error: ErrorEvent;
}
