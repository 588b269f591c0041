/** @import { Guild } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { patchChildren } from "../shared/patch.js";
import { setBadge } from "./controls.js";
import { find, icon, words } from "./dom.js";
import { askToFindPlayer } from "./find-player.js";
import { tint } from "./player.js";
import { redrawOn } from "./redraw.js";

/**
 * The heading and the buttons of the player's own guild.
 *
 * @param {Lobby} lobby
 */
export function mountGuild({ client, guilds, chats, moderation, seat }) {
  const notice = find("guild-notice", HTMLElement);
  const invite = find("guild-invite", HTMLElement);

  find("to-guild", HTMLElement).addEventListener("click", () => guilds.refresh());
  invite.onclick = () => askToFindPlayer({ client, moderation });
  find("guild-chat", HTMLElement).onclick = () =>
    chats.select(chats.all.find(({ kind }) => kind === "guild") ?? chats.selected);

  redrawOn([guilds.changed, seat], () => {
    const { own, members } = guilds;
    setBadge("guild-badge", guilds.applications.length);
    find("no-guild", HTMLElement).hidden = own !== null;
    find("own-guild", HTMLElement).hidden = own === null;
    if (!own) return;
    const online = members.filter((member) => member.online).length;
    patchChildren(find("guild-heading", HTMLElement), [
      drawEmblem(own),
      el(
        "div",
        { class: "grow lines" },
        el("h3", {}, words("name", own.name)),
        el("span", { class: "note" }, `${online} of ${own.members} online`),
      ),
    ]);
    notice.hidden = !own.notice;
    setText(notice, own.notice ?? "");
    invite.hidden = !guilds.isOfficer;
    find("guild-room", HTMLElement).hidden = seat.room !== null;
  });
}

/** @param {Pick<Guild, "id" | "tag">} guild */
export function drawEmblem({ id, tag }) {
  return tint(el("span", { class: "emblem" }, tag ? words("", tag) : icon("shield")), id);
}
