/** @import { Message } from "../lobbyd.js" */
/** @import { Chat } from "../state/chats.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { badgeText, drawAction } from "./controls.js";
import { find, icon } from "./dom.js";
import { drawText, drawTime } from "./format.js";
import { drawAvatar, drawName } from "./player.js";
import { oncePerFrame, redrawOn } from "./redraw.js";
import { Tail } from "./tail.js";
import { explain, showError } from "./toast.js";
import { unsentLines } from "./unsent.js";

const LOAD_WITHIN_PX = 80;
const SKIPPED_PAGE = 200;
const SERVER = { id: "", name: "Server" };
const GAP = "Some earlier messages are no longer available.";

/**
 * @typedef {{ key: string, notice: string }
 *   | { key: string, skippedBefore: string }
 *   | { key: string, message: Message, firstUnread: boolean, missed: boolean }} Line
 */

/**
 * The selected chat's messages, which count as read once their end is on show.
 *
 * @param {Lobby} lobby
 */
export function mountChatLog(lobby) {
  const { chats, conversations, outage, outbox } = lobby;
  const log = find("chat-log", HTMLElement);
  const earlier = find("earlier", HTMLButtonElement);
  const toLatest = find("to-latest", HTMLButtonElement);
  const lines = new Rows(find("messages", HTMLElement), (/** @type {Line} */ line) =>
    "skippedBefore" in line ? drawSkipped(line.skippedBefore) : drawLine(line),
  );
  const showUnsent = unsentLines(lobby);
  const renderSoon = oncePerFrame(render);
  const tail = new Tail(log, ".player", () => {
    if (!tail.following && log.scrollTop < LOAD_WITHIN_PX) loadEarlier();
    renderPlace();
  });
  /** @type {Chat | undefined} */
  let shown;
  /** @type {string | null | undefined} A whisper's read marker as it was, if any was unread. */
  let readBefore;
  let loading = false;

  async function loadEarlier() {
    if (loading || earlier.hidden) return;
    loading = true;
    tail.following = false;
    holdPlace();
    await chats.selected.channel.loadOlder().catch(showError);
    loading = false;
  }

  /** @param {string} before */
  function drawSkipped(before) {
    const load = () => chats.selected.channel.loadOlder(SKIPPED_PAGE, before);
    const button = drawAction("Show skipped messages", load, { class: "small" });
    return el("li", { class: "notice" }, button);
  }

  /** Tells the library which line is being read, so that new ones do not push it out. */
  function holdPlace() {
    if (tail.following) return shown?.channel.hold();
    if (log.clientHeight === 0) return;
    const { elements } = lines;
    const read = shown?.channel.messages.find(
      ({ cursor }) => (elements.get(cursor)?.offsetTop ?? -1) >= log.scrollTop,
    );
    if (read) shown?.channel.hold(read.cursor);
  }

  /** @param {Chat} chat */
  function firstUnread({ channel: { messages }, partner }) {
    if (readBefore === undefined) return undefined;
    const read = messages.findIndex(({ cursor }) => cursor === readBefore);
    return messages.slice(read + 1).find(({ from }) => from?.id === partner?.id);
  }

  /** @param {Chat} chat */
  function linesOf(chat) {
    const { messages, error } = chat.channel;
    const first = firstUnread(chat);
    /** @type {Line[]} */
    const all = [];
    for (const message of messages) {
      const key = message.cursor;
      if (message.gapBefore) all.push({ key: `gap ${key}`, notice: GAP });
      else if (message.skippedBefore && all.length > 0) {
        all.push({ key: `skipped ${key}`, skippedBefore: key });
      }
      const marks = { firstUnread: message === first, missed: outage.wasMissed(message) };
      all.push({ key, message, ...marks });
    }
    if (chat.endsInGap) all.push({ key: "gap", notice: GAP });
    if (error) all.push({ key: "error", notice: explain(error) });
    return all;
  }

  function render() {
    const chat = chats.selected;
    const { channel } = chat;
    if (shown !== chat) {
      const conversation = conversations.get(channel.name);
      shown?.channel.hold();
      shown = chat;
      readBefore = conversation?.unread ? conversation.read : undefined;
      tail.following = true;
    }
    const all = linesOf(chat);
    tail.update(() => {
      if (document.activeElement === earlier) log.focus();
      earlier.hidden = !channel.more || channel.messages.length === 0;
      lines.show(all);
      const count = all.length + showUnsent();
      find("chat-empty", HTMLElement).hidden = !channel.joined || count > 0;
    });
    renderPlace();
  }

  function renderPlace() {
    if (!shown) return;
    holdPlace();
    if (tail.following && tail.isVisible) chats.markRead(shown);
    const unread = chats.unreadIn(shown);
    const text = unread > 0 ? `${badgeText(unread)} new` : "Latest";
    toLatest.hidden = tail.following;
    if (toLatest.textContent !== text) toLatest.replaceChildren(icon("down"), text);
  }

  function followEnd() {
    tail.following = true;
    renderSoon();
  }

  earlier.onclick = loadEarlier;
  toLatest.onclick = () => {
    followEnd();
    log.focus();
  };
  find("chat-form", HTMLElement).addEventListener("submit", followEnd);

  // On a phone the log has no size until its part of the page is picked.
  new ResizeObserver(renderSoon).observe(log);
  document.addEventListener("visibilitychange", renderSoon);
  chats.opened.listen(render);
  redrawOn([chats.changed, outage.changed, outbox.changed], renderSoon);
}

/** @param {Exclude<Line, { skippedBefore: string }>} line */
function drawLine(line) {
  if ("notice" in line) return el("li", { class: "notice" }, line.notice);
  const { message, firstUnread, missed } = line;
  const sender = message.from ?? SERVER;
  const name = drawName(sender, message);
  name.tabIndex = -1;
  return el(
    "li",
    { class: missed ? "message missed" : "message" },
    firstUnread && el("p", { class: "divider" }, "New"),
    drawAvatar(sender),
    el(
      "div",
      { class: "byline" },
      name,
      drawTime(message.ts),
      missed && el("span", { class: "tag missed" }, "caught up"),
    ),
    drawText(message),
  );
}
