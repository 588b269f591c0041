/** @import { Api, Cursor } from "../api.js" */
/** @import { LogEntry, View } from "../types.js" */
import { el } from "../parts/dom.js";
import { formatSpan } from "../parts/format.js";
import { aside, code, relativeTime, tag, userLink, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

/** @type {Record<string, Parameters<typeof tag>>} */
const ACTIONS = {
  delete: ["Deleted a message", "warn"],
  mute: ["Muted", "warn"],
  unmute: ["Lifted a mute", "good"],
  ban: ["Banned", "bad"],
  unban: ["Lifted a ban", "good"],
  slow: ["Set slow mode", "accent"],
  resolve: ["Resolved a report", "accent"],
  erase: ["Erased", "bad"],
};

/**
 * @param {Api} api
 * @returns {View}
 */
export function logView(api) {
  const { root, refresh } = pagedPanel({
    title: "What moderators did, newest first",
    rows: table((/** @type {LogEntry} */ entry) => JSON.stringify(entry), {
      Action: ({ action, unconfirmed }) =>
        el(
          "div",
          { class: "tags" },
          tag(...(ACTIONS[action] ?? [action])),
          unconfirmed && tag("Unconfirmed"),
        ),
      Subject: subject,
      Reason: ({ reason }) => reason && written(reason),
      By: ({ by }) => userLink(by),
      When: ({ ts }) => relativeTime(ts),
    }),
    empty: blank(
      "log",
      "Nothing yet",
      "Each mute, ban, deletion and resolved report is recorded here.",
    ),
    async load(cursor) {
      /** @type {{ entries: LogEntry[], next: Cursor }} */
      const page = await api.get("/mod/log", { cursor, limit: 25 });
      return [page.entries, page.next];
    },
  });
  return { root, refresh };
}

/** @param {LogEntry} entry */
function subject({ action, user, channel, report, duration_ms, interval_ms, address }) {
  const terms = [
    user && channel && `in ${channel}`,
    interval_ms === 0 && "ended",
    interval_ms && `one message per ${formatSpan(interval_ms)}`,
    duration_ms ? `for ${formatSpan(duration_ms)}` : ["mute", "ban"].includes(action) && "for good",
    address && "with their address",
  ].filter(Boolean);
  return [
    user ? userLink({ id: user }) : code(channel ?? report ?? ""),
    terms.length > 0 && aside(terms.join(", ")),
  ];
}
