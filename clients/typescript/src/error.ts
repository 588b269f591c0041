import type { Failure } from "./wire.js";

/** The server's codes, and the library's own. */
export type LobbydErrorCode = Failure["code"] | "disconnected" | "closed" | "no_token";

/** A request that was refused or never answered. Branch on `code`. */
export class LobbydError extends Error {
  override readonly name = "LobbydError";

  constructor(
    readonly code: LobbydErrorCode,
    message: string,
    /** When it is worth trying again, where the server said so. */
    readonly retry_after_ms?: number,
  ) {
    super(message);
  }
}
