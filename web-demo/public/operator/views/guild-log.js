// The log on a guild's page.
/** @import { Api, Cursor } from "../api.js" */
/** @import { Child } from "../../shared/dom.js" */
/** @import { GuildLogEntry } from "../types.js" */
import { el } from "../../shared/dom.js";
import { path } from "../api.js";
import { DAY_MS, formatSpan } from "../parts/format.js";
import { relativeTime, userLink, written } from "../parts/labels.js";
import { pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

/** A mute without an end is stored as one of a century. */
const FOR_GOOD_MS = 36_000 * DAY_MS;
const ROLES = { leader: "the leader", officer: "an officer", member: "a member" };

/** @type {Record<string, (user: Node, entry: GuildLogEntry) => Child[]>} */
const SENTENCES = {
  created: () => ["The guild was created"],
  renamed: () => ["The guild was renamed"],
  updated: () => ["The settings were changed"],
  notice_set: () => ["The notice was changed"],
  invited: (user) => [user, " was invited"],
  declined: (user) => [user, " was turned down"],
  joined: (user) => [user, " joined"],
  left: (user) => [user, " left"],
  kicked: (user) => [user, " was kicked"],
  role_set: (user, { role }) => [user, ` became ${ROLES[role ?? "member"]}`],
  muted: (user, { ts, until }) => [user, ` was muted for ${lengthOf((until ?? Infinity) - ts)}`],
  unmuted: (user) => [user, " may speak again"],
  message_deleted: (user, entry) => [
    "A message",
    ...(entry.user ? [" by ", user] : []),
    " was deleted",
  ],
};

/** @param {number} ms */
const lengthOf = (ms) => (ms < FOR_GOOD_MS ? formatSpan(ms) : "good");

/**
 * @param {Api} api
 * @param {string} guild
 */
export function guildLogPanel(api, guild) {
  return pagedPanel({
    title: "Log",
    rows: table((/** @type {GuildLogEntry} */ { number }) => String(number), {
      Action: (entry) => [
        el("p", {}, ...sentence(entry)),
        entry.reason && el("p", { class: "quote" }, written(entry.reason)),
      ],
      // The backend, lobbyd itself and an erased player all come as null.
      By: ({ by }) => (by ? userLink(by) : el("span", { class: "faint" }, "No player")),
      When: ({ ts }) => relativeTime(ts),
    }),
    empty: el("p", { class: "faint padded" }, "Nothing yet."),
    async load(cursor) {
      /** @type {{ entries: GuildLogEntry[], next: Cursor }} */
      const page = await api.get(path`/guilds/${guild}/log`, { cursor, limit: 15 });
      return [page.entries, page.next];
    },
  });
}

/** @param {GuildLogEntry} entry */
function sentence(entry) {
  const user = entry.user ? el("b", {}, userLink(entry.user)) : el("span", {}, "An erased player");
  return SENTENCES[entry.action]?.(user, entry) ?? [entry.action];
}
