/** @import { User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { mountShowMore } from "./controls.js";
import { find, words } from "./dom.js";
import { channelTitle, drawTime, duration } from "./format.js";
import { drawName } from "./player.js";

/**
 * Besides its own fields, an entry has those that the action was given.
 *
 * @typedef {{ ts: number, by: User, action: string, unconfirmed?: boolean }
 *   & { user?: string, channel?: string, reason?: string, address?: boolean }
 *   & { subject?: User, between?: [User, User], message?: { from: User, text?: string } }
 *   & { duration_ms?: number, interval_ms?: number }} LogEntry
 */

/** @type {Record<string, string | undefined>} */
const DEEDS = {
  delete: "deleted a message",
  mute: "muted",
  unmute: "unmuted",
  ban: "banned",
  unban: "unbanned",
  slow: "set slow mode",
  resolve: "resolved a report",
  erase: "erased",
};
/** @type {Record<string, string | undefined>} */
const BEFORE_SUBJECT = { delete: " by", resolve: " about" };

/**
 * Who did what, newest first.
 *
 * @param {Lobby} lobby
 */
export function mountModerationLog({ moderation: { log } }) {
  const rows = new Rows(find("moderation-log", HTMLElement), drawRow);
  mountShowMore("more-log", log);
  log.changed.listen(() => {
    // An entry has no id of its own. Its place would not do: a new one moves it during a press.
    const entries = /** @type {LogEntry[]} */ (log.items ?? []);
    rows.show(entries.map((entry) => ({ key: JSON.stringify(entry), entry })));
  });
}

/** @param {{ key: string, entry: LogEntry }} row */
function drawRow({ entry }) {
  const { ts, by, action, user, channel, between, message, reason, duration_ms, interval_ms } =
    entry;
  const subject = entry.subject ?? (user ? { id: user, name: user } : undefined);
  const terms = [
    typeof interval_ms === "number" && `to ${interval_ms ? duration(interval_ms) : "off"}`,
    action === "mute" && !channel && "everywhere",
    duration_ms
      ? `for ${duration(duration_ms)}`
      : ["mute", "ban"].includes(action) && "until lifted",
    entry.address && "with their address",
    user && !entry.subject && action !== "erase" && "(an unknown id)",
    entry.unconfirmed && "(unconfirmed)",
  ].filter(Boolean);
  const deed = el(
    "p",
    {},
    words("name", by.name),
    ` ${DEEDS[action] ?? action}`,
    subject && `${BEFORE_SUBJECT[action] ?? ""} `,
    subject && drawName(subject),
    channel && ` in ${channelTitle(channel)}`,
    ...(between ? [" between ", drawName(between[0]), " and ", drawName(between[1])] : []),
    ` ${terms.join(" ")}`,
  );
  return el(
    "li",
    {},
    el(
      "div",
      { class: "grow lines" },
      deed,
      message?.text && el("blockquote", {}, words("text", message.text)),
      reason && words("note", reason),
    ),
    drawTime(ts),
  );
}
