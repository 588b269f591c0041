// The made-up game whose lobby this is. The bots of `lobbyd dev --bots` play the same one.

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

/**
 * A room's `meta` is whatever its host chose.
 *
 * @param {{ meta?: Record<string, unknown> | null }} room
 */
export function settingsOf({ meta }) {
  return {
    map: typeof meta?.map === "string" ? meta.map : "",
    rating: typeof meta?.rating === "number" ? Math.round(meta.rating) : null,
  };
}

/** @param {number} seats */
export function twoTeams(seats) {
  const red = Math.ceil(seats / 2);
  return { red, blue: seats - red };
}
