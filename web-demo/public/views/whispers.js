/** @import { Conversation } from "../../protocol.js" */
/** @import { Client } from "../client/client.js" */
import { badgeText, mountShowMore, setBadge } from "./controls.js";
import { find, make, words } from "./dom.js";
import { drawText, drawTime } from "./format.js";
import { drawAvatar } from "./player.js";
import { Rows } from "./rows.js";
import { showError } from "./toast.js";

/**
 * The list of conversations.
 *
 * @param {Client} client
 */
export function mountWhispers({ conversations, chats }) {
  const rows = new Rows(find("whispers", HTMLElement), drawRow);

  /** @param {Conversation & { key: string }} conversation */
  function drawRow({ channel, user, unread, last }) {
    const onclick = () => chats.openWhisper(user, channel).catch(showError);
    const prefix = last !== null && last.from?.id !== user.id && "You: ";
    const preview = make(
      "span",
      { className: "note preview" },
      prefix,
      last !== null && drawText(last),
    );
    const button = make(
      "button",
      { className: "conversation", onclick },
      drawAvatar(user),
      make("span", { className: "grow lines" }, words("name", user.name), preview),
      last !== null && drawTime(last.ts),
      unread > 0 &&
        make(
          "span",
          { className: "badge", role: "img", ariaLabel: `${unread} unread` },
          badgeText(unread),
        ),
    );
    return make("li", {}, button);
  }

  mountShowMore("more-whispers", conversations);
  conversations.failed.listen(showError);
  conversations.changed.listen(() => {
    setBadge("whispers-badge", conversations.unread);
    rows.show(
      conversations.all.map((conversation) => ({ ...conversation, key: conversation.channel })),
    );
  });
}
