/** @import { Channel } from "../client/channel.js" */
/** @import { Chat } from "../client/chats.js" */
/** @import { Client } from "../client/client.js" */
import { ask, labelled } from "./ask.js";
import { badgeText } from "./controls.js";
import { find, make, words } from "./dom.js";
import { channelTitle } from "./format.js";
import { askForSlowMode } from "./moderation-forms.js";
import { Rows } from "./rows.js";

/** @type {Partial<Record<Chat["kind"], string>>} The chats that come and go by themselves. */
const FIXED_TITLES = { world: "World", room: "Room", team: "Team" };

/**
 * A tab for each open chat, and the buttons that open, close and slow one.
 *
 * @param {Client} client
 */
export function mountChatTabs({ connection, chats, conversations, moderation }) {
  const tabs = new Rows(find("chat-tabs", HTMLElement), drawTab);
  const close = find("close-chat", HTMLButtonElement);
  const slow = find("slow-mode", HTMLButtonElement);
  /** @type {WeakMap<Channel, number | undefined>} The key of the last entry that was on show. */
  const seen = new WeakMap();

  /** @param {Chat} chat */
  function toTab(chat) {
    const { kind, channel, partner } = chat;
    return {
      key: channel.name,
      title: FIXED_TITLES[kind] ?? partner?.name ?? channelTitle(channel.name),
      kind,
      pressed: chat === chats.selected,
      unread: conversations.get(channel.name)?.unread ?? 0,
      active: !partner && channel.entries.at(-1)?.key !== seen.get(channel),
    };
  }

  /** @param {ReturnType<typeof toTab>} tab */
  function drawTab({ key, title, kind, pressed, unread, active }) {
    const onclick = () =>
      chats.select(chats.all.find(({ channel }) => channel.name === key) ?? chats.selected);
    const button = make(
      "button",
      { onclick, className: kind, ariaPressed: String(pressed) },
      words("title", title),
      make("span", { className: "badge" }, badgeText(unread)),
      active && make("span", { className: "dot", role: "img", ariaLabel: "unread" }),
    );
    return make("li", {}, button);
  }

  function render() {
    const { kind, channel } = chats.selected;
    seen.set(channel, channel.entries.at(-1)?.key);
    tabs.show(chats.all.map(toTab));
    close.hidden = kind in FIXED_TITLES;
    slow.hidden = !moderation.allowed || kind === "whisper";
  }

  find("join-channel", HTMLElement).onclick = () => {
    const name = make("input", {
      required: true,
      pattern: "[A-Za-z0-9_.:\\-]{1,64}",
      title: "Up to 64 of A to Z, digits and _ . : -",
      placeholder: "trade",
      autocomplete: "off",
      autocapitalize: "none",
    });
    ask({
      title: ["Join a public channel"],
      fields: [labelled("Channel name", name)],
      verb: "Join",
      act: () => chats.openPublic(`public:${name.value}`),
    });
  };
  close.onclick = () => {
    chats.close(chats.selected);
    find("chat-log", HTMLElement).focus();
  };
  slow.onclick = () => askForSlowMode(moderation, chats.selected.channel.name);

  for (const { changed } of [chats, conversations, connection]) changed.listen(render);
  render();
}
