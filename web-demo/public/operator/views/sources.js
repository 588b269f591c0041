// What the page calls each source of a ledger entry.

/** @type {Record<string, string>} */
const NAMES = {
  backend: "Backend",
  checkin: "Check-ins",
  quest: "Quests",
  shop: "Shop",
  draw: "Draws",
  code: "Codes",
  mail: "Mail",
  trade: "Trades",
  match: "Matches",
  season: "Seasons",
  link: "Linked accounts",
  discard: "Discarded on linking",
};

/** @param {string} source A newer node may know more of them. */
export const sourceName = (source) => NAMES[source] ?? source;
