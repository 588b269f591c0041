/** @import { Conversation } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { action, badgeText, setBadge } from "./controls.js";
import { find } from "./dom.js";
import { drawText, drawTime } from "./format.js";
import { drawAvatar, drawTitle } from "./player.js";
import { redrawOn } from "./redraw.js";

/**
 * The list of conversations.
 *
 * @param {Lobby} lobby
 */
export function mountWhispers({ conversations, chats, presence }) {
  const rows = new Rows(find("whispers", HTMLElement), drawRow);

  /** @param {Conversation & { key: string }} conversation */
  function drawRow({ channel, user, unread, last }) {
    const onclick = action(() => chats.openWhisper(user, channel));
    const prefix = last !== null && last.from?.id !== user.id && "You: ";
    const preview = el("span", { class: "note preview" }, prefix, last !== null && drawText(last));
    const button = el(
      "button",
      { class: "conversation", onclick },
      drawAvatar(user),
      el("span", { class: "grow lines" }, drawTitle(user), preview),
      last !== null && drawTime(last.ts),
      unread > 0 &&
        el(
          "span",
          { class: "badge", role: "img", "aria-label": `${unread} unread` },
          badgeText(unread),
        ),
    );
    return el("li", {}, button);
  }

  const more = find("more-whispers", HTMLButtonElement);
  more.onclick = action(() => conversations.loadMore());
  redrawOn([conversations, presence.changed], () => {
    more.hidden = !conversations.more;
    setBadge("whispers-badge", conversations.unread);
    rows.show(
      conversations.all.map((conversation) => ({
        ...conversation,
        user: presence.withLatestName(conversation.user),
        key: conversation.channel,
      })),
    );
  });
}
