// Client-side prediction with rollback. Two local rooms mirror the server's:
//
//     confirmed   follows the log, and so is exact, and half a round trip old
//     predicted   is a copy of that, run on to the tick that an input sent now would reach
//
// The predicted room is kept for as long as the log agrees with it. Otherwise it is copied afresh
// from the confirmed one, given the player's calls that the log does not have yet, and run again.
import type { Params, Result, Room, RoomMethod } from "../client.js";
import { Code, LedgeError } from "../errors.js";
import type { LocalClient } from "../local.js";
import { SpriteMirror } from "../mirror.js";
import type { Clock, Done, EmittedEvent, ErrorEvent, LogEvent, Sprite } from "../types.js";
import { PredictionClock } from "./clock.js";
import { Follower, type LoggedCall } from "./follower.js";
import { HeldInputs } from "./held_inputs.js";
import { MessageFilter } from "./messages.js";
import { Smoother } from "./smoothing.js";

const PROBE_MS = 100;
/** No tick is a multiple of it, so the view tells only of pauses, resumes and changes of pace. */
const NEVER = Number.MAX_SAFE_INTEGER;
/** Frames at least this many ticks long each get a new tick if an input waits for one. */
const TICK_LONG_FRAME = 0.7;
const LEAST_FRACTION = 0.1;
const MAX_HURRY_TICKS = 3;
/** After a longer frame, held inputs are not sent for the ticks that are long past. */
const MAX_HELD_PER_FRAME = 4;

export interface PredictorOptions {
  /** Whose inputs these are. Leave it out to watch. */
  player?: number;
  /** The inputs that players `hold`. Each other player's last one is assumed to go on. */
  held?: readonly string[];
  /** Messages that must not be given on a guess, such as a kill. They wait for the server. */
  confirmedOnly?: readonly string[];
  /** What tells a message from others of its name, through rollbacks. By default, all its data. */
  identify?: (message: EmittedEvent) => unknown;
  /** Narrows a frame's sprites, which are most of its cost in a large room. */
  view?: Pick<Params<"subscribe">, "area" | "follow" | "range" | "ids">;
  /** The half-life of a correction: 50 by default, and 0 for no smoothing. */
  smoothingMs?: number;
  /** A sprite that moves further in one tick or correction jumps there. By default none does. */
  snapDistance?: number;
  /** The most that it runs ahead of the log: 60 by default. */
  maxTicksAhead?: number;
  /** The time in milliseconds. By default, `performance.now`. */
  now?: () => number;
}

export interface Frame {
  /** The last predicted tick, and the last that the server has confirmed. */
  tick: number;
  confirmedTick: number;
  /** To draw: `pos` and `angle` lie between the last two ticks, and are smoothed. */
  sprites: ReadonlyMap<number, Sprite>;
  /** Exactly as predicted for `tick`. It is valid until the next update. */
  predicted: ReadonlyMap<number, Sprite>;
}

/** The methods that can wait for a tick. */
export type TimedMethod = {
  [M in RoomMethod]: "late" extends keyof Params<M> ? M : never;
}[RoomMethod];
export type ReadMethod = Exclude<
  Extract<RoomMethod, `query.${string}` | `${string}.get`>,
  "clock.get"
>;
export type MessageListener = (message: EmittedEvent, isConfirmed: boolean) => void;

/** A call of the player's that the log has yet to show. */
interface OwnCall {
  method: TimedMethod;
  args: { at: number; order?: number; late: "next" };
  /** The server has it, so the next event of the log does too. */
  isAccepted: boolean;
}

let predictorCount = 0;

export class Predictor {
  /** Gives the reason once it has stopped, or undefined after `stop`. Never rejects. */
  readonly stopped: Promise<Error | undefined>;
  /** `resyncs` counts wrong hashes, and `lateInputs` the calls that missed their tick. */
  readonly stats = { rollbacks: 0, resyncs: 0, lateInputs: 0 };
  readonly #remote: Room;
  readonly #local: LocalClient;
  readonly #options: PredictorOptions;
  readonly #now: () => number;
  readonly #label = `predictor-${++predictorCount}`;
  readonly #room = `${this.#label}.predicted`;
  readonly #confirmed: Follower;
  readonly #clock = new PredictionClock();
  readonly #others: HeldInputs;
  readonly #smoother: Smoother;
  readonly #filter: MessageFilter;
  readonly #listeners = new Set<MessageListener>();
  readonly #stopListening: (() => void)[] = [];
  readonly #holding = new Map<string, unknown>();
  /** Of the predicted ticks that the log has not reached. */
  readonly #hashes = new Map<number, string>();
  #messages: Parameters<MessageListener>[] = [];
  #pending: OwnCall[] = [];
  #sprites = new SpriteMirror();
  #previous: ReadonlyMap<number, Sprite> = new Map();
  #tick = 0;
  /** The ticks that the last input, and the last held ones, were sent for. */
  #sentTick = 0;
  #heldTick = 0;
  #mustRollBack = true;
  #probedMs = -Infinity;
  #announceStop?: (reason?: Error) => void;

