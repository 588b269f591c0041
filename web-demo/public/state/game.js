// The made-up game whose lobby this is. The bots of `lobbyd dev --bots` play the same one.
/** @import { Room } from "../lobbyd.js" */

export const MAPS = ["Harbour", "Dunes", "Glacier", "Foundry"];

/** @type {Map<string, string>} Titles by bucket. */
export const MODES = new Map([
  ["casual", "Casual"],
  ["ranked", "Ranked"],
]);

/** @type {Map<string, { gte?: number, lte?: number }>} */
export const RATINGS = new Map([
  ["Under 1300", { lte: 1299 }],
  ["1300–1599", { gte: 1300, lte: 1599 }],
  ["1600 and up", { gte: 1600 }],
]);

const ADJECTIVES = ["Bold", "Brave", "Clever", "Jolly", "Lucky", "Nimble", "Sunny", "Swift"];
const ANIMALS = ["Badger", "Falcon", "Gecko", "Koala", "Lynx", "Panda", "Puffin", "Walrus"];

/** For a guest who types none. */
export function suggestName() {
  return [ADJECTIVES, ANIMALS].map((all) => all[Math.floor(Math.random() * all.length)]).join(" ");
}

/**
 * A room's `meta` is whatever its host chose.
 *
 * @param {{ meta?: Record<string, unknown> | null }} room
 */
export function settingsOf({ meta }) {
  return {
    map: typeof meta?.map === "string" ? meta.map : "",
    region: typeof meta?.region === "string" ? meta.region : "",
    rating: typeof meta?.rating === "number" ? Math.round(meta.rating) : null,
  };
}

/** @param {number} seats */
export function twoTeams(seats) {
  const red = Math.ceil(seats / 2);
  return { red, blue: seats - red };
}

/**
 * The queue that made this room, if one did.
 *
 * @param {{ bucket: string }} room
 */
export function queueOf({ bucket }) {
  return bucket.match(/^queue:(.+)/)?.[1];
}

/**
 * How a queue's match ended, which the game's backend leaves in the room's `data`. The host can
 * write there too, so it may have any shape.
 *
 * @param {Room | null} room
 */
export function resultOf(room) {
  const { match, winner, players } = Object(Object(room?.data).result);
  if (room?.state !== "waiting" || !queueOf(room) || !Array.isArray(players)) return null;
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : "");
  return {
    match: text(match),
    winner: text(winner),
    players: players.map(Object).map(({ id, name, team, role, points }) => ({
      id: text(id),
      name: text(name),
      team: text(team),
      role: text(role),
      points: typeof points === "number" ? points : 0,
    })),
  };
}
