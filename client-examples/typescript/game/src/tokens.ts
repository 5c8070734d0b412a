// Ledge checks these itself, so players can talk to it directly and still cannot cheat.
import { jwtVerify, SignJWT } from "jose";
import { ROOM } from "./rules.js";

const LIFETIME = "12h";

function keyOf(secret: string): Uint8Array {
  return new TextEncoder().encode(secret);
}

function sign(secret: string, claims: object): Promise<string> {
  return new SignJWT({ rooms: [ROOM], ...claims })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime(LIFETIME)
    .sign(keyOf(secret));
}

/** It can watch and query the room, and change nothing. */
export function spectatorToken(secret: string): Promise<string> {
  return sign(secret, { allow: [] });
}

/** It can also set the velocity of one sprite. */
export function playerToken(secret: string, id: number): Promise<string> {
  const steering = { method: "sprite.set", ids: [id], fields: ["vel"] };
  return sign(secret, { sub: String(id), allow: [steering] });
}

/** The same token tells the backend who is shooting. Nothing if it is not a player's. */
export async function playerOf(secret: string, token: string): Promise<number | undefined> {
  const verified = await jwtVerify(token, keyOf(secret), { algorithms: ["HS256"] }).catch(
    () => null,
  );
  return verified?.payload.sub ? Number(verified.payload.sub) : undefined;
}
