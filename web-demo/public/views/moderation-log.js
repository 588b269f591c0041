/** @import { User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { mountShowMore } from "./controls.js";
import { find, make, words } from "./dom.js";
import { channelTitle, drawTime, duration } from "./format.js";
import { drawName } from "./player.js";
import { Rows } from "./rows.js";

/**
 * Besides its own fields, an entry has those that the action was given.
 *
 * @typedef {{ ts: number, by: User, action: string, unconfirmed?: boolean }
 *   & { user?: string, channel?: string, reason?: string, address?: boolean }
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

/**
 * Who did what, newest first.
 *
 * @param {Lobby} lobby
 */
export function mountModerationLog({ moderation: { log }, presence }) {
  const rows = new Rows(find("moderation-log", HTMLElement), drawRow);
  mountShowMore("more-log", log);
  log.changed.listen(() => {
    // An entry has no id of its own, and names its user by id alone.
    const entries = /** @type {LogEntry[]} */ (log.items ?? []).map((entry, key) => ({
      key,
      entry,
      name: presence.nameOf(entry.user ?? ""),
    }));
    rows.show(entries);
  });
}

/** @param {{ key: number, entry: LogEntry, name: string | undefined }} row */
function drawRow({ entry, name }) {
  const { ts, by, action, user, channel, reason, duration_ms, interval_ms } = entry;
  const terms = [
    channel && `in ${channelTitle(channel)}`,
    typeof interval_ms === "number" && `to ${interval_ms ? duration(interval_ms) : "off"}`,
    duration_ms && `for ${duration(duration_ms)}`,
    entry.address && "with their address",
    entry.unconfirmed && "(unconfirmed)",
  ].filter(Boolean);
  const deed = make(
    "p",
    {},
    words("name", by.name),
    ` ${DEEDS[action] ?? action} `,
    user ? drawName({ id: user, name: name ?? user }) : "",
    ` ${terms.join(" ")}`,
  );
  return make(
    "li",
    {},
    make("div", { className: "grow lines" }, deed, Boolean(reason) && words("note", reason ?? "")),
    drawTime(ts),
  );
}
