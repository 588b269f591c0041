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

/** They need a database. */
export const ITEM_SETTINGS = `
  [items]
  gold = { tradable = true }
  potion = { max = 99, tradable = true }
  [checkins.daily]
  rewards = [{ gold = 100 }]
  [quests.slayer]
  event = "boss"
  count = 1
  reward = { gold = 50 }
  [shop.potion]
  cost = { gold = 30 }
  reward = { potion = 1 }
  [draws.chest]
  cost = { gold = 10 }
  prizes = [{ weight = 1, reward = { potion = 1 } }]`;

/** They need a database. */
export const GUILD_SETTINGS = `
  [guilds]
  enabled = true`;

export const NEARBY_SETTINGS = `
  [nearby]
  enabled = true`;

/** For a node that runs all of a README's examples. */
export const README_SETTINGS = [
  'database.url = "sqlite://lobbyd.db"',
  ARENA_SETTINGS,
  ITEM_SETTINGS,
  GUILD_SETTINGS,
  NEARBY_SETTINGS,
].join("");

/** What a README's example of guilds prints. */
export const FOUNDED = "Night Owls: Ana";

/** What a README's example of locations prints. */
export const SEARCHED = "Players within 5 km: 0";

/** What a README's example of items prints. */
export const SHOPPED = "Gold: 70, potions: 1";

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
