// What the READMEs' examples take for granted.

export const ARENA = "arena";

export const ARENA_SETTINGS = `
  [ratings.${ARENA}]
  [queues.${ARENA}]
  teams = { red = 2, blue = 2 }
  roles = { tank = 1, support = 1 }
  regions = ["eu", "us"]
  max_latency_ms = 60000
  rating = "${ARENA}"
  backfill = true
  penalty_ms = [600000]
  servers = "${ARENA}"`;

/** The quoted URL of a region. */
export const REGION_URL = /"https:\/\/\w+\.example\.com\/ping"/g;

/** What a README's example of ranked play prints. */
export const WAITING = "Waiting at a rating of 1500";

/** @param {string} socketUrl A node's, which stands in for each region. */
export function regionUrl(socketUrl) {
  return new URL("/healthz", socketUrl.replace(/^ws/, "http")).href;
}

/**
 * An example that talks only to this node.
 *
 * @param {string} code
 * @param {string} socketUrl
 */
export function aimedAt(code, socketUrl) {
  return code
    .replace("ws://127.0.0.1:8080/ws", socketUrl)
    .replace(REGION_URL, `"${regionUrl(socketUrl)}"`);
}
