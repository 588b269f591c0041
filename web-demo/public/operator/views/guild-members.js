// The roster on a guild's page.
/** @import { Api, Cursor } from "../api.js" */
/** @import { GuildMember, GuildRole } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { path } from "../api.js";
import { actions } from "../parts/form.js";
import { aside, code, relativeTime, roomLink, tag, userLink } from "../parts/labels.js";
import { pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { askToHandOver, askToKick } from "./guild-actions.js";

/** @typedef {GuildMember & { muted: boolean }} MemberRow */

const ROLES = { leader: "Leader", officer: "Officer", member: "Member" };

/** @param {GuildRole} role */
export const drawRole = (role) => tag(ROLES[role], role === "member" ? "" : "accent");

/**
 * @param {Api} api
 * @param {string} guild
 * @param {() => Promise<void>} onChange
 */
export function membersPanel(api, guild, onChange) {
  return pagedPanel({
    title: "Members",
    rows: table((/** @type {MemberRow} */ { id }) => id, {
      Member: (member) => [el("b", {}, userLink(member)), aside(code(member.id))],
      Role: ({ role, muted }) =>
        el("div", { class: "tags" }, drawRole(role), muted && tag("Muted", "warn")),
      State: drawPresence,
      Joined: ({ joined }) => relativeTime(joined),
      Actions: (member) =>
        actions(
          member.role !== "leader" &&
            button(
              "Make leader",
              () => askToHandOver(api, guild, member).then(onChange),
              needs("moderate"),
            ),
          button("Kick", () => askToKick(api, guild, member).then(onChange), {
            class: "harmful",
            ...needs("moderate"),
          }),
        ),
    }),
    empty: el("p", { class: "faint padded" }, "Nobody."),
    async load(cursor) {
      /** @type {{ members: GuildMember[], next: Cursor }} */
      const page = await api.get(path`/guilds/${guild}/members`, { cursor, limit: 25 });
      // A row is drawn again only when its data changes, so the data must say that a mute has ended.
      const rows = page.members.map((each) => ({
        ...each,
        muted: (each.muted_until ?? 0) > Date.now(),
      }));
      return [rows, page.next];
    },
  });
}

/** @param {GuildMember} member */
function drawPresence({ online, last_seen, room }) {
  if (!online) return [tag("Offline"), last_seen !== null && aside(relativeTime(last_seen))];
  return [tag("Online", "good"), room && aside(roomLink({ id: room, name: "In a room" }))];
}
