/** @import { Entry } from "../client/channel.js" */
/** @import { Chat } from "../client/chats.js" */
/** @import { Client } from "../client/client.js" */
import { find, make, words } from "./dom.js";
import { drawText, drawTime } from "./format.js";
import { drawName } from "./player.js";
import { Rows } from "./rows.js";

/** A reader this close to the end of the log stays at its end. */
const FOLLOW_WITHIN_PX = 40;
const SERVER = { id: "", name: "Server" };

/**
 * The selected chat's messages. A whisper counts as read once its end is on show.
 *
 * @param {Client} client
 */
export function mountChatLog({ chats, conversations }) {
  const log = find("chat-log", HTMLElement);
  const entries = new Rows(find("messages", HTMLElement), drawEntry);
  const unsent = new Rows(find("unsent", HTMLElement), drawUnsent);
  /** @type {Chat | undefined} */
  let shown;
  /** @type {string | null | undefined} The read marker as it was, if anything was unread. */
  let readBefore;
  let following = true;

  const isVisible = () => !document.hidden && log.clientHeight > 0;

  /** @param {Chat} chat */
  function firstUnread({ channel, partner }) {
    if (readBefore === undefined) return undefined;
    const read = channel.entries.findIndex(({ message }) => message?.cursor === readBefore);
    return channel.entries.slice(read + 1).find(({ message }) => message?.from?.id === partner?.id);
  }

  function render() {
    const { channel } = chats.selected;
    const conversation = conversations.get(channel.name);
    if (shown !== chats.selected) {
      shown = chats.selected;
      readBefore = conversation?.unread ? conversation.read : undefined;
      following = true;
    }
    const first = firstUnread(shown);
    entries.show(channel.entries.map((entry) => ({ ...entry, firstUnread: entry === first })));
    unsent.show(channel.unsent);
    if (!following || !isVisible()) return;
    log.scrollTop = log.scrollHeight;
    const last = channel.entries.filter(({ message }) => message).at(-1)?.message;
    if (last) conversations.markRead(channel.name, last.cursor);
  }

  let lastScrollTop = 0;
  log.onscroll = () => {
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < FOLLOW_WITHIN_PX;
    // Only scrolling up ends the following: the log also grows between a scroll and its event.
    const wasFollowing = following;
    following = atEnd || (following && log.scrollTop >= lastScrollTop);
    lastScrollTop = log.scrollTop;
    if (following && !wasFollowing) render();
  };
  log.onkeydown = (event) => stepThroughNames(log, event);
  find("chat-form", HTMLElement).addEventListener("submit", () => (following = true), true);

  // On a phone the log has no size until its part of the page is picked.
  new ResizeObserver(render).observe(log);
  document.addEventListener("visibilitychange", render);
  for (const { changed } of [chats, conversations]) changed.listen(render);
}

/**
 * The arrow keys reach the senders' names, so that Tab need not pass hundreds of them.
 *
 * @param {HTMLElement} log
 * @param {KeyboardEvent} event
 */
function stepThroughNames(log, event) {
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
  const names = [...log.querySelectorAll("button")];
  const index = names.findIndex((name) => name === event.target);
  const next = index < 0 ? names.at(-1) : names[index + (event.key === "ArrowUp" ? -1 : 1)];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** @param {Entry & { firstUnread: boolean }} entry */
function drawEntry({ message, notice = "", firstUnread }) {
  if (!message) return make("li", { className: "note" }, notice);
  const name = drawName(message.from ?? SERVER, message);
  name.tabIndex = -1;
  const divider = firstUnread && make("p", { className: "divider" }, "New");
  return make("li", {}, divider, drawTime(message.ts), name, drawText(message));
}

/** @param {{ key: number, text: string }} draft */
function drawUnsent({ text }) {
  return make("li", { className: "note" }, make("span", {}, "Sending…"), words("text", text));
}
