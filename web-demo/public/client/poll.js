/** @import { Connection } from "./connection.js" */
import { ignoreRefusal } from "./link.js";

/**
 * Keeps up with something that has no event, by reading it on each new socket and then regularly.
 *
 * @param {Connection} connection
 * @param {number} intervalMs
 * @param {() => Promise<unknown>} read
 */
export function poll(connection, intervalMs, read) {
  // Reads must not pile up ahead of the player's own requests while Redis is away.
  let reading = false;
  async function readOnce() {
    if (reading) return;
    reading = true;
    try {
      await read().catch(ignoreRefusal);
    } finally {
      reading = false;
    }
  }
  connection.welcomed.listen(readOnce);
  setInterval(() => globalThis.document?.hidden || readOnce(), intervalMs);
}
