/** @import { Channel, Entry } from "../client/channel.js" */
/** @import { Chats } from "../client/chats.js" */
import { find, make, onSubmit, words } from "./dom.js";
import { Rows } from "./rows.js";
import { showError } from "./toast.js";

/** A reader this close to the end of the log stays at its end. */
const FOLLOW_WITHIN_PX = 40;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/**
 * The chat panel: a tab for each channel, the log and the message box.
 *
 * @param {Chats} chats
 */
export function mountChat(chats) {
  const log = find("chat-log", HTMLElement);
  const input = find("chat-text", HTMLInputElement);
  const tabs = new Rows(find("chat-tabs", HTMLElement), drawTab);
  const entries = new Rows(find("messages", HTMLElement), drawEntry);
  const unsent = new Rows(find("unsent", HTMLElement), drawUnsent);
  /** @type {WeakMap<Channel, Entry | undefined>} The last entry that was on show. */
  const seen = new WeakMap();
  let selected = chats.world;

  /** @param {{ key: string, pressed: boolean, unread: boolean }} tab */
  function drawTab({ key, pressed, unread }) {
    const onclick = () => {
      selected = chats.channels.get(key) ?? chats.world;
      render();
      log.scrollTop = log.scrollHeight;
    };
    const dot = unread && make("span", { className: "dot", role: "img", ariaLabel: "unread" });
    return make("li", {}, make("button", { onclick, ariaPressed: String(pressed) }, key, dot));
  }

  function render() {
    if (![...chats.channels.values()].includes(selected)) selected = chats.world;
    seen.set(selected, selected.entries.at(-1));
    tabs.show(
      [...chats.channels].map(([key, channel]) => ({
        key,
        pressed: channel === selected,
        unread: channel.entries.at(-1) !== seen.get(channel),
      })),
    );
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < FOLLOW_WITHIN_PX;
    entries.show(selected.entries);
    unsent.show(selected.unsent);
    if (following) log.scrollTop = log.scrollHeight;
  }

  onSubmit(find("chat-form", HTMLFormElement), () => {
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    selected.send(text).catch((error) => {
      input.value ||= text;
      showError(error);
    });
    log.scrollTop = log.scrollHeight;
  });

  chats.changed.listen(render);
  render();
}

/** @param {Entry} entry */
function drawEntry({ message, notice = "" }) {
  if (!message) return make("li", { className: "note" }, notice);
  const { from, text, ts } = message;
  return make(
    "li",
    {},
    make("time", { dateTime: new Date(ts).toISOString() }, clock.format(ts)),
    words("name", from?.name ?? "Server"),
    text === undefined ? words("note", "Message removed") : words("text", text),
  );
}

/** @param {{ key: number, text: string }} draft */
function drawUnsent({ text }) {
  return make("li", { className: "note" }, make("span", {}, "Sending…"), words("text", text));
}
