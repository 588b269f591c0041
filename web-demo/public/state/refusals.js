/** @import { ErrorReason } from "../lobbyd.js" */
import { LobbydError } from "../lobbyd.js";

/**
 * For a request that can be done without, or will be made again anyway.
 *
 * @param {unknown} error A refusal; anything else is a bug, and is thrown again.
 * @returns {undefined}
 */
export function ignoreRefusal(error) {
  if (!(error instanceof LobbydError)) throw error;
}

/**
 * @param {unknown} error
 * @param {LobbydError["code"]} code
 */
export function isRefusal(error, code) {
  return error instanceof LobbydError && error.code === code;
}

/**
 * @param {unknown} error
 * @param {ErrorReason} reason
 * @returns {error is LobbydError}
 */
export function hasReason(error, reason) {
  return error instanceof LobbydError && error.reason === reason;
}
