// Ledge checks these itself, so players can talk to it directly and still cannot cheat.
import { SignJWT } from "jose";
import { ROOM } from "./rules.js";

const LIFETIME = "12h";

function sign(secret: string, claims: object): Promise<string> {
  return new SignJWT({ rooms: [ROOM], ...claims })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime(LIFETIME)
    .sign(new TextEncoder().encode(secret));
}

/** It can watch and query the room, and change nothing. */
export function spectatorToken(secret: string): Promise<string> {
  return sign(secret, {});
}

/** It can also send inputs as that player, and follow the log, which prediction needs. */
export function playerToken(secret: string, player: number): Promise<string> {
  return sign(secret, { ledge: { player }, allow: ["room.snapshot"] });
}