  /** `remote` is the server's room, whose token must allow `room.snapshot`. */
  static async start(
    remote: Room,
    local: LocalClient,
    options: PredictorOptions = {},
  ): Promise<Predictor> {
    const predictor = new Predictor(remote, local, options);
    try {
      await remote.call("subscribe", { topic: "clock", as: predictor.#label, every: NEVER });
      await Promise.all([predictor.#probe(), predictor.#subscribeToLog()]);
      if (!predictor.#announceStop) throw await predictor.stopped;
      predictor.#rollBack();
      predictor.#watch();
      return predictor;
    } catch (error) {
      predictor.stop();
      throw error;
    }
  }

  private constructor(remote: Room, local: LocalClient, options: PredictorOptions) {
    this.stopped = new Promise((resolve) => (this.#announceStop = resolve));
    this.#remote = remote;
    this.#local = local;
    this.#options = options;
    this.#now = options.now ?? (() => performance.now());
    this.#others = new HeldInputs(options.held ?? [], options.player);
    this.#filter = new MessageFilter(options.identify);
    this.#smoother = new Smoother(options.smoothingMs ?? 50, options.snapDistance ?? Infinity);
    this.#confirmed = new Follower(local, `${this.#label}.confirmed`);
    local.callNow("room.create", { room: this.#room, paused: true });
    for (const room of [this.#room, this.#confirmed.room]) {
      local.callNow("subscribe", { room, topic: "message" });
      this.#stopListening.push(local.room(room).on("message", (event) => this.#takeMessage(event)));
    }
    // An answer reaches its promise a microtask late. To keep their order, events wait as long.
    const inOrder =
      <E extends { as?: string }>(take: (event: E) => void) =>
      (event: E): void => {
        if (event.as === this.#label) queueMicrotask(() => this.#announceStop && take(event));
      };
    this.#stopListening.push(
      local.room(this.#room).on("sprites", (event) => this.#sprites.apply(event)),
      remote.on(
        "log",
        inOrder<LogEvent>((event) => this.#takeLog(event)),
      ),
      remote.on(
        "clock",
        inOrder<Clock>((event) => this.#takeClock(event)),
      ),
      remote.on("closed", () => this.#stop(new Error(`the room ${remote.name} has closed`))),
      remote.client.on("error", (event) => this.#takeError(event)),
    );
    for (const { closed } of [remote.client, local]) void closed.then((why) => this.#stop(why));
  }

  get roundTripMs(): number {
    return this.#clock.roundTripMs;
  }

  /** Sends an input for the next tick, and predicts it. Rejects if the server refuses it. */
  send(name: string, args?: unknown): Promise<Done> {
    return this.call("input.send", { player: this.#options.player, name, args });
  }

  /** Sends that input in every tick, until `release` or another `hold` of the same name. */
  hold(name: string, args?: unknown): void {
    this.#holding.set(name, args);
  }

  release(name: string): void {
    this.#holding.delete(name);
  }

  /** As `send`, for any call that can wait. */
  call<M extends TimedMethod>(
    method: M,
    args: Omit<Params<M>, "room" | "at" | "order" | "late">,
  ): Promise<Done> {
    const reachable = this.#clock.isRunning ? Math.ceil(this.#clock.target(this.#now())) : 0;
    this.#sentTick = Math.max(this.#sentTick, this.#heldTick, this.#tick + 1, reachable);
    return this.#callAt(this.#sentTick, method, args);
  }

  /** Reads or queries the predicted room. */
  read<M extends ReadMethod>(method: M, args: Omit<Params<M>, "room">): Result<M> {
    return this.#local.callNow(method as "room.get", { ...args, room: this.#room }) as Result<M>;
  }

  /** Gives each message once, as soon as it is predicted. Returns a function that stops it. */
  onMessage(listener: MessageListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Call it for each frame. After it has stopped, the frame stays as it was. */
  update(): Frame {
    const nowMs = this.#now();
    if (this.#announceStop) this.#advance(nowMs);
    const back = Math.max(0, Math.min(1, this.#tick - this.#clock.position));
    const frame = {
      tick: this.#tick,
      confirmedTick: this.#confirmed.tick,
      sprites: this.#smoother.blend(this.#previous, this.#sprites, back, nowMs),
      predicted: this.#sprites,
    };
    this.#giveMessages();
    return frame;
  }

  /** Ends its views and closes its local rooms. Both clients stay open. */
  stop(): void {
    this.#stop();
  }

  #stop(reason?: Error): void {
    if (!this.#announceStop) return;
    this.#announceStop(reason);
    this.#announceStop = undefined;
    for (const stopListening of this.#stopListening) stopListening();
    void Promise.allSettled([
      this.#remote.call("unsubscribe", { topic: "log", as: this.#label }),
      this.#remote.call("unsubscribe", { topic: "clock", as: this.#label }),
      this.#local.call("room.close", { room: this.#room }),
      this.#local.call("room.close", { room: this.#confirmed.room }),
    ]);
  }

  #subscribeToLog(): Promise<unknown> {
    return this.#remote.call("subscribe", { topic: "log", as: this.#label, packed: true });
  }

  async #probe(): Promise<void> {
    const sentMs = (this.#probedMs = this.#now());
    const { tick } = await this.#remote.call("clock.get");
    this.#clock.measure(sentMs, this.#now(), tick);
  }

  #takeClock({ tick, paused, rate, scale }: Clock): void {
    this.#clock.restart(this.#now(), tick, paused ? 0 : rate * scale);
  }

  /** Stops if the log's view has ended: by itself, by a ban, or because the token has expired. */
  #takeError({ room, topic, as, method, code, message }: ErrorEvent): void {
    const isBan = method === "subscribe" && !topic && code === Code.PermissionDenied;
    const hasExpired = method === "hello" && code === Code.Unauthenticated;
    if (hasExpired || (room === this.#remote.name && (isBan || as === this.#label)))
      this.#stop(new LedgeError(code, message));
  }

  #takeLog(event: LogEvent): void {
    const ownCount = this.#pending.filter((call) => call.isAccepted).length;
    this.#pending = this.#pending.filter((call) => !call.isAccepted);
    if (event.snapshot) return this.#takeSnapshot(event.snapshot);
    if (!this.#confirmed.isInStep) return;
    if (!this.#confirmed.step(event)) {
      this.stats.resyncs++;
      this.#messages = [];
      this.#subscribeToLog().catch((error: Error) => this.#stop(error));
      return;
    }
    const calls = (event.calls ?? []) as LoggedCall[];
    const hasLetGo = this.#others.observe(event.tick, calls);
    // The hash does not cover waiting calls, so any that is not the player's own is news.
    if (hasLetGo || calls.length !== ownCount || this.#hashes.get(event.tick) !== event.hash)
      this.#mustRollBack = true;
    this.#hashes.delete(event.tick);
    this.#filter.expire(event.tick);
    this.#giveMessages();
  }

  #takeSnapshot(snapshot: Uint8Array): void {
    const lastTick = this.#confirmed.tick;
    try {
      this.#confirmed.restore(snapshot);
    } catch (error) {
      return this.#stop(error as Error);
    }
    const { tick } = this.#confirmed;
    const hasRewound = tick < lastTick;
    if (hasRewound) this.#sentTick = this.#heldTick = 0;
    this.#filter.skipTo(hasRewound ? Infinity : tick);
    this.#others.clear();
    this.#mustRollBack = true;
  }

  #takeMessage(message: EmittedEvent): void {
    const { player, confirmedOnly = [] } = this.#options;
    const isConfirmed = message.room === this.#confirmed.room;
    if (message.to !== undefined && message.to !== player) return;
    const isNew = isConfirmed
      ? this.#filter.admitConfirmed(message)
      : !confirmedOnly.includes(message.name) && this.#filter.admitPredicted(message);
    if (isNew) this.#messages.push([{ ...message, room: this.#remote.name }, isConfirmed]);
  }

  /** Only when no tick is under way, since a listener may send inputs. */
  #giveMessages(): void {
    for (const message of this.#messages.splice(0))
      for (const listener of [...this.#listeners]) listener(...message);
  }

  #callAt(at: number, method: TimedMethod, given: object): Promise<Done> {
    const args = { ...given, at, order: this.#options.player, late: "next" as const };
    const call = { method, args, isAccepted: false };
    const answer = this.#remote.call(method as "room.set", args);
    this.#pending.push(call);
    this.#predictCall(method, args);
    answer.then(
      (done) => {
        call.isAccepted = true;
        if (done.at === at) return;
        args.at = done.at ?? at;
        this.stats.lateInputs++;
        this.#mustRollBack = true;
      },
      () => {
        this.#pending = this.#pending.filter((other) => other !== call);
        this.#mustRollBack = true;
      },
    );
    return answer;
  }

  #predictCall(method: TimedMethod, args: object): void {
    try {
      if (this.#announceStop)
        this.#local.callNow(method as "room.set", { ...args, room: this.#room });
    } catch (error) {
      // The server refuses it too, and its answer says why.
      if (!(error instanceof LedgeError)) throw error;
    }
  }

  #advance(nowMs: number): void {
    const clock = this.#clock;
    if (clock.isRunning && nowMs - this.#probedMs >= PROBE_MS) this.#probe().catch(() => undefined);
    const tick = this.#tickToShow(nowMs);
    const canRollBack = this.#confirmed.isInStep;
    const isStill = !clock.isRunning || tick === this.#confirmed.tick + this.#maxTicksAhead;
    // Between two ticks a rollback would gain nothing, so it waits for the next one.
    if (
      canRollBack &&
      (tick < this.#tick || (this.#mustRollBack && (tick > this.#tick || isStill)))
    )
      this.#replay(tick, nowMs);
    if (tick <= this.#tick) return;
    this.#runTo(tick - 1, tick);
    this.#previous = new Map(this.#sprites);
    this.#runTo(tick, tick);
  }

  get #maxTicksAhead(): number {
    return this.#options.maxTicksAhead ?? 60;
  }

  #tickToShow(nowMs: number): number {
    const clock = this.#clock;
    const confirmed = this.#confirmed.tick;
    if (!clock.isRunning) return (clock.position = confirmed);
    if (clock.advance(nowMs) >= TICK_LONG_FRAME) {
      // Bounded, or an input in every frame would run the clock at the display's rate.
      const wanted = Math.min(
        this.#sentTick - 1 + LEAST_FRACTION,
        clock.target(nowMs) + MAX_HURRY_TICKS,
      );
      clock.position = Math.max(clock.position, wanted);
    }
    const tick = Math.max(confirmed, Math.ceil(clock.position));
    return Math.min(tick, confirmed + this.#maxTicksAhead);
  }

  /** Predicts again as far as the tick on screen, but no further than `limit`. */
  #replay(limit: number, nowMs: number): void {
    const [shownTick, shown] = [this.#tick, this.#sprites];
    this.stats.rollbacks++;
    this.#local.callNow("unsubscribe", { room: this.#room, topic: "sprites" });
    this.#rollBack();
    this.#runTo(Math.min(shownTick, limit), limit);
    this.#watch();
    if (this.#tick === shownTick) this.#smoother.correct(shown, this.#sprites, nowMs);
    else this.#smoother.clear();
  }

  #rollBack(): void {
    this.#local.callNow("room.copy", { room: this.#room, from: this.#confirmed.room });
    this.#tick = this.#confirmed.tick;
    this.#mustRollBack = false;
    this.#hashes.clear();
    this.#filter.rollBack(this.#tick);
    for (const { method, args } of this.#pending) this.#predictCall(method, args);
  }

  #watch(): void {
    this.#previous = this.#sprites = new SpriteMirror();
    const view = { ...this.#options.view, topic: "sprites", cells: true } as const;
    this.#local.callNow("subscribe", { ...view, room: this.#room });
  }

  /** `frameTick` is where this frame will end. */
  #runTo(end: number, frameTick: number): void {
    while (this.#tick < end) {
      const tick = this.#tick + 1;
      if (tick > Math.max(this.#heldTick, frameTick - MAX_HELD_PER_FRAME)) this.#sendHeld(tick);
      for (const input of this.#others.guess(tick)) this.#predictCall("input.send", input);
      try {
        this.#hashes.set(tick, this.#local.callNow("clock.step", { room: this.#room }).hash);
      } catch (error) {
        if (!(error instanceof LedgeError)) throw error;
        // The guess has faulted. The server's room may not, so the next frame tries again.
        this.#mustRollBack = true;
        return;
      }
      this.#tick = tick;
    }
  }

  #sendHeld(tick: number): void {
    this.#heldTick = tick;
    for (const [name, args] of this.#holding)
      void this.#callAt(tick, "input.send", { player: this.#options.player, name, args });
  }
}
