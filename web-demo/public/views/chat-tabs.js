/** @import { Chat } from "../state/chats.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { ask, labelled } from "./ask.js";
import { badgeText } from "./controls.js";
import { find, words } from "./dom.js";
import { channelTitle } from "./format.js";
import { askForSlowMode } from "./moderation-forms.js";
import { shortName } from "./player.js";
import { redrawOn } from "./redraw.js";

/** @type {Partial<Record<Chat["kind"], string>>} The chats that come and go by themselves. */
const FIXED_TITLES = {
  world: "World",
  notices: "Notices",
  room: "Room",
  team: "Team",
  party: "Party",
  guild: "Guild",
};

/**
 * A tab for each open chat, and the buttons that open, close and slow one.
 *
 * @param {Lobby} lobby
 */
export function mountChatTabs({ chats, conversations, moderation, outbox, presence }) {
  const tabs = new Rows(find("chat-tabs", HTMLElement), drawTab);
  const close = find("close-chat", HTMLButtonElement);
  const slow = find("slow-mode", HTMLButtonElement);

  /** @param {Chat} chat */
  function toTab(chat) {
    const { kind, channel } = chat;
    const partner =
      chat.partner &&
      presence.withLatestName(conversations.get(channel.name)?.user ?? chat.partner);
    return {
      key: channel.name,
      title: FIXED_TITLES[kind] ?? (partner ? shortName(partner) : channelTitle(channel.name)),
      kind,
      pressed: chat === chats.selected,
      unread: chat === chats.selected ? 0 : chats.unreadIn(chat),
      failed: outbox.lines.some((line) => line.channel === channel.name && line.failure),
    };
  }

  /** @param {ReturnType<typeof toTab>} tab */
  function drawTab({ key, title, kind, pressed, unread, failed }) {
    const onclick = () =>
      chats.select(chats.all.find(({ channel }) => channel.name === key) ?? chats.selected);
    const button = el(
      "button",
      { onclick, class: kind, "aria-pressed": String(pressed) },
      words("name", title),
      el("span", { class: "badge" }, badgeText(unread)),
      failed &&
        el("span", { class: "failed", role: "img", "aria-label": "has an unsent message" }, "!"),
    );
    return el("li", {}, button);
  }

  function render() {
    const { kind } = chats.selected;
    tabs.show(chats.all.filter(deservesTab).map(toTab));
    close.hidden = kind in FIXED_TITLES;
    slow.hidden = !moderation.allowed || kind === "whisper" || kind === "notices";
  }

  find("join-channel", HTMLElement).onclick = () => {
    const name = el("input", {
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

  redrawOn([chats.changed, outbox.changed, presence.changed], render);
  chats.opened.listen(({ channel }) => {
    render();
    tabs.elements.get(channel.name)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

/**
 * The operator's notices take no room until there is one.
 *
 * @param {Chat} chat
 */
function deservesTab({ kind, channel }) {
  return kind !== "notices" || channel.messages.length > 0;
}
