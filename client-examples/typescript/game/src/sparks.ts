// Particles. They are decoration, so they are no part of the room.
import type { Vec } from "ledge-client";

const LIFE_S = 0.55;
const GRAVITY = 700;
const SPEED = 220;

interface Spark {
  from: Vec;
  vel: Vec;
  colour: string;
  bornMs: number;
}

export class Sparks {
  #sparks: Spark[] = [];

  burst(from: Vec, colour: string, count: number): void {
    const bornMs = performance.now();
    this.#forgetOld(bornMs);
    for (let i = 0; i < count; i++) {
      const [angle, speed] = [2 * Math.PI * Math.random(), SPEED * Math.random()];
      const vel: Vec = [speed * Math.cos(angle), speed * Math.sin(angle) - SPEED / 3];
      this.#sparks.push({ from, vel, colour, bornMs });
    }
  }

  draw(context: CanvasRenderingContext2D): void {
    const nowMs = performance.now();
    this.#forgetOld(nowMs);
    for (const { from, vel, colour, bornMs } of this.#sparks) {
      const age = (nowMs - bornMs) / 1000;
      const size = 5 * (1 - age / LIFE_S);
      const [x, y] = [from[0] + vel[0] * age, from[1] + (vel[1] + (GRAVITY * age) / 2) * age];
      context.fillStyle = colour;
      context.fillRect(x - size / 2, y - size / 2, size, size);
    }
  }

  #forgetOld(nowMs: number): void {
    this.#sparks = this.#sparks.filter(({ bornMs }) => nowMs - bornMs < 1000 * LIFE_S);
  }
}
