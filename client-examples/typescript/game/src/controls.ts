// Turns keys and the pointer into the script's inputs.
import type { Predictor, Vec } from "ledge-client/local";
import { angleBetween } from "./rules.js";

const ACTIONS: Record<string, "left" | "right" | "jump" | "drop"> = {
  KeyA: "left",
  ArrowLeft: "left",
  KeyD: "right",
  ArrowRight: "right",
  KeyW: "jump",
  ArrowUp: "jump",
  Space: "jump",
  KeyS: "drop",
  ArrowDown: "drop",
};

export class Controls {
  readonly #predictor: Predictor;
  readonly #keys = new Set<string>();
  #direction = 0;
  #pointer?: Vec;
  #muzzle?: Vec;
  #isFiring = false;

  constructor(predictor: Predictor, canvas: HTMLCanvasElement, levelWidth: number) {
    this.#predictor = predictor;
    onkeydown = onkeyup = (event) => this.#takeKey(event);
    onblur = () => {
      this.#keys.clear();
      this.#isFiring = false;
      this.#run();
    };
    canvas.onpointerdown =
      canvas.onpointermove =
      canvas.onpointerup =
        (event) => {
          const scale = levelWidth / canvas.clientWidth;
          this.#pointer = [event.offsetX * scale, event.offsetY * scale];
          if (event.type === "pointerup") this.#isFiring = false;
          if (event.type !== "pointerdown") return;
          canvas.setPointerCapture(event.pointerId);
          this.#isFiring = true;
          // A click can be over before the next frame.
          if (this.#muzzle) this.#send("fire", angleBetween(this.#muzzle, this.#pointer));
        };
  }

  /** Call it for each frame, with where the player is drawn. Returns the angle that it aims at. */
  aim(from: Vec | undefined): number | undefined {
    this.#muzzle = from;
    const angle = from && this.#pointer && angleBetween(from, this.#pointer);
    if (this.#isFiring && angle !== undefined) this.#predictor.hold("fire", angle);
    else this.#predictor.release("fire");
    return angle;
  }

  #takeKey(event: KeyboardEvent): void {
    const action = ACTIONS[event.code];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.repeat) return;
    if (event.type === "keyup") this.#keys.delete(action);
    else this.#keys.add(action);
    if (action === "left" || action === "right") this.#run();
    else if (event.type === "keydown") this.#send(action);
  }

  #run(): void {
    const direction = Number(this.#keys.has("right")) - Number(this.#keys.has("left"));
    if (direction !== this.#direction) this.#send("run", direction);
    this.#direction = direction;
  }

  /** It fails only when the connection has ended, which the page reports. */
  #send(name: string, args?: number): void {
    this.#predictor.send(name, args).catch(() => undefined);
  }
}
