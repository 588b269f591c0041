/** @import { Client } from "../lobbyd.js" */
import { ignoreRefusal } from "./refusals.js";

/**
 * Reads something that has no event: now, and again on each new socket.
 *
 * @param {Client} client
 * @param {() => Promise<unknown>} read
 * @returns A function that reads it once more.
 */
export function readWhenOnline(client, read) {
  // The library retries, so reads would pile up while Redis is away.
  let reading = false;
  // The read under way may be from before a change, so one more follows it.
  let wanted = false;
  async function readOnce() {
    if (client.state !== "online") return;
    wanted = true;
    if (reading) return;
    reading = true;
    try {
      while (wanted && client.state === "online") {
        wanted = false;
        await read().catch(ignoreRefusal);
      }
    } finally {
      reading = false;
    }
  }
  client.on("state", readOnce);
  // By then the caller's constructor has finished.
  queueMicrotask(readOnce);
  return readOnce;
}

/**
 * As `readWhenOnline`, and regularly while the page is on show.
 *
 * @param {Client} client
 * @param {number} intervalMs
 * @param {() => Promise<unknown>} read
 */
export function poll(client, intervalMs, read) {
  const readOnce = readWhenOnline(client, read);
  setInterval(() => document.hidden || readOnce(), intervalMs);
}
