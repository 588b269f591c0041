/** @import { Api } from "../api.js" */
/** @import { Message, View } from "../types.js" */
import { el } from "../../shared/dom.js";
import { onSubmit } from "../../shared/presses.js";
import { path } from "../api.js";
import { ask } from "../parts/ask.js";
import { actions, field, messageBox, segments } from "../parts/form.js";
import { aside, code, relativeTime, written } from "../parts/labels.js";
import { blank, pagedPanel, panel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
import { findPlayer } from "./moderate.js";

/**
 * @param {Api} api
 * @returns {View}
 */
export function noticeView(api) {
  const write = api.writer();
  const plain = { required: true, autocapitalize: "off", spellcheck: "false" };
  const pattern = "system:[A-Za-z0-9_.:\\-]{1,64}";
  const channel = el("input", { ...plain, value: "system:notices", pattern });
  const user = el("input", plain);
  const text = messageBox("Write the text of the notice.");
  const channelField = field("Channel", channel, "Any “system:” channel that the game joins.");
  const userField = field("User id", user, "It waits in their inbox, even while they are offline.");

  const recent = pagedPanel({
    title: "Latest in this channel",
    rows: list("notices", ({ cursor }) => cursor, drawNotice),
    empty: blank("notice", "No notices here yet"),
    async load() {
      if (!channel.validity.valid) return [[], null];
      /** @type {{ messages: Message[] }} */
      const page = await api.get(path`/channels/${channel.value}/messages`, { limit: 10 });
      return [page.messages.reverse(), null];
    },
  });
  channel.addEventListener("change", () => {
    recent.reset();
    recent.refresh();
  });

  const audience = segments(
    "Send to",
    [
      ["A system channel", "channel"],
      ["One player’s inbox", "inbox"],
    ],
    (choice) => {
      channel.disabled = channelField.hidden = recent.root.hidden = choice === "inbox";
      user.disabled = userField.hidden = choice === "channel";
    },
  );
  audience.choose("channel");

  const form = el(
    "form",
    { class: "form padded" },
    audience.root,
    channelField,
    userField,
    field("Text", text),
    actions(el("button", { class: "primary" }, "Send notice")),
  );
  onSubmit(form, async () => {
    const toInbox = channel.disabled;
    const to = toInbox ? user.value.trim() : channel.value;
    const player = toInbox ? await findPlayer(api, { id: to, name: to }) : null;
    if (toInbox && !player) return;
    const addressee = () => (player ? written(player.user.name) : code(to));
    const route = () => (toInbox ? path`/users/${to}/inbox` : path`/channels/${to}/messages`);
    const sent = await ask({
      title: ["Send this to ", addressee(), "?"],
      effect: toInbox ? "It cannot be taken back." : "Everyone in the channel sees it at once.",
      body: [el("p", { class: "quote" }, written(text.value))],
      verb: "Send",
      act: () => write("POST", route(), { text: text.value }),
      done: ["Notice sent to ", addressee()],
    });
    if (sent) text.value = "";
    recent.refresh();
  });

  return {
    root: el("div", { class: "halves" }, panel("Send a notice", form).root, recent.root),
    open(id) {
      if (!id) return;
      user.value = id;
      audience.choose("inbox");
    },
    refresh: recent.refresh,
  };
}

/** @param {Message} message */
function drawNotice({ text, from, ts }) {
  return [
    text === undefined ? el("p", { class: "faint" }, "Deleted") : el("p", {}, written(text)),
    aside(written(from.name), ", ", relativeTime(ts)),
  ];
}
