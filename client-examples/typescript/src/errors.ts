export const Code = {
  InvalidArgument: 3,
  NotFound: 5,
  AlreadyExists: 6,
  PermissionDenied: 7,
  LimitReached: 8,
  WrongState: 9,
  UnknownMethod: 12,
  Unavailable: 14,
  DamagedData: 15,
  Unauthenticated: 16,
} as const;

/** The server refused a call. Nothing changed, and the connection is still open. */
export class LedgeError extends Error {
  override name = "LedgeError";

  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** The connection has ended, so a call may or may not have taken effect. */
export class ConnectionError extends Error {
  override name = "ConnectionError";
}
