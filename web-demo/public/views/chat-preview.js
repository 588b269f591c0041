/** @import { Lobby } from "../state/lobby.js" */
import { patchChildren } from "../shared/patch.js";
import { find, words } from "./dom.js";
import { shortName } from "./player.js";
import { oncePerFrame, redrawOn } from "./redraw.js";

/**
 * The selected chat's latest line, which leads a phone to the chat.
 *
 * @param {Lobby} lobby
 */
export function mountChatPreview({ chats }) {
  function render() {
    const { messages } = chats.selected.channel;
    const { from, text } = messages.filter((one) => !one.hidden && !one.deleted).at(-1) ?? {};
    const line = text
      ? [words("name", from ? shortName(from) : "Server"), words("", ` ${text}`)]
      : [words("note", "It is quiet here")];
    patchChildren(find("chat-preview-line", HTMLElement), line);
  }

  find("chat-preview", HTMLElement).onclick = () => find("to-chat", HTMLElement).click();
  redrawOn([chats.changed], oncePerFrame(render));
}
