/** @import { GuildMember, GuildRequest } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions } from "./controls.js";
import { find, words } from "./dom.js";
import { moment } from "./format.js";
import { isMuted } from "./guild-powers.js";
import { joinOrAsk } from "./join-form.js";
import { drawAvatar, drawName } from "./player.js";
import { oncePerFrame, redrawOn } from "./redraw.js";

/**
 * The guild's open applications and invitations, then its members, those who are online first.
 *
 * @param {Lobby} lobby
 */
export function mountGuildRoster({ client, guilds, seat }) {
  const requests = new Rows(find("guild-requests", HTMLElement), drawRequest);
  const rows = new Rows(find("guild-members", HTMLElement), drawRow);

  /** @param {{ key: string, request: GuildRequest }} row */
  function drawRequest({ request: { kind, user } }) {
    const accept = () => guilds.refreshAfter(client.guild.accept({ user: user.id }));
    const decline = () => guilds.refreshAfter(client.guild.decline({ user: user.id }));
    const applied = kind === "application";
    const note = words("note", applied ? "Wants to join" : "Invited");
    return el(
      "li",
      {},
      drawAvatar(user),
      el("div", { class: "grow lines" }, drawName(user), note),
      drawActions(
        applied &&
          drawAction("Accept", accept, { class: "primary", "aria-label": `Accept ${user.name}` }),
        applied && drawAction("Decline", decline, { "aria-label": `Decline ${user.name}` }),
        !applied &&
          drawAction("Withdraw", decline, {
            "aria-label": `Withdraw the invitation to ${user.name}`,
          }),
      ),
    );
  }

  /** @param {GuildMember} member */
  function toRow(member) {
    const together = seat.room?.members.some(({ id }) => id === member.id) ?? false;
    const where =
      member.id === client.me?.id ? "You" : together ? "In your room" : whereabouts(member);
    return { key: member.id, member, where, muted: isMuted(member), seated: seat.room !== null };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ member, where, muted, seated }) {
    const { name, role, online, room } = member;
    const tags = [role !== "member" && role, muted && "muted"].map(
      (tag) => tag && el("span", { class: `tag ${tag}` }, tag),
    );
    return el(
      "li",
      {},
      drawAvatar(member, online ? "online" : "offline"),
      el(
        "div",
        { class: "grow lines" },
        drawName(member),
        el("p", { class: "note" }, ...tags, el("span", {}, where)),
      ),
      drawActions(
        room !== null &&
          !seated &&
          drawAction("Join", () => joinOrAsk(client, { room }), {
            "aria-label": `Join ${name}'s room`,
          }),
      ),
    );
  }

  function render() {
    const open = (guilds.isOfficer && guilds.requests.items) || [];
    requests.show(open.map((request) => ({ key: request.user.id, request })));
    rows.show([...guilds.members].sort((a, b) => Number(b.online) - Number(a.online)).map(toRow));
  }

  redrawOn([guilds.changed, seat], oncePerFrame(render));
}

/** @param {GuildMember} member */
function whereabouts({ online, room, last_seen }) {
  if (online) return room ? "In a room" : "Online";
  return last_seen ? `Last seen ${moment(last_seen)}` : "Offline";
}
